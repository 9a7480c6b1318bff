"""Tries each configured part for real."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing

from ingest.readers.pdf.ocr_model import MISSING, ocr_folder
from retrieval.errors import RetrievalError
from retrieval.library import Library, has_documents
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.reranker import Reranker
from retrieval.writer import verify_index
from telemetry.errors import TelemetryError
from telemetry.masking.name_model import load_name_model
from telemetry.tracing import Tracing
from voice_agent.audio.device import NoSoundDevice, sound_device_names
from voice_agent.checking.checker import Checker
from voice_agent.errors import VoiceRagError
from voice_agent.playbook.source import PlaybookSource
from voice_agent.providers.embedded import SpeechModels
from voice_agent.providers.failures import Finding
from voice_agent.runtime import Runtime
from voice_agent.sample import sample_settings
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.up.livekit_server import PROGRAM
from voice_agent.settings import Settings
from voice_agent.turn.intents import Triage


class _Optional(VoiceRagError):
    """Missing, but voice-rag works without it."""


def diagnose(settings: Settings) -> Iterator[Finding]:
    runtime = Runtime(settings)
    yield from asyncio.run(runtime.check_providers(speech=True))
    if not runtime.has_model:
        yield Finding("Answer", "ok", "the quoting answerer; set OPENAI_API_KEY for GPT")
    checks: dict[str, Callable[[Settings], str]] = {
        "Models": check_embedded_models,
        "Documents": _check_index,
        "Playbook": _check_playbook,
        "LiveKit": _check_livekit,
        "Traces": _check_traces,
        "Sound": lambda _: sound_device_names(),
    }
    for part, check in checks.items():
        try:
            yield Finding(part, "ok", check(settings))
        except (_Optional, NoSoundDevice) as error:
            yield Finding(part, "warning", str(error))
        except (VoiceRagError, RetrievalError, TelemetryError) as error:
            yield Finding(part, "failed", str(error))


def check_embedded_models(settings: Settings) -> str:
    speech, search = SpeechModels.load(settings), sample_settings(settings)
    LocalEmbedder(search.embedding_model).close()
    rerankers = [search.reranker_model, search.second_reranker_model]
    for model in rerankers:
        Reranker(model)
    Triage.load(settings)
    Checker.load(settings)
    names = [speech.whisper.name, speech.piper.name, search.embedding_model, *rerankers]
    load_name_model(settings.name_model)
    names += [settings.entailment_model, settings.second_opinion_model, settings.name_model]
    return ", ".join([*names, "Tesseract" if ocr_folder() else f"but {MISSING}"])


def _check_index(settings: Settings) -> str:
    if not has_documents(settings):
        raise _Optional("none yet, so the sample handbook answers: run `voice-rag ingest PATH`.")
    verify_index(settings)
    with closing(Library.open(settings)) as library:
        evidence = asyncio.run(library.search("What are these documents about?"))
        if evidence.status == "unavailable":
            raise VoiceRagError(evidence.reason)
        if library.is_empty:
            raise VoiceRagError(
                "No document matches VOICE_RAG_FILTER: compare it with `voice-rag docs list`."
            )
        return f"{library.description}, embedded by {settings.embedding_model}"


def _check_playbook(settings: Settings) -> str:
    if not settings.playbook:
        return "none of your own; set VOICE_RAG_PLAYBOOK to tell the agent what to say"
    with closing(PlaybookSource(settings)) as source:
        return f"{settings.playbook}, version {source.current(sample=False).version}"


def _check_livekit(settings: Settings) -> str:
    if settings.livekit_url:
        asyncio.run(LiveKit.from_settings(settings).check())
        return f"{settings.livekit_url} takes the keys"
    if program := shutil.which(PROGRAM):
        return f"`up` will start {program}"
    raise _Optional(
        f"no {PROGRAM} on PATH, so the page uses a WebSocket: install it, or set LIVEKIT_URL, for rooms."
    )


def _check_traces(settings: Settings) -> str:
    with closing(Tracing.open(settings, settings.home, secrets=settings.secrets)) as tracing:
        return tracing.round_trip()
