"""An open page's WebSocket: status goes down it, and it shows that someone is at the desk.

A browser slows a hidden tab's timers, but still answers pings, so presence cannot rest on polling.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Any

from aiohttp import WSCloseCode, web

from voice_agent.desk.errors import DeskError
from voice_agent.desk.presence import SILENT_SECONDS
from voice_agent.runtime import Runtime

STATUS_SECONDS = 1.0
PING_SECONDS = 10.0


class OpenPages:
    def __init__(self, runtime: Runtime, *, can_take_calls: bool) -> None:
        self._runtime, self._can_take_calls = runtime, can_take_calls
        self._sockets: set[web.WebSocketResponse] = set()

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        """The page sends `available` or `away` when that changes, or `refresh` for the status at once."""
        socket = web.WebSocketResponse(heartbeat=PING_SECONDS, max_msg_size=64)
        await socket.prepare(request)
        self._sockets.add(socket)
        page = _Page(self._runtime, socket)
        updates = asyncio.create_task(page.keep_current())
        try:
            async for message in socket:
                if message.data in ("available", "away"):
                    page.available = message.data == "available" and self._can_take_calls
                page.wake.set()
        finally:
            self._sockets.discard(socket)
            page.leave()
            await asyncio.shield(updates)
        return socket

    async def close(self, _: web.Application) -> None:
        await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in self._sockets))


class _Page:
    def __init__(self, runtime: Runtime, socket: web.WebSocketResponse) -> None:
        self.available = False
        self.wake = asyncio.Event()
        self._store, self._playbooks, self._socket = runtime.desk.store, runtime.playbooks, socket
        self._id = secrets.token_hex(8)
        self._open = True
        self._reported, self._reported_at = False, 0.0

    def leave(self) -> None:
        self._open = self.available = False
        self.wake.set()

    async def keep_current(self) -> None:
        sent = None
        while self._open:
            self.wake.clear()
            if (status := await asyncio.to_thread(self._status)) != sent:
                with suppress(ConnectionError):
                    await self._socket.send_json({**(sent := status), "now": time.time()})
            with suppress(TimeoutError):
                await asyncio.wait_for(self.wake.wait(), STATUS_SECONDS)
        with suppress(DeskError):
            await asyncio.to_thread(self._report)

    def _status(self) -> dict[str, Any]:
        try:
            self._report()
            return {
                **self._store.call_log.status(),
                "webhook": self._store.outbox.failing(),
                "playbook": self._playbooks.problem,
                "available": self._reported,
            }
        except DeskError as error:
            return {"error": str(error)}

    def _report(self) -> None:
        available = self.available
        going_stale = available and time.monotonic() - self._reported_at > SILENT_SECONDS / 4
        if available != self._reported or going_stale:
            self._store.presence.report(self._id, available)
            self._reported, self._reported_at = available, time.monotonic()
