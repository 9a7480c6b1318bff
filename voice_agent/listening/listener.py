"""Decides what the caller said and when they finished, and tells LiveKit in transcript events.

LiveKit's STT fallback adapter is not used here. It passes on the fragment that a dropped stream leaves,
does not notice a hang, and never returns to the primary. The listener keeps the utterance's audio
instead, so Whisper can hear the whole question whenever the hosted recogniser has not.
"""

import asyncio
import logging
import math
from collections import deque
from collections.abc import AsyncGenerator
from typing import Any, NamedTuple, Protocol

from livekit import rtc
from livekit.agents import LanguageCode, stt, utils

from voice_agent.audio.frames import CALLER_RATE, LONGEST_UTTERANCE, frame
from voice_agent.english.utterance import is_backchannel, joined, same_words
from voice_agent.listening import endpointing
from voice_agent.listening.activity import Ear, Window
from voice_agent.listening.endpointing import Endpointing
from voice_agent.listening.gate import Heard
from voice_agent.listening.hosted import HELD_SECONDS, HostedStream
from voice_agent.listening.turn_detection import TurnDetection
from voice_agent.listening.utterance import Utterance, now
from voice_agent.providers.pace import Pace

logger = logging.getLogger(__name__)
Kind = stt.SpeechEventType

_LEAD_IN, _CROWDED_LEAD_IN, _TAKEOVER_LEAD_IN = 14, 9, 20
"""Windows from before speech was noticed that belong to the utterance."""
_DROP_SHOWS = 0.01
"""A dropped stream sends its fragment as a final transcript, and fails a moment later."""
_WORDLESS_SOUND = 1.5
"""Seconds of sound in which the recogniser finds no word, after which its end of turn stands."""
_RESUMED_SPEECH = 0.1
"""Seconds of speech after the recogniser's end of turn, from which more words are expected."""
_CONTINUATION_TIMEOUT, _SAME_SPEAKER_DECIBELS = 1.2, 9.0
"""A caller who goes on this soon after their turn ended, and about as loudly, had only paused."""
_LONGEST_BACKCHANNEL, _WORDS_OVERDUE = 0.8, 0.2
"""A sound this short that the hosted recogniser passes over was no interruption."""
_BARGE_IN_WORDS = 3
_ASK_DETECTOR_AFTER = 0.2
_SETTLE_BYTES = 12 * 2 * CALLER_RATE


class Floor(Protocol):
    """The rest of the call, as the listener sees it."""

    @property
    def agent_has_floor(self) -> bool: ...
    def interrupt(self) -> None: ...
    def heard(self, utterance: Utterance, model: str, fault: str) -> None: ...
    def overran(self) -> None: ...


class _LastTurn(NamedTuple):
    words: str = ""
    ended: float = -math.inf
    level: float = 0.0


class Listener:
    def __init__(
        self,
        floor: Floor,
        ear: Ear,
        whisper: stt.STT[Any],
        hosted: stt.STT[Any] | None,
        interim_lag: Pace,
        rules: Endpointing,
        detection: TurnDetection | None = None,
    ) -> None:
        self.caller_holds_floor = False
        """While set, no pause ends the turn: a recording is one question."""
        self.is_speaking = False
        self._floor, self._ear, self._whisper, self._lag = floor, ear, whisper, interim_lag
        self._rules, self._detection = rules, detection
        self._events = utils.aio.Chan[stt.SpeechEvent]()
        self._between_utterances = asyncio.Event()
        self._between_utterances.set()
        self._hosted = hosted and HostedStream(
            hosted, self._between_utterances, self._on_words, self._on_failure
        )
        self._recent: deque[bytes] = deque(maxlen=_TAKEOVER_LEAD_IN)
        self._utterance: Utterance | None = None
        self._whispering: asyncio.Task[None] | None = None
        self._last_turn = _LastTurn()

    async def events(self) -> AsyncGenerator[stt.SpeechEvent]:
        hosting = asyncio.create_task(self._hosted.run()) if self._hosted else None
        try:
            async for event in self._events:
                yield event
        finally:
            self._events.close()
            await utils.aio.cancel_and_wait(*filter(None, [hosting, self._whispering]))

    def hear(self, sound: rtc.AudioFrame) -> None:
        for window in self._ear.hear(sound):
            self._on_window(window)
        if self._hosted:
            self._hosted.push(sound, is_wanted=self.is_speaking or not self._has_other_voices)
        if self._detection:
            self._detection.push(sound)

    @property
    def may_be_interruption(self) -> bool:
        said = self._utterance
        if not said or not self._floor.agent_has_floor or self._ear.gate.is_faint:
            return False
        if self._trusts_hosted(said):
            words = said.streamed_words or said.whispered
            is_brief = said.speech_end - said.start < _LONGEST_BACKCHANNEL
            held = HELD_SECONDS if self._has_other_voices else 0
            is_overdue = said.quiet > held + self._lag.usual + _WORDS_OVERDUE
            are_known = is_brief and is_overdue and not self._whispering
        else:
            words, are_known = said.whispered, said.whisper_is_current
        return not are_known or bool(words and not is_backchannel(words))

    @property
    def _has_other_voices(self) -> bool:
        """Whether sound that is not clearly the caller's could hold words."""
        echo = self._ear.echo
        return self._ear.gate.is_crowded or (echo.may_echo and (echo.has_found_echo or not self._utterance))

    @property
    def _is_talk_behind_answer(self) -> bool:
        return self._floor.agent_has_floor and self._ear.gate.is_faint

    def _trusts_hosted(self, said: Utterance) -> bool:
        return bool(self._hosted and said.streamed and not self._hosted.fault)

    def _on_window(self, window: Window) -> None:
        self.is_speaking = window.is_speaking
        if window.heard in (Heard.TAKEOVER, Heard.BYSTANDER) and self._utterance:
            self._disown_other_voice(self._utterance, window.heard)
        elif window.is_speaking:
            self._begin()
        self._recent.append(window.pcm)
        if self._utterance:
            self._utterance.add_sound(window)
            self._review()

    def _disown_other_voice(self, said: Utterance, heard: Heard) -> None:
        """The hosted recogniser has been sent that voice too, so this utterance is left to Whisper."""
        self._stop_whispering()
        said.streamed, said.streamed_words = False, ""
        if self._hosted:
            self._hosted.abandon("")
        if heard == Heard.TAKEOVER:
            self._utterance = Utterance(self._lead_in(_TAKEOVER_LEAD_IN), streamed=False)
        elif self._is_talk_behind_answer:
            self._forget()

    def _begin(self) -> Utterance:
        if not self._utterance:
            has_resumed = now() - self._last_turn.ended < _CONTINUATION_TIMEOUT
            self._utterance = Utterance(
                self._lead_in(_CROWDED_LEAD_IN if self._ear.gate.is_crowded else _LEAD_IN),
                streamed=bool(self._hosted and self._hosted.is_open),
                earlier=self._last_turn.words if has_resumed and self._floor.agent_has_floor else "",
            )
            self._ear.gate.open_utterance()
            self._between_utterances.clear()
        return self._utterance

    def _lead_in(self, windows: int) -> bytearray:
        return bytearray().join(list(self._recent)[-windows:])

    def _forget(self, *, was_turn: bool = False) -> None:
        self._utterance = None
        self._recent.clear()
        self._ear.gate.close_utterance(was_turn=was_turn)
        self._between_utterances.set()
        self._stop_whispering()
        if self._detection:
            self._detection.end_turn()

    def _stop_whispering(self) -> None:
        if self._whispering:
            self._whispering.cancel()
            self._whispering = None

    def _on_words(self, kind: Kind, words: str) -> None:
        # On a quiet line, the recogniser may hear a caller whom the ear has missed.
        if not self._utterance and self._has_other_voices:
            return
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
        if said.seconds > LONGEST_UTTERANCE + 2:
            self._forget()
            if self._hosted:
                self._hosted.abandon("")
            self._floor.overran()
        elif not (self._hosted and self._trusts_hosted(said)):
            self._follow_whisper(said)
        elif said.ended_at is None:
            self._follow_interims(said)
        else:
            self._weigh_hosted_end(said, now() - said.ended_at, self._hosted.recogniser.model)

    def _quiet_to_end(self, said: Utterance, words: str, *, confirmed: bool = False) -> float:
        words = self._whole(said, words)
        if self._detection and words:
            if said.quiet < _ASK_DETECTOR_AFTER:
                return endpointing.UNFINISHED
            is_finished = self._detection.is_finished(words, pause=said.speech_end)
            if is_finished is not None:
                soonest = endpointing.CONFIRMED_END if confirmed else endpointing.QUESTION
                return soonest if is_finished else endpointing.UNFINISHED
        interrupts = said.has_interrupted or (self._floor.agent_has_floor and not is_backchannel(words))
        return self._rules.quiet_to_end(words, confirmed=confirmed, interrupts=interrupts)

    def _weigh_hosted_end(self, said: Utterance, since: float, model: str) -> None:
        """The recogniser ended the turn `since` seconds ago, which it also does at some pauses."""
        words = said.streamed_words
        needed = self._quiet_to_end(said, words, confirmed=said.foreseen)
        if said.unrecognised > _RESUMED_SPEECH:
            needed = max(needed, self._lag.usual + endpointing.RECOGNISER_MUTE)
        has_stopped = said.quiet >= needed and since >= _DROP_SHOWS
        is_only_noise = said.unrecognised > _WORDLESS_SOUND
        if (has_stopped or is_only_noise) and not self.caller_holds_floor:
            if said.interim_quiet:
                self._lag.note(said.interim_quiet)
            self._end(said, words, model)
        else:
            self._offer(said, words, draft=said.quiet >= endpointing.CONFIRMED_END)

    def _follow_interims(self, said: Utterance) -> None:
        words, lag = said.streamed_words, self._lag.usual
        has_last_word = said.words_at >= said.speech_end
        is_mute = not has_last_word and said.quiet >= lag + endpointing.RECOGNISER_MUTE
        is_caught_up = has_last_word or bool(words and same_words(words, said.whispered))
        deadline = endpointing.RECOGNISER_UNDECIDED if is_caught_up else endpointing.RECOGNISER_LATE
        if is_mute or said.quiet >= deadline:
            self._follow_whisper(said, ends_after=deadline)
        elif words:
            draft = self._rules.worth_drafting(
                self._whole(said, words),
                quiet=said.quiet,
                arrived=said.interim_quiet,
                lag=lag,
                foreseen=said.foreseen,
            )
            self._offer(said, words, draft=draft)

    def _follow_whisper(self, said: Utterance, ends_after: float = 0) -> None:
        words = said.whispered
        if not said.whisper_is_current:
            if self._whispering and not said.quiet:
                self._stop_whispering()  # The caller has gone on.
            elif said.quiet >= endpointing.FIRST_PAUSE and not self._whispering:
                self._whispering = asyncio.create_task(self._transcribe(said))
            elif words and not said.streamed_words:
                self._offer(said, words, draft=False)
        elif self.caller_holds_floor or said.quiet < max(ends_after, self._quiet_to_end(said, words)):
            self._offer(said, words, draft=self._rules.stands_alone(self._whole(said, words)))
        elif words:
            self._end(said, words, self._whisper.model, by_whisper=True)
        else:
            self._forget()

    async def _transcribe(self, said: Utterance) -> None:
        voiced, speech = said.voiced_bytes, said.speech
        try:
            result = await self._whisper.recognize(frame(speech[said.settled_bytes :], CALLER_RATE))
            words = result.alternatives[0].text
        except Exception:
            logger.exception("Whisper failed on an utterance")
            words = ""
        said.whispered, said.whispered_bytes = joined(said.settled, words), voiced
        if len(speech) - said.settled_bytes > _SETTLE_BYTES and said.whisper_is_current:
            said.settled, said.settled_bytes = said.whispered, len(speech)
        self._whispering = None
        self._review()

    def _offer(self, said: Utterance, words: str, *, draft: bool) -> None:
        """Show the words so far and, with `draft`, have LiveKit start an answer that nobody hears yet."""
        is_news = words != said.shown or (draft and words != said.drafted)
        if not (words and is_news) or self._ear.gate.is_babble:
            return
        if self._floor.agent_has_floor:
            is_barge_in = not is_backchannel(words) and (draft or len(words.split()) >= _BARGE_IN_WORDS)
            if not is_barge_in or self._ear.gate.is_faint:
                return
            self._floor.interrupt()
            said.has_interrupted = True
        said.shown = words
        if said.drafted and same_words(words, said.drafted):
            return  # LiveKit would restart the draft.
        said.drafted = words if draft else ""
        self._send(Kind.PREFLIGHT_TRANSCRIPT if draft else Kind.INTERIM_TRANSCRIPT, self._whole(said, words))

    def _end(self, said: Utterance, words: str, model: str, *, by_whisper: bool = False) -> None:
        if by_whisper and self._hosted and (said.streamed_words or not is_backchannel(words)):
            self._hosted.abandon("no final transcript in time")
        is_agreement = self._floor.agent_has_floor and is_backchannel(words)
        if is_agreement or self._is_talk_behind_answer or self._ear.gate.is_babble:
            self._forget()
            return
        if said.drafted and same_words(words, said.drafted) and _letters(words) != _letters(said.drafted):
            words = said.drafted  # LiveKit keeps a draft only across changes of case and punctuation.
        whole = self._whole(said, words)
        self._rules.note_turn(had_long_pause=said.has_long_pause or whole != words)
        self._last_turn = _LastTurn(whole, now(), self._ear.gate.utterance_level)
        self._forget(was_turn=True)
        self._floor.heard(said, model, self._hosted.fault if by_whisper and self._hosted else "")
        self._send(Kind.FINAL_TRANSCRIPT, whole)
        self._events.send_nowait(stt.SpeechEvent(type=Kind.END_OF_SPEECH))

    def _whole(self, said: Utterance, words: str) -> str:
        """The words, after those of the turn that they continue."""
        if not (said.earlier and words) or self._rules.is_control_phrase(words):
            return words
        is_louder_speaker = self._ear.gate.utterance_level > self._last_turn.level + _SAME_SPEAKER_DECIBELS
        return words if is_louder_speaker else joined(said.earlier, words)

    def _send(self, kind: Kind, words: str) -> None:
        self._events.send_nowait(
            stt.SpeechEvent(kind, alternatives=[stt.SpeechData(LanguageCode("en"), words)])
        )


def _letters(words: str) -> list[str]:
    return ["".join(filter(str.isalnum, word)) for word in words.casefold().split()]
