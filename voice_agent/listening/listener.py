"""Decides what the caller said and when they finished, and tells LiveKit in transcript events.

LiveKit's STT fallback adapter is not used here. It passes on the fragment that a dropped stream leaves,
does not notice a hang, and never returns to the primary. The listener keeps the utterance's audio
instead, so Whisper can hear the whole question whenever the hosted recogniser has not.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Callable
from functools import lru_cache
from typing import Any, Protocol

from livekit import rtc
from livekit.agents import LanguageCode, stt, utils, vad

from voice_agent.audio.frames import CALLER_RATE, LONGEST_UTTERANCE, frame
from voice_agent.english.utterance import is_backchannel, same_words
from voice_agent.listening import endpointing
from voice_agent.listening.hosted import HostedStream
from voice_agent.listening.utterance import Utterance
from voice_agent.providers.pace import Pace

logger = logging.getLogger(__name__)
Kind = stt.SpeechEventType

_LEAD_IN_WINDOWS = 14
_DROP_SHOWS = 0.01
"""A dropped stream sends its fragment as a final transcript, and fails a moment later."""
_NOISY_ROOM = 1.0
"""The recogniser's end of turn stands after this long, even if other voices keep the detector busy."""
_SECOND_THOUGHT = 1.2
"""A caller who goes on this soon after their turn ended had only paused."""
_MURMUR, _WORDS_OVERDUE = 0.8, 0.2
"""A sound this short that the hosted recogniser passes over was no interruption."""
_SETTLE_BYTES = 12 * 2 * CALLER_RATE


class Floor(Protocol):
    """The rest of the call, as the listener sees it."""

    @property
    def agent_has_floor(self) -> bool: ...
    def interrupt(self) -> None: ...
    def heard(self, utterance: Utterance, model: str, fault: str) -> None: ...
    def overran(self) -> None: ...


class Listener:
    def __init__(
        self,
        floor: Floor,
        whisper: stt.STT[Any],
        hosted: stt.STT[Any] | None,
        interim_lag: Pace,
        is_control_phrase: Callable[[str], bool],
    ) -> None:
        self._is_control = lru_cache(16)(is_control_phrase)
        self.caller_holds_floor = False
        """While set, no pause ends the turn: a recording is one question."""
        self._floor, self._whisper, self._lag = floor, whisper, interim_lag
        self._events = utils.aio.Chan[stt.SpeechEvent]()
        self._between_utterances = asyncio.Event()
        self._between_utterances.set()
        self._hosted = hosted and HostedStream(
            hosted, self._between_utterances, self._on_words, self._on_failure
        )
        self._lead_in: deque[bytes] = deque(maxlen=_LEAD_IN_WINDOWS)
        self._utterance: Utterance | None = None
        self._whispering: asyncio.Task[None] | None = None
        self._last_turn = ("", 0.0)

    async def listen(self, audio: AsyncIterable[rtc.AudioFrame]) -> AsyncIterator[stt.SpeechEvent]:
        async def forward() -> None:
            async for sound in audio:
                if self._hosted:
                    self._hosted.push(sound)

        tasks = [
            asyncio.create_task(job) for job in ([self._hosted.run()] if self._hosted else []) + [forward()]
        ]
        try:
            async for event in self._events:
                yield event
        finally:
            self._events.close()
            await utils.aio.cancel_and_wait(*tasks, *filter(None, [self._whispering]))

    def on_activity(self, event: vad.VADEvent) -> None:
        if event.type == vad.VADEventType.START_OF_SPEECH:
            self._begin()
        elif event.type == vad.VADEventType.INFERENCE_DONE:
            if self._utterance:
                self._utterance.add_sound(event)
                self._review()
            else:
                self._lead_in.append(bytes(event.frames[0].data))

    @property
    def may_be_interruption(self) -> bool:
        said = self._utterance
        if not said or not self._floor.agent_has_floor:
            return False
        if self._trusts_hosted(said):
            words, brief = said.streamed_words, said.speech_end - said.start < _MURMUR
            known = brief and said.quiet > self._lag.usual + _WORDS_OVERDUE
        else:
            words, known = said.whispered, said.whisper_is_current
        return not known or bool(words and not is_backchannel(words))

    def _trusts_hosted(self, said: Utterance) -> bool:
        return bool(self._hosted and said.streamed and not self._hosted.fault)

    def _begin(self) -> Utterance:
        if not self._utterance:
            words, ended = self._last_turn
            self._utterance = Utterance(
                pcm=bytearray(b"".join(self._lead_in)),
                streamed=bool(self._hosted and self._hosted.is_open),
                earlier=words
                if time.time() - ended < _SECOND_THOUGHT and self._floor.agent_has_floor
                else "",
            )
            self._lead_in.clear()
            self._between_utterances.clear()
        return self._utterance

    def _forget(self) -> None:
        self._utterance = None
        self._between_utterances.set()
        self._stop_whispering()

    def _stop_whispering(self) -> None:
        if self._whispering:
            self._whispering.cancel()
            self._whispering = None

    def _on_words(self, kind: Kind, words: str) -> None:
        self._begin().add_words(kind, words)
        self._review()
        if kind == Kind.FINAL_TRANSCRIPT:
            asyncio.get_running_loop().call_later(1.5 * _DROP_SHOWS, self._review)

    def _on_failure(self) -> None:
        if self._utterance:
            self._utterance.streamed = False
            self._review()

    def _review(self) -> None:
        said = self._utterance
        if not said or self._events.closed:
            return
        if len(said.pcm) > (LONGEST_UTTERANCE + 2) * 2 * CALLER_RATE:
            self._forget()
            if self._hosted:
                self._hosted.abandon("")
            self._floor.overran()
        elif self._hosted and self._trusts_hosted(said):
            self._follow_hosted(said, self._hosted)
        else:
            self._follow_whisper(said)

    def _follow_hosted(self, said: Utterance, hosted: HostedStream) -> None:
        words = said.streamed_words
        if said.ended_at is not None:
            since = time.time() - said.ended_at
            needed = (
                endpointing.CONFIRMED_END
                if said.foreseen
                else endpointing.quiet_to_end(words, self._is_control(words))
            )
            over = (said.quiet >= needed and since >= _DROP_SHOWS) or (since > _NOISY_ROOM > said.quiet + 0.5)
            if over and not self.caller_holds_floor:
                if said.interim_quiet:
                    self._lag.note(said.interim_quiet)
                self._end(said, words, hosted.recogniser.model)
            else:
                self._offer(said, words, draft=said.quiet >= endpointing.CONFIRMED_END)
            return
        mute = said.awaits_words and said.quiet >= self._lag.usual + endpointing.RECOGNISER_MUTE
        if mute or said.quiet >= endpointing.RECOGNISER_LATE:
            self._follow_whisper(said, ends_after=endpointing.RECOGNISER_LATE)
        elif words:
            draft = endpointing.worth_drafting(
                words,
                self._is_control(words),
                quiet=said.quiet,
                arrived=said.interim_quiet,
                lag=self._lag.usual,
                foreseen=said.foreseen,
            )
            self._offer(said, words, draft=draft)

    def _follow_whisper(self, said: Utterance, ends_after: float = 0) -> None:
        if not said.whisper_is_current:
            if self._whispering and not said.quiet:
                self._stop_whispering()  # The caller has gone on.
            elif said.quiet >= endpointing.FIRST_PAUSE and not self._whispering:
                self._whispering = asyncio.create_task(self._transcribe(said))
            elif said.whispered and not said.streamed_words:
                self._offer(said, said.whispered, draft=False)
        elif (
            said.quiet
            < max(ends_after, endpointing.quiet_to_end(said.whispered, self._is_control(said.whispered)))
            or self.caller_holds_floor
        ):
            self._offer(
                said,
                said.whispered,
                draft=endpointing.stands_alone(said.whispered, self._is_control(said.whispered)),
            )
        elif said.whispered:
            self._end(said, said.whispered, self._whisper.model, by_whisper=True)
        else:
            self._forget()

    async def _transcribe(self, said: Utterance) -> None:
        voiced, length = said.voiced_bytes, len(said.pcm)
        try:
            result = await self._whisper.recognize(frame(bytes(said.pcm[said.settled_bytes :]), CALLER_RATE))
            words = result.alternatives[0].text
        except Exception:
            logger.exception("Whisper failed on an utterance")
            words = ""
        said.whispered, said.whispered_bytes = f"{said.settled} {words}".strip(), voiced
        if length - said.settled_bytes > _SETTLE_BYTES and said.whisper_is_current:
            said.settled, said.settled_bytes = said.whispered, length
        self._whispering = None
        self._review()

    def _offer(self, said: Utterance, words: str, *, draft: bool) -> None:
        """Show the words so far and, with `draft`, have LiveKit start an answer that nobody hears yet."""
        if not words or (words == said.shown and (not draft or words == said.drafted)):
            return
        if self._floor.agent_has_floor:
            if is_backchannel(words) or not (draft or len(words.split()) >= 3):
                return
            self._floor.interrupt()
        said.shown = words
        if said.drafted and same_words(words, said.drafted):
            return  # LiveKit would restart the draft.
        said.drafted = words if draft else ""
        self._send(
            Kind.PREFLIGHT_TRANSCRIPT if draft else Kind.INTERIM_TRANSCRIPT,
            _whole(said, words, self._is_control(words)),
        )

    def _end(self, said: Utterance, words: str, model: str, *, by_whisper: bool = False) -> None:
        self._forget()
        if by_whisper and self._hosted and (said.streamed_words or not is_backchannel(words)):
            self._hosted.abandon("no final transcript in time")
        if self._floor.agent_has_floor and is_backchannel(words):
            return
        if said.drafted and same_words(words, said.drafted) and _letters(words) != _letters(said.drafted):
            words = said.drafted  # LiveKit keeps a draft only across changes of case and punctuation.
        words = _whole(said, words, self._is_control(words))
        self._last_turn = (words, time.time())
        self._floor.heard(said, model, self._hosted.fault if by_whisper and self._hosted else "")
        self._send(Kind.FINAL_TRANSCRIPT, words)
        self._events.send_nowait(stt.SpeechEvent(type=Kind.END_OF_SPEECH))

    def _send(self, kind: Kind, words: str) -> None:
        self._events.send_nowait(
            stt.SpeechEvent(kind, alternatives=[stt.SpeechData(LanguageCode("en"), words)])
        )


def _whole(said: Utterance, words: str, is_control: bool) -> str:
    return words if is_control else f"{said.earlier} {words}".strip()


def _letters(words: str) -> list[str]:
    return ["".join(filter(str.isalnum, word)) for word in words.casefold().split()]
