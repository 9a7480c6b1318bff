"""A hosted recogniser's stream, reopened for as long as the call lasts."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from livekit import rtc
from livekit.agents import APIConnectOptions, stt

from voice_agent.audio.frames import CALLER_RATE, frame
from voice_agent.providers.failures import cause_of

_FIRST_RETRY, _SLOWEST_RETRY = 0.25, 4.0
HELD_SECONDS = 0.3
"""Sound that may turn out to be the start of the caller's speech waits this long for a verdict."""
_HELD_BYTES = 2 * int(HELD_SECONDS * CALLER_RATE)
_IDLE_BATCH_BYTES = 2 * int(0.16 * CALLER_RATE)
"""Between utterances nobody waits for the recogniser, and sending in batches costs less."""


class HostedStream:
    """Opens only between utterances, so the recogniser never hears the second half of a question."""

    def __init__(
        self,
        recogniser: stt.STT[Any],
        between_utterances: asyncio.Event,
        on_words: Callable[[stt.SpeechEventType, str], None],
        on_failure: Callable[[], None],
    ) -> None:
        self.recogniser = recogniser
        self.fault = ""
        """Why it last failed. Cleared by the next words that it hears."""
        self._between_utterances, self._on_words, self._on_failure = between_utterances, on_words, on_failure
        self._stream: stt.RecognizeStream | None = None
        self._reader: asyncio.Task[None] | None = None
        self._retry = _FIRST_RETRY
        self._held, self._unsent = bytearray(), bytearray()

    @property
    def is_open(self) -> bool:
        return self._stream is not None

    def push(self, sound: rtc.AudioFrame, *, is_wanted: bool) -> None:
        """Unwanted sound is sent late and as silence, so that the recogniser finds no one else's words."""
        self._held += sound.data
        released = len(self._held) if is_wanted else max(0, len(self._held) - _HELD_BYTES)
        self._unsent += self._held[:released] if is_wanted else bytes(released)
        del self._held[:released]
        if len(self._unsent) > (_IDLE_BATCH_BYTES if self._between_utterances.is_set() else 0):
            pcm, self._unsent = bytes(self._unsent), bytearray()
            if self._stream:
                with contextlib.suppress(RuntimeError):  # It has just closed, and its reader will say why.
                    self._stream.push_frame(frame(pcm, CALLER_RATE))

    def abandon(self, cause: str) -> None:
        """Drop the connection, so that a late transcript is not answered a second time."""
        if self._stream and self._reader:
            self.fault, self._stream = self.fault or cause, None
            self._reader.cancel()

    async def run(self) -> None:
        while True:
            await self._between_utterances.wait()
            self._reader = asyncio.create_task(self._read())
            await asyncio.gather(self._reader, return_exceptions=True)
            await asyncio.sleep(self._retry)
            self._retry = min(2 * self._retry, _SLOWEST_RETRY)

    async def _read(self) -> None:
        async with self.recogniser.stream(conn_options=APIConnectOptions(max_retry=0, timeout=3)) as stream:
            self._stream = stream
            try:
                async for event in stream:
                    if event.alternatives and (words := event.alternatives[0].text.strip()):
                        self.fault, self._retry = "", _FIRST_RETRY
                        self._on_words(event.type, words)
                self.fault = "the stream ended"
            except Exception as error:
                self.fault = cause_of(error)
            finally:
                self._stream = None
            self._on_failure()
