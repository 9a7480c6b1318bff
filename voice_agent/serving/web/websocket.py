"""A call over one WebSocket, for when there is no LiveKit server.

Binary messages are mono 16-bit PCM: the caller's at the `rate` in the query, the agent's at 24 kHz. Text
messages are the caller's typed lines, and the call's events as JSON. On a `hush` event, the client drops the
audio that it has not played yet.
"""

import asyncio
import contextlib
import time

from aiohttp import WSCloseCode, WSMsgType, web

from voice_agent.audio.streams import PacedOutput, PushedInput
from voice_agent.call.events import Ended, Event, Hush
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.serving.messages import encode
from voice_agent.serving.worker.switchboard import Switchboard

RATES = range(8_000, 192_001)
LARGEST_MESSAGE = 64 * 1024
SECONDS_AHEAD = 10
"""A microphone cannot run ahead of the clock, so audio that does would only fill our memory."""


async def hold_call(request: web.Request, runtime: Runtime, switchboard: Switchboard) -> web.StreamResponse:
    rate = request.query.get("rate", "")
    if not (rate.isdecimal() and len(rate) < 7 and int(rate) in RATES):
        raise web.HTTPBadRequest(text=f"Give the sample rate as ?rate=, from {RATES[0]} to {RATES[-1]}.")
    socket = web.WebSocketResponse(heartbeat=10, max_msg_size=LARGEST_MESSAGE, compress=False, timeout=1)
    await socket.prepare(request)
    if not switchboard.has_room:
        await socket.close(code=WSCloseCode.TRY_AGAIN_LATER)
        return socket

    outbox: asyncio.Queue[bytes | Event] = asyncio.Queue()
    microphone = PushedInput()
    call = Call(runtime, on_event=switchboard.counting(outbox.put_nowait))
    with switchboard.holding(call, "websocket"):
        sender = asyncio.create_task(_send(socket, outbox))
        try:
            speakers = PacedOutput(outbox.put_nowait, lambda: outbox.put_nowait(Hush()))
            await call.start(audio_in=microphone, audio_out=speakers)
            await _receive(socket, call, microphone, int(rate))
        finally:
            sender.cancel()
            await call.aclose()
    return socket


async def _send(socket: web.WebSocketResponse, outbox: asyncio.Queue[bytes | Event]) -> None:
    with contextlib.suppress(ConnectionError):
        while not socket.closed:
            item = await outbox.get()
            await (socket.send_bytes(item) if isinstance(item, bytes) else socket.send_str(encode(item)))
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
