"""All of one call's hearing, as the call attaches it to a LiveKit session."""

import time
from collections.abc import AsyncIterable, Callable, Sequence
from typing import Any, Protocol

from livekit import rtc
from livekit.agents import AgentSession, TurnHandlingOptions, stt

from telemetry.turn import Listening
from voice_agent.audio.frames import CALLER_RATE, frame
from voice_agent.extensions import Extensions
from voice_agent.listening.activity import SharedVAD
from voice_agent.listening.listener import Listener
from voice_agent.listening.utterance import Utterance
from voice_agent.providers.embedded import SpeechModels
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.providers.pace import Pace
from voice_agent.providers.whisper import WhisperSTT
from voice_agent.settings import Settings

# Left unnamed, turn detection and interruption would send the caller's audio to LiveKit Cloud.
_TURNS: TurnHandlingOptions = {
    "turn_detection": "stt",
    "endpointing": {"min_delay": 0.0},
    # Any voice pauses the answer. The listener then ends it for real words, or it resumes.
    "interruption": {"mode": "vad", "min_duration": 0.1, "false_interruption_timeout": 0.1},
    "preemptive_generation": {"preemptive_tts": True, "max_speech_duration": 30, "max_retries": 5},
}
TYPED_ONLY: dict[str, Any] = {"vad": None, "turn_handling": _TURNS}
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
        self._listener = Listener(self, whisper, hosted, interim_lag, is_control_phrase)
        self.session_options: dict[str, Any] = {
            "vad": SharedVAD(models.vad, self._listener),
            "stt": hosted or whisper,
            "turn_handling": _TURNS,
        }

    def attach(self, session: AgentSession[None]) -> None:
        """Called once the session has started, and so has its audio in and out."""

    def listen(self, audio: AsyncIterable[rtc.AudioFrame]) -> AsyncIterable[stt.SpeechEvent]:
        return self._listener.listen(audio)

    def hold_turn_open(self, is_held: bool) -> None:
        """While it is held, no pause ends the turn: a recording is one question."""
        self._listener.caller_holds_floor = is_held

    async def aclose(self) -> None:
        """The listener ends with the session."""

    @property
    def agent_has_floor(self) -> bool:
        return self._floor.agent_has_floor

    def heard(self, utterance: Utterance, model: str, fault: str) -> None:
        wav = frame(bytes(utterance.pcm), CALLER_RATE).to_wav_bytes() if self._keeps_audio else None
        self._floor.heard(Listening(utterance.start, utterance.speech_end, time.time(), model, wav), fault)
