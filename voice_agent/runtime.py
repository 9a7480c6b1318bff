"""What every call of a process shares: the models, the index, stored answers and tracing."""

import asyncio
import logging
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import httpx
import numpy as np
from livekit.agents import vad
from livekit.plugins import silero

from retrieval.errors import RetrievalError
from retrieval.library import Library, has_documents
from retrieval.types import Filters
from telemetry.tracing import Tracing
from voice_agent import gc_tuning
from voice_agent.audio.frames import LONGEST_UTTERANCE
from voice_agent.errors import UsageError
from voice_agent.extensions import Extensions, load_extensions
from voice_agent.providers.checks import check_providers
from voice_agent.providers.hedge import ModelHealth
from voice_agent.providers.pace import Pace
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import RATE, Whisper
from voice_agent.sample import UNTIL_INGEST, sample_settings
from voice_agent.settings import Settings
from voice_agent.speaking.transcript import pace_words_by_sound
from voice_agent.turn.guard import warm_up
from voice_agent.turn.query_info import QueryInfo
from voice_agent.turn.reuse import AnswerStore

logger = logging.getLogger(__name__)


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
        pace_words_by_sound()
        # The listener keeps the audio, and decides on its own how long a pause must be.
        detector = silero.VAD.load(min_silence_duration=0.1, max_buffered_speech=LONGEST_UTTERANCE + 5)
        return cls(detector, whisper, piper)


class Runtime:
    library: Library
    tracing: Tracing

    def __init__(self, settings: Settings, extensions: Extensions | None = None) -> None:
        """Holds no model and no index yet: see `open`."""
        self.settings = settings
        self.extensions = extensions or load_extensions(settings.extensions)
        self.speech: SpeechModels | None = None
        self.using_sample = False
        self.forget()
        self._libraries: list[Library] = []
        self._closed = threading.Event()

    @classmethod
    def open(cls, settings: Settings, speech: bool = True, extensions: Extensions | None = None) -> Self:
        """Load and warm everything. Without `speech`, calls are typed and nothing is spoken."""
        self = cls(settings, extensions)
        with ThreadPoolExecutor() as pool:
            findings = pool.submit(lambda: asyncio.run(check_providers(self, speech=speech)))
            models = pool.submit(SpeechModels.load, settings) if speech else None
            self.using_sample = not has_documents(settings)
            self._open_library()
            warm_up()
            try:
                self.speech = models.result() if models else None
                for finding in findings.result():
                    if finding.verdict == "failed":
                        raise UsageError(finding.detail)
                    if finding.verdict == "warning":
                        print(f"voice-rag: {finding.detail}", file=sys.stderr)
                self.tracing = Tracing.open(settings, settings.home, secrets=settings.secrets)
            except BaseException:
                self.library.close()
                raise
        if self.using_sample:
            threading.Thread(target=self._await_documents, name="await-documents", daemon=True).start()
        gc_tuning.once_loaded()
        return self

    def close(self) -> None:
        self._closed.set()
        self.tracing.close()
        for library in self._libraries:
            library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_model(self) -> bool:
        return bool(self.settings.openai_api_key or self.settings.openai_base_url or self.extensions.llm)

    def forget(self) -> None:
        """Start afresh with what calls pass on to later ones: stored answers, and how providers behave."""
        self.answers = AnswerStore()
        self.model_health = ModelHealth(self.settings.llm_patience)
        self.interim_lag = Pace(guess=0.25)

    def query_info(self, filters: Filters | None = None) -> QueryInfo:
        return QueryInfo(lambda: self.library.scoped(filters))

    @cached_property
    def tls(self) -> ssl.SSLContext:
        """Building one takes some 20 ms, which a call's audio would feel."""
        return httpx.create_ssl_context()

    def print_parts(self) -> None:
        settings, own = self.settings, self.extensions
        cartesia = settings.cartesia_api_key is not None
        parts = {"Answer": "the quoting answerer (set OPENAI_API_KEY for GPT)"}
        if self.has_model:
            parts["Answer"] = (
                "your extension"
                if own.llm
                else f"{settings.llm_model} at {httpx.URL(settings.openai_url).host}"
            )
        if self.speech:
            hearing = (
                f"Cartesia {settings.stt_model}" if cartesia else f"Whisper ({self.speech.whisper.name})"
            )
            voice = f"Cartesia {settings.tts_model}" if cartesia else f"Piper ({self.speech.piper.name})"
            parts = {
                "Speech to text": "your extension" if own.stt else hearing,
                **parts,
                "Text to speech": "your extension" if own.tts else voice,
            }
        parts |= {
            "Documents": UNTIL_INGEST if self.using_sample else self.library.description,
            "Traces": self.tracing.description,
        }
        print(*(f"  {stage:<16}{part}" for stage, part in parts.items()), sep="\n", file=sys.stderr)

    def _open_library(self, *, own: bool = False) -> None:
        self.library = Library.open(
            sample_settings(self.settings) if self.using_sample and not own else self.settings
        )
        self._libraries.append(self.library)

    def _await_documents(self) -> None:
        while self.using_sample and not self._closed.wait(1):
            try:
                if has_documents(self.settings):
                    self._open_library(own=True)
                    self.using_sample = False
            except RetrievalError as error:
                logger.error("Still answering from the sample: %s", error)
                self._closed.wait(30)
