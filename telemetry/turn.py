"""The record of one finished turn: all that a trace is made from. Times are seconds since the epoch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

TurnStatus = Literal["answered", "declined", "small_talk", "unavailable"]


@dataclass(frozen=True)
class Document:
    id: str
    source: str
    page: int | None
    heading: str
    text: str
    score: float


@dataclass(frozen=True)
class Listening:
    """From the caller's first word to the final transcript."""

    start: float
    speech_end: float
    end: float
    model: str
    wav: bytes | None = None


@dataclass(frozen=True)
class ToolCall:
    """A `query_info` call, or, with another `name`, a tool that the developer added."""

    start: float
    end: float
    name: str
    arguments: Mapping[str, object]
    status: str
    """For `query_info`: found, no_match or unavailable. For other tools: ok or error."""
    documents: tuple[Document, ...] = ()
    stages_ms: Mapping[str, float] = field(default_factory=dict)
    output: str = ""
    by_model: bool = False
    """The model asked for this call. Otherwise it ran ahead of the model, while the caller spoke."""


@dataclass(frozen=True)
class Generation:
    """One request to the answering model."""

    start: float
    end: float
    model: str
    provider: str
    first_token: float | None = None
    messages: tuple[tuple[str, str], ...] = ()
    """Role and text, without tool results: the tool calls hold those."""
    output: str = ""
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    discarded: bool = False
    """A draft or a lost race. It has no messages or output, and is only counted and costed."""
    error: str = ""


@dataclass(frozen=True)
class Check:
    """The figure check's verdict on one clause."""

    start: float
    end: float
    clause: str
    unsupported: tuple[str, ...] = ()


@dataclass(frozen=True)
class Speech:
    """From the first text sent to speech to the end of playback."""

    start: float
    first_audio: float
    end: float
    model: str
    characters: int
    wav: bytes | None = None


@dataclass(frozen=True)
class Fault:
    """A part that failed, and what took over."""

    time: float
    stage: Literal["stt", "llm", "tts", "retrieval"]
    cause: str
    fallback: str = ""


@dataclass(frozen=True)
class Turn:
    trace_id: str
    """32 hex digits, chosen by the call."""
    call_id: str
    number: int
    start: float
    end: float
    question: str
    answer: str
    """As far as the caller heard it."""
    status: TurnStatus
    timings_ms: Mapping[str, float]
    """`first_audio` is the reply time, from the end of speech (or the typed line) to the first sound (or
    word). The stages that add up to it, where they ran: `transcript`, `search`, `llm`, `speech`."""
    index_generation: str = ""
    caller_id: str = ""
    interrupted: bool = False
    reused: bool = False
    listening: Listening | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    generations: tuple[Generation, ...] = ()
    checks: tuple[Check, ...] = ()
    speech: Speech | None = None
    faults: tuple[Fault, ...] = ()

    @property
    def documents(self) -> tuple[Document, ...]:
        """The passages behind the answer, once each, the latest search first."""
        found = (document for call in reversed(self.tool_calls) for document in call.documents)
        return tuple({document.id: document for document in found}.values())
