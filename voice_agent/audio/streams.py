"""A call's audio when there is no LiveKit room: the console, the WebSocket, `ask` and the benchmarks."""

import asyncio
import time
from collections.abc import Callable

from livekit import rtc
from livekit.agents.voice import io

from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, frame

FRAME_SECONDS = 0.02
_AHEAD = 0.3
"""Seconds of speech that the speakers hold, which outlasts the opening of a new index or a slow packet."""
_IN_FLIGHT = 0.05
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
    """Hands speech to `play` a little ahead of the clock. `hush` drops whatever has not been played yet.

    Without `hush` nobody is listening, as when the speech goes to a file, so it is handed over as it comes.
    """

    def __init__(self, play: Callable[[bytes], None], hush: Callable[[], None] | None = None) -> None:
        super().__init__(
            label="paced", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=SPEECH_RATE
        )
        self._play, self.hush = play, hush
        self._speech = bytearray()
        self._sent = 0
        self._plays_until = 0.0
        self._paused = self._flushed = False
        self._changed = asyncio.Event()
        self._player: asyncio.Task[None] | None = None

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        self._speech += frame.data
        self._changed.set()
        if not self._player:
            self._sent, self._flushed = 0, False
            self._player = asyncio.create_task(self._play_segment())

    def flush(self) -> None:
        super().flush()
        self._flushed = True
        self._changed.set()

    def clear_buffer(self) -> None:
        if self._player:
            self._player.cancel()
            self._take_back()
            self.flush()
            self._finish(interrupted=True)

    def pause(self) -> None:
        self._paused = True
        self._take_back()

    def resume(self) -> None:
        self._paused = False
        self._changed.set()

    @property
    def _unheard(self) -> float:
        return max(0.0, self._plays_until - time.monotonic())

    def _take_back(self) -> None:
        if self.hush and (unheard := self._unheard):
            self.hush()
            self._sent = max(0, self._sent - 2 * int((unheard + _IN_FLIGHT) * SPEECH_RATE))
            self._plays_until = 0.0

    async def _play_segment(self) -> None:
        step, started = int(2 * SPEECH_RATE * FRAME_SECONDS), False
        while (pcm := self._speech[self._sent : self._sent + step]) or self._unheard or not self._flushed:
            if self._paused or not (pcm or self._flushed):
                self._changed.clear()
                await self._changed.wait()
            elif not pcm or self._unheard > _AHEAD:
                await asyncio.sleep(FRAME_SECONDS)
            else:
                self._play(bytes(pcm))
                self._sent += len(pcm)
                if self.hush:
                    self._plays_until = max(self._plays_until, time.monotonic()) + len(pcm) / 2 / SPEECH_RATE
                if not started:
                    started = True
                    self.on_playback_started(created_at=time.time())
                await asyncio.sleep(0)
        self._finish(interrupted=False)

    def _finish(self, *, interrupted: bool) -> None:
        self._player = None
        self._speech.clear()
        self.on_playback_finished(playback_position=self._sent / 2 / SPEECH_RATE, interrupted=interrupted)
