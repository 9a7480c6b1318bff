"""Simulated providers that really listen and speak, served on the caller's own loop and so on its clock."""

from contextlib import asynccontextmanager

from aiohttp import WSMsgType, web

from tests.fakes.acoustics import samples
from tests.fakes.cartesia import Ink, Sonic
from tests.fakes.openai import Gpt
from voice_agent.audio.frames import WINDOW, WINDOW_SECONDS

_LEAD_IN_BYTES, _SHORTEST_TURN = 10 * 2 * WINDOW, 0.12


class ListeningInk(Ink):
    """Writes down every voice that it is sent, however soft, and ends a turn at every pause.

    The real Ink waits out most pauses in mid-question, so this is its worst case.
    """

    def __init__(self, profile, silero, transcribe):
        super().__init__(profile)
        self._silero, self._transcribe = silero, transcribe

    async def _listen(self, request, timeout):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "connected", "request_id": "simulated"})
        turn, sound = _Turn(self.profile, self._silero.stream(), self._transcribe), b""
        async for message in socket:
            if message.type != WSMsgType.BINARY:
                break
            sound += message.data
            while len(sound) >= 2 * WINDOW:
                window, sound = sound[: 2 * WINDOW], sound[2 * WINDOW :]
                for kind, words in turn.hear(window):
                    await socket.send_json({"type": kind, "transcript": words, "request_id": "simulated"})
        await socket.close()
        return socket


class _Turn:
    def __init__(self, profile, chance_of_voice, transcribe):
        self._profile, self._chance_of_voice, self._transcribe = profile, chance_of_voice, transcribe
        self._pcm, self._voiced, self._quiet, self._words = b"", 0.0, 0.0, None

    def hear(self, window):
        self._pcm += window
        if any(window) and self._chance_of_voice(samples(window) / 32768) > 0.4:
            if not self._voiced:
                yield "turn.start", ""
            elif self._words:
                yield "turn.resume", ""
            self._voiced, self._quiet, self._words = self._voiced + WINDOW_SECONDS, 0.0, None
            return
        self._quiet += WINDOW_SECONDS
        if not self._voiced:
            self._pcm = self._pcm[-_LEAD_IN_BYTES:]
        elif self._quiet >= self._profile.final:
            yield "turn.end", self._words
            self._voiced, self._words = 0.0, None
        elif self._quiet >= self._profile.eager_end and self._words is None:
            self._words = self._transcribe(self._pcm) if self._voiced >= _SHORTEST_TURN else ""
            yield "turn.update", self._words
            yield "turn.eager_end", self._words


@asynccontextmanager
async def serving(ink, voice=None):
    """Gives the address of all three, with `ink`'s delays."""
    app = web.Application()
    app.router.add_post("/v1/chat/completions", Gpt(ink.profile).complete)
    app.router.add_get("/stt/turns/websocket", ink.listen)
    app.router.add_get("/tts/websocket", Sonic(ink.profile, voice).speak)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
