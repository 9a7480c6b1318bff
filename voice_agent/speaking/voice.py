"""Speaks a reply's clauses, and finishes the reply when the hosted voice fails part-way."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

from livekit import rtc
from livekit.agents import APIConnectOptions, tts, utils

from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.english.pronounce import written
from voice_agent.providers.clause_tokenizer import ClauseTokenizer
from voice_agent.providers.failures import cause_of
from voice_agent.providers.piper import Piper, PiperTTS
from voice_agent.speaking.clauses import ends_sentence
from voice_agent.speaking.recordings import Recording

_HUNG = APIConnectOptions(max_retry=0, timeout=1.2)
_IDLE_TIMEOUT = 0.7
"""Seconds without a clause, after which the stream is closed: idle, it would be taken for hung."""
_SLOW_SPEECH = 12
"""Characters a second. Too low on purpose: after a failure, repeating a sentence beats skipping one."""
_RECORDED_FRAME = 2 * SPEECH_RATE // 5


class Voice:
    """One call's synthesisers: the hosted one, if any, with Piper behind it."""

    def __init__(self, piper: Piper, hosted: tts.TTS[Any] | None) -> None:
        self.piper, self.hosted = PiperTTS(piper), hosted
        self.failures, self.last_failure = 0, "the provider failed"
        voices = [_streaming(voice) for voice in (hosted, self.piper) if voice]
        self.tts: tts.TTS[Any] = voices[0]
        if hosted:
            self.tts = tts.FallbackAdapter(voices, max_retry_per_tts=0, sample_rate=SPEECH_RATE)
            hosted.on("error", self._on_error)

    def warm_up(self) -> None:
        """An interruption costs the hosted voice its connection. This reopens it while the model thinks."""
        self.tts.prewarm()

    async def aclose(self) -> None:
        await self.tts.aclose()

    def _on_error(self, event: tts.TTSError) -> None:
        self.last_failure = cause_of(event.error)
        self.failures += 1


class Synthesis:
    """One stretch of speech, synthesised as its clauses are added, whether or not anyone hears it yet."""

    def __init__(
        self, voice: Voice, pronunciations: Mapping[str, str], on_fallback: Callable[[str, str], None]
    ) -> None:
        """`on_fallback` is given the cause, and the name of the voice that took over."""
        self.pcm = bytearray()
        self.spoken_by = ""
        self.characters = 0
        """Sent to a synthesiser."""
        self.is_whole = self.fell_back = False
        self._voice, self._pronunciations, self._on_fallback = voice, pronunciations, on_fallback
        self._clauses: asyncio.Queue[str] = asyncio.Queue()
        self._frames = utils.aio.Chan[rtc.AudioFrame]()
        self._task = asyncio.create_task(self._run())
        self._task.add_done_callback(lambda _: self._frames.close())

    def add(self, clause: str) -> None:
        words = written(clause, self._pronunciations).strip()
        if any(map(str.isalnum, words)):
            self.characters += len(words)
            self._clauses.put_nowait(f"{words} ")

    def replay(self, recording: Recording) -> None:
        self.spoken_by = recording.voice
        for at in range(0, len(recording.pcm), _RECORDED_FRAME):
            self._emit(frame(recording.pcm[at : at + _RECORDED_FRAME], SPEECH_RATE))

    def end(self) -> None:
        self._clauses.shutdown()

    def cancel(self) -> None:
        self._task.cancel()

    async def frames(self) -> AsyncIterator[rtc.AudioFrame]:
        async for sound in self._frames:
            yield sound
        if not self._task.cancelled():
            self._task.result()

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._task)

    async def _run(self) -> None:
        unspoken: list[str] = []
        try:
            while True:
                unspoken = await self._stream(unspoken or [await self._clauses.get()])
        except asyncio.QueueShutDown:
            self.is_whole = True

    async def _stream(self, clauses: list[str]) -> list[str]:
        """Speaks `clauses` and those that follow promptly. Returns the ones that a failure left unspoken."""
        voice, seconds = self._voice, 0.0
        failures, piper_requests = voice.failures, voice.piper.requests
        async with voice.tts.stream(conn_options=_HUNG) as stream:
            for clause in clauses:
                stream.push_text(clause)
            feeder = asyncio.create_task(self._feed(stream, clauses))
            try:
                async for sound in stream:
                    if not seconds:
                        self._note_voice(piper_spoke=voice.piper.requests > piper_requests)
                    seconds += sound.frame.duration
                    self._emit(sound.frame)
            finally:
                await utils.aio.cancel_and_wait(feeder)
        # Once the hosted voice has made a sound, LiveKit's adapter ends the stream instead of falling back.
        broke_off = voice.failures > failures and voice.piper.requests == piper_requests
        return clauses[_sentences_within(clauses, seconds * _SLOW_SPEECH) :] if broke_off else []

    async def _feed(self, stream: tts.SynthesizeStream, sent: list[str]) -> None:
        try:
            while True:
                async with asyncio.timeout(_IDLE_TIMEOUT):
                    sent.append(await self._clauses.get())
                stream.push_text(sent[-1])
        except TimeoutError, asyncio.QueueShutDown:
            stream.end_input()

    def _emit(self, sound: rtc.AudioFrame) -> None:
        self.pcm += sound.data
        self._frames.send_nowait(sound)

    def _note_voice(self, *, piper_spoke: bool) -> None:
        voice = self._voice
        self.spoken_by = voice.hosted.model if voice.hosted and not piper_spoke else voice.piper.model
        if voice.hosted and piper_spoke:
            self.fell_back = True
            self._on_fallback(voice.last_failure, voice.piper.model)


def _sentences_within(clauses: list[str], characters: float) -> int:
    """How many of the first clauses make whole sentences, no longer than `characters` in all."""
    whole = 0
    for count, clause in enumerate(clauses, 1):
        characters -= len(clause)
        if characters >= 0 and ends_sentence(clause):
            whole = count
    return whole


def _streaming(voice: tts.TTS[Any]) -> tts.TTS[Any]:
    if voice.capabilities.streaming:
        return voice
    return tts.StreamAdapter(tts=voice, sentence_tokenizer=ClauseTokenizer())
