"""The speech models that run here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from livekit.plugins.silero import onnx_model
from numpy.typing import NDArray

from voice_agent.audio.frames import CALLER_RATE
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import RATE, Whisper
from voice_agent.settings import Settings


class Silero:
    """The plugin's model without its stream, which hops to a thread and builds an event for every window."""

    def __init__(self) -> None:
        self._session = onnx_model.new_inference_session(force_cpu=True)

    def stream(self) -> Callable[[NDArray[np.float32]], float]:
        """Gives the chance that each window in turn holds a voice."""
        return onnx_model.OnnxModel(onnx_session=self._session, sample_rate=CALLER_RATE)


@dataclass(frozen=True)
class SpeechModels:
    """Loaded even beside hosted parts, so that a fallback is ready before it is needed."""

    vad: Silero
    whisper: Whisper
    piper: Piper

    @classmethod
    def load(cls, settings: Settings) -> Self:
        whisper, piper = Whisper(settings.whisper_model), Piper(settings.piper_voice)
        whisper.transcribe(np.zeros(RATE // 10, np.int16))
        piper.speak("Ready.")
        return cls(Silero(), whisper, piper)
