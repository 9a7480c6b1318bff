"""What every call of a process shares: the models, the index, stored answers and tracing."""

import asyncio
import logging
import ssl
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Self

import httpx

from ingest.moves import missing_note, missing_places
from ingest.sync import documents
from retrieval.errors import RetrievalError
from retrieval.library import Library, has_documents
from retrieval.types import Filters
from telemetry.logs import mask_logs
from telemetry.masking.name_model import load_name_model
from telemetry.tracing import Tracing
from voice_agent import gc_tuning
from voice_agent.checking.asides import AnswerFilter
from voice_agent.checking.checker import Checker, CheckUnavailable
from voice_agent.desk.desk import Desk
from voice_agent.errors import UsageError
from voice_agent.extensions import Extensions, load_extensions
from voice_agent.playbook.playbook import Playbook
from voice_agent.playbook.source import PlaybookSource
from voice_agent.providers.embedded import SpeechModels
from voice_agent.providers.failures import Finding
from voice_agent.providers.gpt import ways_to_ask
from voice_agent.providers.gpt_check import check_model
from voice_agent.providers.hedge import ModelHealth
from voice_agent.providers.pace import Pace
from voice_agent.providers.speech_checks import check_speech
from voice_agent.sample import UNTIL_INGEST, sample_settings
from voice_agent.settings import Settings
from voice_agent.speaking.ahead import RecordingAhead
from voice_agent.speaking.pacing import pace_words_by_sound
from voice_agent.speaking.recordings import Recordings
from voice_agent.turn.answer_store import AnswerStore
from voice_agent.turn.intents import Triage
from voice_agent.turn.prompt import trial_prompt
from voice_agent.turn.query_info import QueryInfo
from voice_agent.turn.tools import calculate

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever

logger = logging.getLogger(__name__)


class Runtime:
    library: Library
    tracing: Tracing
    desk: Desk
    triage: Triage
    playbooks: PlaybookSource
    ahead: RecordingAhead

    def __init__(self, settings: Settings, extensions: Extensions | None = None) -> None:
        """Holds no model and no index yet: see `open`."""
        self.settings = settings
        self.extensions = extensions or load_extensions(settings.extensions)
        self.speech: SpeechModels | None = None
        self.checker: Checker | None = None
        self.model_access = ways_to_ask(settings)[0]
        self.places: Sequence[str] = ()
        self.using_sample = False
        self.forget()
        self._opened = ExitStack()
        self._closed = threading.Event()

    @classmethod
    def open(
        cls,
        settings: Settings,
        speech: bool = True,
        extensions: Extensions | None = None,
        places: Sequence[str] = (),
    ) -> Self:
        """Load and warm everything. Without `speech`, calls are typed and nothing is spoken.

        With `places`, it answers only from the documents at those paths and addresses.
        """
        self = cls(settings, extensions)
        self.places = places
        try:
            self._load(speech=speech)
        except BaseException:
            self.close()
            raise
        if self.using_sample:
            threading.Thread(target=self._await_documents, name="await-documents", daemon=True).start()
        gc_tuning.once_loaded()
        return self

    def _load(self, *, speech: bool) -> None:
        settings = self.settings
        mask_logs(settings.secrets)
        self.playbooks = self._opened.enter_context(closing(PlaybookSource(settings)))
        with ThreadPoolExecutor() as pool:
            findings = pool.submit(lambda: asyncio.run(self.check_providers(speech=speech)))
            models = pool.submit(SpeechModels.load, settings) if speech else None
            checker = pool.submit(self._load_checker)
            pool.submit(load_name_model, settings.name_model)
            triage = pool.submit(Triage.load, settings)
            self.using_sample = not (self.places or has_documents(settings))
            self._open_library()
            self.speech = models.result() if models else None
            self.triage = triage.result()
            for finding in [*findings.result(), *checker.result()]:
                if finding.verdict == "failed":
                    raise UsageError(finding.detail)
                if finding.verdict == "warning":
                    print(f"voice-rag: {finding.detail}", file=sys.stderr)
        pace_words_by_sound()
        tracing = Tracing.open(settings, settings.home, secrets=settings.secrets)
        self.tracing = self._opened.enter_context(closing(tracing))
        self.desk = self._opened.enter_context(closing(Desk.open(settings, tracing)))
        self.triage.prepare(
            self.playbook, self.desk.pins, is_sample=self.using_sample and not settings.playbook
        )
        self._opened.callback(self.ahead.close)
        self.answers = AnswerStore(self.triage.embed, lambda: self.desk.answers)
        self._opened.callback(self.answers.close)
        if self.has_model:  # Only a model's answers are worth waiting for.
            self.answers.wait_until_loaded()

    def _load_checker(self) -> list[Finding]:
        try:
            self.checker = Checker.load(self.settings) if self.has_model else None
        except CheckUnavailable as error:
            detail = (
                f"{error} Until then, the quoting answerer replies, since no model's words can be checked."
            )
            return [Finding("Check", "warning", detail)]
        return []

    async def check_providers(self, *, speech: bool) -> list[Finding]:
        """One small request to each hosted part."""
        async with asyncio.TaskGroup() as group:
            model = group.create_task(self._check_model())
            findings = await check_speech(self.settings, self.extensions, self.tls) if speech else []
        return [*model.result(), *findings]

    async def _check_model(self) -> list[Finding]:
        if not self.has_model or self.extensions.llm:
            return []
        trial = await check_model(self.settings, self.tls, trial_prompt(self.settings.llm_model), [calculate])
        asides = AnswerFilter()
        asides.push(trial.reply)
        self.model_access, self.model_health.reasons_first = trial.access, asides.reasons_first
        return [trial.finding]

    def close(self) -> None:
        self._closed.set()
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_model(self) -> bool:
        return bool(self.settings.openai_api_key or self.settings.openai_base_url or self.extensions.llm)

    def forget(self) -> None:
        """Start afresh with what calls pass on to later ones: stored answers, and how providers behave.

        Answers from here on are kept in memory alone.
        """
        self.answers = AnswerStore(lambda text: self.triage.embed(text))
        self.recordings = Recordings()
        self.ahead = RecordingAhead(self.extensions, self.recordings)
        self.model_health = ModelHealth(self.settings.llm_patience)
        self.interim_lag = Pace(guess=0.25)

    @property
    def playbook(self) -> Playbook:
        return self.playbooks.current(sample=self.using_sample)

    def retriever(self, filters: Filters | None = None) -> BaseRetriever:
        """The whole search, for a LlamaIndex query engine or agent of your own."""
        return self.library.scoped(filters).retriever()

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
        if self.has_model and not self.checker:
            parts["Answer"] = "the quoting answerer, since the check's model did not load"
        elif self.has_model:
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
        if not (settings.qdrant_url or self.places or self.using_sample):
            for place in missing_places(documents(settings)):
                print(missing_note(place), file=sys.stderr)

    def _open_library(self, *, own: bool = False) -> None:
        self.library = Library.open(
            sample_settings(self.settings) if self.using_sample and not own else self.settings,
            self.places,
            reads_twice=not self.has_model,
        )
        self._opened.callback(self.library.close)

    def _await_documents(self) -> None:
        while self.using_sample and not self._closed.wait(1):
            try:
                if has_documents(self.settings):
                    self._open_library(own=True)
                    self.using_sample = False
            except RetrievalError as error:
                logger.error("Still answering from the sample: %s", error)
                self._closed.wait(30)
