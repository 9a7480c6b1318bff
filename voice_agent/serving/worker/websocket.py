"""A call over one WebSocket, for when there is no LiveKit server.

Binary messages are mono 16-bit PCM: the caller's at the `rate` in the query, the agent's at 24 kHz. Text
messages are the caller's typed lines, and the call's events as JSON. On a `hush` event, the client drops the
audio that it has not played yet.
"""

import asyncio
import contextlib
import secrets
import time
from dataclasses import dataclass

import aiohttp
from aiohttp import WSCloseCode, WSMsgType, web

from voice_agent.audio.streams import PacedOutput, PushedInput
from voice_agent.call.events import Ended, Event, Hush
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.serving.messages import HEARTBEAT, HEARTBEAT_SECONDS, encode
from voice_agent.serving.worker.switchboard import Switchboard

RATES = range(8_000, 192_001)
LARGEST_MESSAGE = 64 * 1024
SECONDS_AHEAD = 10
"""A microphone cannot run ahead of the clock, so audio that does would only fill our memory."""


@dataclass(frozen=True)
class Dial:
    """The terms of one call."""

    rate: int
    heartbeat: bool = False
    widget_minutes: float | None = None
    """Set for a caller at the widget: how long they may talk."""

    @classmethod
    def of(cls, request: web.Request, widget_minutes: float | None) -> Dial:
        rate = request.query.get("rate", "")
        if not (rate.isdecimal() and len(rate) < 7 and int(rate) in RATES):
            raise web.HTTPBadRequest(text=f"Give the sample rate as ?rate=, from {RATES[0]} to {RATES[-1]}.")
        return cls(int(rate), "heartbeat" in request.query, widget_minutes)


async def accept(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(heartbeat=10, max_msg_size=LARGEST_MESSAGE, compress=False, timeout=1)
    await socket.prepare(request)
    return socket


async def hold_call(
    request: web.Request, dial: Dial, runtime: Runtime, switchboard: Switchboard
) -> web.StreamResponse | None:
    """None, with the request untouched, if this process has no room."""
    if not switchboard.admit(line := secrets.token_hex(12)):
        return None
    try:
        socket = await accept(request)
        outbox: asyncio.Queue[bytes | Event] = asyncio.Queue()
        microphone = PushedInput()
        on_event = switchboard.counting(outbox.put_nowait)
        call = Call(runtime, on_event=on_event, longest_minutes=dial.widget_minutes)
        with switchboard.holding(call, "websocket"):
            sender = asyncio.create_task(_send(socket, outbox, dial))
            try:
                speakers = PacedOutput(outbox.put_nowait, lambda: outbox.put_nowait(Hush()))
                await call.start(audio_in=microphone, audio_out=speakers)
                await _receive(socket, call, microphone, dial.rate)
            finally:
                sender.cancel()
                await call.aclose()
        return socket
    finally:
        switchboard.release(line)


async def relay(caller: web.WebSocketResponse, process: aiohttp.ClientWebSocketResponse) -> None:
    """Carries a call that another process holds, until either end closes."""

    async def inwards() -> None:
        with contextlib.suppress(ConnectionError):
            await _copy(caller, process)
        await process.close()

    async with asyncio.TaskGroup() as both:
        both.create_task(inwards())
        with contextlib.suppress(ConnectionError):
            await _copy(process, caller)
        broke_rules = process.close_code == WSCloseCode.POLICY_VIOLATION
        await caller.close(code=WSCloseCode.POLICY_VIOLATION if broke_rules else WSCloseCode.OK)


type _End = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


async def _copy(source: _End, target: _End) -> None:
    async for message in source:
        if message.type is WSMsgType.BINARY:
            await target.send_bytes(message.data)
        elif message.type is WSMsgType.TEXT:
            await target.send_str(message.data)


async def _send(socket: web.WebSocketResponse, outbox: asyncio.Queue[bytes | Event], dial: Dial) -> None:
    last_beat = float("-inf")
    with contextlib.suppress(ConnectionError):
        while not socket.closed:
            if dial.heartbeat and time.monotonic() - last_beat >= HEARTBEAT_SECONDS:
                last_beat = time.monotonic()
                await socket.send_str(HEARTBEAT)
            try:
                item = await asyncio.wait_for(outbox.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                continue
            if isinstance(item, bytes):
                await socket.send_bytes(item)
            else:
                await socket.send_str(encode(item, for_widget=dial.widget_minutes is not None))
            if isinstance(item, Ended):
                await asyncio.shield(socket.close())


async def _receive(socket: web.WebSocketResponse, call: Call, microphone: PushedInput, rate: int) -> None:
    began, seconds = time.monotonic(), 0.0
    async for message in socket:
        if message.type is WSMsgType.TEXT:
            call.type(message.data)
        elif message.type is WSMsgType.BINARY:
            seconds += len(message.data) / 2 / rate
            if len(message.data) % 2 or seconds > 1.01 * (time.monotonic() - began) + SECONDS_AHEAD:
                await socket.close(
                    code=WSCloseCode.POLICY_VIOLATION, message=b"Send 16-bit PCM in real time."
                )
            else:
                microphone.push(message.data, rate)
