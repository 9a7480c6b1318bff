"""The record of one finished turn: all that a trace is made from. Times are seconds since the epoch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

LIVE = "call"
"""The `origin` of a real caller's turn."""

TurnStatus = Literal[
    "answered", "offered", "declined", "scripted", "handed_over", "small_talk", "unavailable"
]
Stage = Literal["stt", "llm", "tts", "retrieval", "check", "desk"]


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
    id: str = ""
    """Unique within the turn. Spans that a tool opens name it as their parent."""
    confidence: float | None = None
    """For `query_info`: the chance that its best passage answers the question."""
    reasons: Mapping[str, float] = field(default_factory=dict)
    """What raised and lowered that confidence, in log odds."""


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
    cache_write_tokens: int = 0
    """Input tokens written to the provider's prompt cache. Like cached ones, they count in `input_tokens`."""


@dataclass(frozen=True)
class Check:
    """The check's verdict on one sentence that a model wrote."""

    start: float
    end: float
    clause: str
    unsupported: tuple[str, ...] = ()
    """Its figures that the evidence does not hold."""
    objection: str = ""
    """Why it was stopped. Empty if it passed."""
    evidence: str = ""
    """The part of the evidence that it was judged against."""
    score: float | None = None
    """From 0 to 1: how well that evidence supports it."""

    @property
    def stopped(self) -> bool:
        return bool(self.objection or self.unsupported)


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
    stage: Stage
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
    cited: tuple[str, ...] = ()
    """Ids of the passage that the answer came from, or of those behind the offered topics."""
    topics: tuple[str, ...] = ()
    """What an `offered` turn asks the caller to choose from."""
    took_offer: bool | None = None
    """After an `offered` turn: whether the caller took one of its topics."""
    flag: str = ""
    """Why staff should look at this turn, such as `danger`."""
    playbook: str = ""
    """The version of the playbook in force."""
    answer_id: str = ""
    """The stored answer that this turn wrote or reused."""
    confidential: bool = False
    """The turn takes a message. Its words belong in that message, and may be kept nowhere else."""
    origin: str = LIVE
    """Who asked: a real caller, or else `eval`, `desk` or `doctor`. Reports count only real callers."""

    @property
    def documents(self) -> tuple[Document, ...]:
        """The passages behind the answer, once each: those cited, then the latest search's."""
        found = {document.id: document for call in reversed(self.tool_calls) for document in call.documents}
        return tuple(found[id] for id in dict.fromkeys([*self.cited, *found]) if id in found)
