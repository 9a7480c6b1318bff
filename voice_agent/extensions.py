"""A developer's own tools and parts."""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from livekit.agents.llm import LLM, Tool
from livekit.agents.stt import STT
from livekit.agents.tts import TTS

from voice_agent.errors import UsageError


@dataclass(frozen=True)
class Extensions:
    """Each part is made anew for every call, and keeps the embedded part behind it as its fallback."""

    tools: Sequence[Tool] = ()
    stt: Callable[[], STT[Any]] | None = None
    llm: Callable[[], LLM[Any]] | None = None
    tts: Callable[[], TTS[Any]] | None = None


def load_extensions(path: Path | None) -> Extensions:
    if path is None:
        return Extensions()
    found = runpy.run_path(str(path)).get("extensions")
    if not isinstance(found, Extensions):
        raise UsageError(f"{path} defines no `extensions`: add `extensions = Extensions(...)` to it.")
    return found
