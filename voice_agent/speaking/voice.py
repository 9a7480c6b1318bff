"""Speaks a reply's clauses, and finishes the reply when the hosted voice fails part-way."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any

from livekit import rtc
from livekit.agents import APIConnectOptions, tts, utils

from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.english.pronounce import spoken
from voice_agent.providers.clause_tokenizer import ClauseTokenizer
from voice_agent.providers.failures import cause_of
from voice_agent.providers.piper import Piper, PiperTTS
from voice_agent.speaking.clauses import ends_sentence
from voice_agent.turn.draft import Draft

_HUNG = APIConnectOptions(max_retry=0, timeout=1.2)
_MODEL_STALLED = 0.7
"""Seconds without a clause, after which the stream is closed: idle, it would be taken for hung."""
_SLOW_SPEECH = 12
"""Characters a second. Too low on purpose: after a failure, repeating a sentence beats skipping one."""
_STORED_FRAME = 2 * SPEECH_RATE // 5


class Voice:
    def __init__(
        self, piper: Piper, hosted: tts.TTS[Any] | None, on_failure: Callable[[str, str], None]
    ) -> None:
        self._piper, self._hosted, self._on_failure = PiperTTS(piper), hosted, on_failure
        self._cause = "the provider failed"
        self._failures = 0
        voices = [_streaming(voice) for voice in (hosted, self._piper) if voice]
        self.tts: tts.TTS[Any] = voices[0]
        if hosted:
            self.tts = tts.FallbackAdapter(voices, max_retry_per_tts=0, sample_rate=SPEECH_RATE)
            hosted.on("error", self._on_error)

    def warm_up(self) -> None:
        """An interruption costs the hosted voice its connection. This reopens it while the model thinks."""
        self.tts.prewarm()

    async def aclose(self) -> None:
        await self.tts.aclose()

    async def speak(self, text: AsyncIterable[str], draft: Draft) -> AsyncIterator[rtc.AudioFrame]:
        if draft.reused and draft.reused.audio:
            draft.audio, draft.voice = bytearray(draft.reused.audio), draft.reused.voice
            for at in range(0, len(draft.audio), _STORED_FRAME):
                yield frame(draft.reused.audio[at : at + _STORED_FRAME], SPEECH_RATE)
            return
        clauses: asyncio.Queue[str | None] = asyncio.Queue()

        async def read() -> None:
            async for clause in text:
                if any(map(str.isalnum, words := spoken(clause))):
                    clauses.put_nowait(f"{words.strip()} ")
            clauses.put_nowait(None)

        draft.audio_is_whole = False
        reader = asyncio.create_task(read())
        try:
            owed: list[str] = []
            while owed or (owed := list(filter(None, [await clauses.get()]))):
                async for sound in self._synthesise(owed, clauses, draft):
                    yield sound
            draft.audio_is_whole = True
        finally:
            await utils.aio.cancel_and_wait(reader)

    async def _synthesise(
        self, owed: list[str], clauses: asyncio.Queue[str | None], draft: Draft
    ) -> AsyncIterator[rtc.AudioFrame]:
        """Speaks `owed` and the clauses that follow promptly. Leaves in `owed` what was not spoken."""
        failures, piper_requests, seconds = self._failures, self._piper.requests, 0.0
        async with self.tts.stream(conn_options=_HUNG) as stream:
            for clause in owed:
                stream.push_text(clause)
            feeder = asyncio.create_task(_feed(stream, clauses, owed))
            try:
                async for sound in stream:
                    if not seconds:
                        draft.voice = self._note_voice(self._piper.requests > piper_requests)
                    seconds += sound.frame.duration
                    draft.audio += sound.frame.data
                    yield sound.frame
            finally:
                await utils.aio.cancel_and_wait(feeder)
        # Once the hosted voice has made a sound, LiveKit's adapter ends the stream instead of falling back.
        if self._failures > failures and self._piper.requests == piper_requests:
            del owed[: _sentences_within(owed, seconds * _SLOW_SPEECH)]
        else:
            owed.clear()

    def _note_voice(self, piper_spoke: bool) -> str:
        if self._hosted and piper_spoke:
            self._on_failure(self._cause, self._piper.model)
        return self._hosted.model if self._hosted and not piper_spoke else self._piper.model

    def _on_error(self, event: tts.TTSError) -> None:
        self._cause = cause_of(event.error)
        self._failures += 1


async def _feed(stream: tts.SynthesizeStream, clauses: asyncio.Queue[str | None], sent: list[str]) -> None:
    try:
        while True:
            async with asyncio.timeout(_MODEL_STALLED):
                clause = await clauses.get()
            if clause is None:
                clauses.put_nowait(None)
                break
            sent.append(clause)
            stream.push_text(clause)
    except TimeoutError:
        pass
    stream.end_input()


def _sentences_within(clauses: list[str], characters: float) -> int:
    """How many of the first clauses make whole sentences, no longer than `characters` in all."""
    whole = 0
    for count, clause in enumerate(clauses, 1):
        characters -= len(clause)
        if characters >= 0 and ends_sentence(clause):
            whole = count
    return whole


def _streaming(voice: tts.TTS[Any]) -> tts.TTS[Any]:
    return (
        voice
        if voice.capabilities.streaming
        else tts.StreamAdapter(tts=voice, sentence_tokenizer=ClauseTokenizer())
    )
