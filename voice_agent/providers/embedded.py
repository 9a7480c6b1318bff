"""The speech models that run here."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from livekit.agents import vad
from livekit.plugins import silero

from voice_agent.audio.frames import LONGEST_UTTERANCE
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import RATE, Whisper
from voice_agent.settings import Settings


@dataclass(frozen=True)
class SpeechModels:
    """Loaded even beside hosted parts, so that a fallback is ready before it is needed."""

    vad: vad.VAD
    whisper: Whisper
    piper: Piper

    @classmethod
    def load(cls, settings: Settings) -> Self:
        whisper, piper = Whisper(settings.whisper_model), Piper(settings.piper_voice)
        whisper.transcribe(np.zeros(RATE // 10, np.int16))
        piper.speak("Ready.")
        # The listener keeps the audio, and decides on its own how long a pause must be.
        detector = silero.VAD.load(min_silence_duration=0.1, max_buffered_speech=LONGEST_UTTERANCE + 5)
        return cls(detector, whisper, piper)
