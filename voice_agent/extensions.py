"""A developer's own tools and parts."""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from livekit.agents import LanguageCode
from livekit.agents.llm import LLM, ChatContext, Tool
from livekit.agents.stt import STT
from livekit.agents.tts import TTS

from voice_agent.errors import UsageError


class TextTurnDetector(Protocol):
    """The part of LiveKit's protocol for detectors that read the conversation which we use."""

    async def predict_end_of_turn(self, chat_ctx: ChatContext, *, timeout: float | None = None) -> float: ...
    async def unlikely_threshold(self, language: LanguageCode | None) -> float | None: ...


@runtime_checkable
class AudioTurnDetector(Protocol):
    """LiveKit's protocol for detectors that hear the caller, such as `inference.TurnDetector`."""

    def stream(self) -> Any: ...


@dataclass(frozen=True)
class Extensions:
    """Each part is made anew for every call, and keeps the embedded part behind it as its fallback."""

    tools: Sequence[Tool] = ()
    stt: Callable[[], STT[Any]] | None = None
    llm: Callable[[], LLM[Any]] | None = None
    tts: Callable[[], TTS[Any]] | None = None
    turn_detector: Callable[[], TextTurnDetector | AudioTurnDetector] | None = None


def load_extensions(path: Path | None) -> Extensions:
    if path is None:
        return Extensions()
    found = runpy.run_path(str(path)).get("extensions")
    if not isinstance(found, Extensions):
        raise UsageError(f"{path} defines no `extensions`: add `extensions = Extensions(...)` to it.")
    return found
