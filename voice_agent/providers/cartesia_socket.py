"""Makes Cartesia's error events fail its sockets."""

import json
from typing import Any

from aiohttp import ClientWebSocketResponse, WSMessage, WSMsgType
from livekit.agents import APIStatusError


class CartesiaSocket(ClientWebSocketResponse):
    """An error event says `done`, which the plugin would take for the end of the speech."""

    async def receive(self, timeout: float | None = None) -> Any:
        message: WSMessage = await super().receive(timeout)
        if message.type == WSMsgType.TEXT and '"error"' in message.data:
            event = json.loads(message.data)
            if event.get("type") == "error":
                raise APIStatusError(
                    event.get("title") or "error", status_code=event.get("status_code") or 500
                )
        return message
