"""Makes Cartesia's errors fail its sockets, in Cartesia's own words."""

import json
from typing import Any

from aiohttp import ClientResponse, ClientResponseError, ClientWebSocketResponse, WSMessage, WSMsgType
from livekit.agents import APIStatusError

_LONGEST_MESSAGE = 300


class CartesiaSocket(ClientWebSocketResponse):
    """An error event says `done`, which the plugin would take for the end of the speech."""

    async def receive(self, timeout: float | None = None) -> Any:
        message: WSMessage = await super().receive(timeout)
        if message.type == WSMsgType.TEXT and '"error"' in message.data:
            event = json.loads(message.data)
            if event.get("type") == "error":
                raise APIStatusError(_explanation(message.data), status_code=event.get("status_code") or 500)
        return message


async def raise_for_refusal(response: ClientResponse) -> None:
    """aiohttp would drop the body of a refused handshake, which says why it was refused."""
    if not response.ok:
        message = _explanation(await response.text(errors="replace"))
        raise ClientResponseError(response.request_info, (), status=response.status, message=message)


def _explanation(body: str) -> str:
    """Errors are JSON from API version 2026-03-01 on, and plain text before it."""
    try:
        error = json.loads(body)
        body = str(error.get("message") or error.get("error") or error["title"])
    except ValueError, AttributeError, KeyError:
        pass
    return " ".join(body.split())[:_LONGEST_MESSAGE]
