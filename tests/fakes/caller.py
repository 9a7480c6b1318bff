"""A simulated caller: a microphone that runs in real time, and an ear that notes when sound reaches it."""

import asyncio
import time

import numpy as np

from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE
from voice_agent.audio.streams import FRAME_SECONDS, PacedOutput, PushedInput

_FRAME_BYTES = int(2 * CALLER_RATE * FRAME_SECONDS)


class Caller:
    """An async context manager. Unless `patient`, it takes in an answer as fast as it comes, once it has
    stopped speaking.
    """

    def __init__(self, *, patient=False):
        self.microphone, self.ear = PushedInput(), PacedOutput(self._hear, self._hush if patient else None)
        self.heard = bytearray()
        self.first_sound = self.last_sound = None
        self.gaps = []
        self.sound = asyncio.Event()
        self._patient, self._plays_until = patient, 0.0
        self._saying, self._said = b"", None

    async def __aenter__(self):
        self._task = asyncio.create_task(self._record())
        return self

    async def __aexit__(self, *_):
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def say(self, pcm):
        """Returns the monotonic time of the last sample."""
        self._saying, self._said = pcm, asyncio.get_running_loop().create_future()
        self.ear.hush = self._hush
        try:
            return await self._said
        finally:
            self.ear.hush = self._hush if self._patient else None

    def listen_afresh(self):
        self.heard.clear()
        self.sound.clear()
        self.first_sound = self.last_sound = None

    async def _record(self):
        due = time.monotonic()
        while True:
            pcm, self._saying = self._saying[:_FRAME_BYTES], self._saying[_FRAME_BYTES:]
            last_sample, last_frame = due + len(pcm) / 2 / CALLER_RATE, pcm and not self._saying
            due += FRAME_SECONDS
            await asyncio.sleep(due - time.monotonic())
            self.microphone.push(self._pick_up(pcm.ljust(_FRAME_BYTES, b"\0")), CALLER_RATE)
            if last_frame and not self._said.done():
                self._said.set_result(last_sample)

    def _pick_up(self, pcm):
        """What the microphone makes of one frame of the caller's voice."""
        return pcm

    def _hush(self):
        """As the page and the console do."""
        self._plays_until = min(self._plays_until, time.monotonic())
        self.last_sound = self.last_sound and min(self.last_sound, self._plays_until)

    def _hear(self, pcm):
        now = time.monotonic()
        if self.first_sound and now > self._plays_until:
            self.gaps.append(now - self._plays_until)
        start = max(now, self._plays_until) if self._patient or self.heard else now
        self._plays_until = start + len(pcm) / 2 / SPEECH_RATE
        self.heard += pcm
        if len(audible := np.flatnonzero(np.abs(np.frombuffer(pcm, np.int16).astype(int)) > 400)):
            self.first_sound = self.first_sound or start + audible[0] / SPEECH_RATE
            self.last_sound = start + audible[-1] / SPEECH_RATE
            self.sound.set()
