"""All of one call's hearing, as the call attaches it to a LiveKit session."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from typing import Any, Protocol

from livekit import rtc
from livekit.agents import AgentSession, TurnHandlingOptions, llm, stt, utils

from telemetry.turn import Listening
from voice_agent.audio.frames import CALLER_RATE, frame
from voice_agent.extensions import Extensions
from voice_agent.listening.activity import CallerActivity, Ear
from voice_agent.listening.echo import Playback
from voice_agent.listening.endpointing import Endpointing
from voice_agent.listening.listener import Listener
from voice_agent.listening.turn_detection import TurnDetection
from voice_agent.listening.utterance import Utterance, now
from voice_agent.providers.embedded import SpeechModels
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.providers.pace import Pace
from voice_agent.providers.whisper import WhisperSTT
from voice_agent.settings import Settings

# Left unnamed, turn detection and interruption would send the caller's audio to LiveKit Cloud.
_TURNS: TurnHandlingOptions = {
    "turn_detection": "stt",
    "endpointing": {"min_delay": 0.0},
    # The caller's voice pauses the answer. The listener then ends it for real words, or it resumes.
    "interruption": {"mode": "vad", "min_duration": 0.05, "false_interruption_timeout": 0.1},
    "preemptive_generation": {"preemptive_tts": True, "max_speech_duration": 30, "max_retries": 5},
}
TYPED_ONLY: dict[str, Any] = {"vad": None, "turn_handling": _TURNS | {"turn_detection": "manual"}}
"""The session's options for a call that does not listen."""


class Floor(Protocol):
    """The rest of the call, as hearing sees it."""

    @property
    def agent_has_floor(self) -> bool: ...
    def interrupt(self) -> None: ...
    def heard(self, listening: Listening, fault: str) -> None: ...
    def overran(self) -> None: ...


class Hearing:
    def __init__(
        self,
        floor: Floor,
        models: SpeechModels,
        hosted_speech: HostedSpeech,
        settings: Settings,
        extensions: Extensions,
        *,
        vocabulary: Callable[[], Sequence[str]],
        interim_lag: Pace,
        is_control_phrase: Callable[[str], bool],
    ) -> None:
        self._floor, self._keeps_audio = floor, settings.trace_audio
        self.interrupt, self.overran = floor.interrupt, floor.overran
        whisper, hosted = WhisperSTT(models.whisper, vocabulary), hosted_speech.recogniser(vocabulary())
        self._ear = Ear(models.vad, lambda: floor.agent_has_floor)
        self._history = llm.ChatContext()
        self._detection = None
        if extensions.turn_detector:
            self._detection = TurnDetection(extensions.turn_detector(), lambda: self._history)
        self._listener = Listener(
            self, self._ear, whisper, hosted, interim_lag, Endpointing(is_control_phrase), self._detection
        )
        self.session_options: dict[str, Any] = {
            "vad": CallerActivity(self._listener),
            "stt": hosted or whisper,
            "turn_handling": _TURNS,
        }

    def attach(self, session: AgentSession[None]) -> None:
        """Called once the session has started, and so has its audio in and out."""
        self._history = session.history
        if session.output.audio:
            session.output.audio = self._ear.echo.playback = Playback(session.output.audio)

    async def listen(self, audio: AsyncIterable[rtc.AudioFrame]) -> AsyncIterator[stt.SpeechEvent]:
        """The listener gets its sound as the session's voice detector, so this second copy is dropped."""

        async def drop() -> None:
            async for _ in audio:
                pass

        dropping = asyncio.create_task(drop())
        try:
            async with aclosing(self._listener.events()) as events:
                async for event in events:
                    yield event
        finally:
            await utils.aio.cancel_and_wait(dropping)

    def hold_turn_open(self, is_held: bool) -> None:
        """While it is held, no pause ends the turn: a recording is one question."""
        self._listener.caller_holds_floor = is_held

    async def aclose(self) -> None:
        if self._detection:
            await self._detection.aclose()

    @property
    def agent_has_floor(self) -> bool:
        return self._floor.agent_has_floor

    def heard(self, utterance: Utterance, model: str, fault: str) -> None:
        wav = frame(utterance.speech, CALLER_RATE).to_wav_bytes() if self._keeps_audio else None
        end = time.time()
        start, speech_end = (end - (now() - moment) for moment in (utterance.start, utterance.speech_end))
        self._floor.heard(Listening(start, speech_end, end, model, wav), fault)
