"""A call's audio when there is no LiveKit room: the console, the WebSocket, `ask` and the benchmarks."""

import asyncio
import time
from collections.abc import Callable

from livekit import rtc
from livekit.agents.voice import io

from voice_agent.recordings import CALLER_RATE, SPEECH_RATE, frame

FRAME_SECONDS = 0.02
_AHEAD = 0.06
_GONE_QUIET = 0.3
_MOST_WAITING = 3000


class PushedInput(io.AudioInput):
    """Sound that its owner pushes. When none comes, as from a muted microphone, it is silence."""

    def __init__(self) -> None:
        super().__init__(label="pushed")
        self._frames: asyncio.Queue[rtc.AudioFrame] = asyncio.Queue(_MOST_WAITING)
        self._resamplers: dict[int, rtc.AudioResampler] = {}

    def push(self, pcm: bytes, sample_rate: int) -> None:
        sounds = [frame(pcm, sample_rate)]
        if sample_rate != CALLER_RATE:
            if sample_rate not in self._resamplers:
                quick = rtc.AudioResamplerQuality.LOW
                self._resamplers = {sample_rate: rtc.AudioResampler(sample_rate, CALLER_RATE, quality=quick)}
            sounds = self._resamplers[sample_rate].push(sounds[0])
        for sound in sounds:
            if not self._frames.full():
                self._frames.put_nowait(sound)

    async def play(self, pcm: bytes) -> None:
        """Push a recording at `CALLER_RATE` as a microphone would: each frame once it has been spoken."""
        step, start = int(2 * CALLER_RATE * FRAME_SECONDS), time.monotonic()
        for at in range(0, len(pcm), step):
            await asyncio.sleep(start + (at + step) / 2 / CALLER_RATE - time.monotonic())
            self.push(pcm[at : at + step], CALLER_RATE)

    async def __anext__(self) -> rtc.AudioFrame:
        try:
            async with asyncio.timeout(_GONE_QUIET):
                return await self._frames.get()
        except TimeoutError:
            return frame(bytes(2 * int(CALLER_RATE * _GONE_QUIET)), CALLER_RATE)


class PacedOutput(io.AudioOutput):
    """Hands speech to `play` in real time and barely ahead, so that it can be stopped at once."""

    def __init__(self, play: Callable[[bytes], None], *, real_time: bool = True) -> None:
        super().__init__(
            label="paced", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=SPEECH_RATE
        )
        self._play, self._real_time = play, real_time
        self._waiting = bytearray()
        self._played = 0.0
        self._paused = self._flushed = False
        self._changed = asyncio.Event()
        self._player: asyncio.Task[None] | None = None

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        self._waiting += frame.data
        self._changed.set()
        if not self._player:
            self._played, self._flushed = 0.0, False
            self._player = asyncio.create_task(self._play_segment())

    def flush(self) -> None:
        super().flush()
        self._flushed = True
        self._changed.set()

    def clear_buffer(self) -> None:
        if self._player:
            self._player.cancel()
            self.flush()
            self._finish(interrupted=True)

    def pause(self) -> None:
        self._paused = True

    def resume(self) -> None:
        self._paused = False
        self._changed.set()

    async def _play_segment(self) -> None:
        step, heard_until = int(2 * SPEECH_RATE * FRAME_SECONDS), 0.0
        while self._waiting or not self._flushed:
            if self._paused or not self._waiting:
                self._changed.clear()
                await self._changed.wait()
                continue
            pcm = bytes(self._waiting[:step])
            del self._waiting[:step]
            self._play(pcm)
            if not self._played:
                self.on_playback_started(created_at=time.time())
            self._played += len(pcm) / 2 / SPEECH_RATE
            if self._real_time:
                heard_until = max(heard_until, time.monotonic()) + len(pcm) / 2 / SPEECH_RATE
                if (early := heard_until - _AHEAD - time.monotonic()) > 0:
                    await asyncio.sleep(early)
            else:
                await asyncio.sleep(0)
        self._finish(interrupted=False)

    def _finish(self, *, interrupted: bool) -> None:
        self._player = None
        self._waiting.clear()
        self.on_playback_finished(playback_position=self._played, interrupted=interrupted)
