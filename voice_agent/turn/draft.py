"""A reply in the making. Only when LiveKit commits it does it become a turn."""

import asyncio
import secrets
import time
from contextvars import ContextVar
from dataclasses import dataclass, field

from livekit.agents import llm

from retrieval.types import Evidence, Filters, Passage
from telemetry.turn import Check, Listening, ToolCall, TurnStatus
from voice_agent.turn.reuse import Answer, AnswerKey


@dataclass(frozen=True)
class Search:
    call_id: str
    query: str
    filters: Filters
    evidence: Evidence
    start: float
    end: float


@dataclass(eq=False)
class Request:
    """One request to an answering model, whether or not its reply is used."""

    model: str
    provider: str
    prompt: llm.ChatContext
    quotes: bool = False
    start: float = field(default_factory=time.time)
    first_token: float | None = None
    end: float | None = None
    first_chunk: llm.ChatChunk | None = None
    output: str = ""
    usage: llm.CompletionUsage | None = None
    error: str = ""
    used: bool = False

    def note(self, chunk: llm.ChatChunk) -> None:
        if self.first_chunk is None and chunk.has_response():
            self.first_chunk, self.first_token = chunk, time.time()
        self.usage = chunk.usage or self.usage
        if chunk.delta:
            self.output += (chunk.delta.content or "") + "".join(
                f"{call.name}({call.arguments})" for call in chunk.delta.tool_calls
            )

    def finish(self) -> None:
        self.end = time.time()


@dataclass(eq=False)
class Draft:
    created: float = field(default_factory=time.time)
    trace_id: str = field(default_factory=lambda: secrets.token_hex(16))
    question: str = ""
    number: int = 0
    """Its place in the call, once committed."""
    listening: Listening | None = None
    status: TurnStatus | None = None
    """Set where the words of the reply do not tell."""
    ends_call: bool = False

    searches: list[Search] = field(default_factory=list)
    """The first ran ahead of the model; the model asked for the others."""
    searched: asyncio.Event = field(default_factory=asyncio.Event)
    head_start: llm.LLMStream | None = None
    """A request that was sent while its passages were still being reranked."""
    other_tools: list[ToolCall] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    steps: int = 0
    checks: list[Check] = field(default_factory=list)

    clauses: list[str] = field(default_factory=list)
    first_clause: float | None = None
    audio: bytearray = field(default_factory=bytearray)
    voice: str = ""
    first_audio: float | None = None
    heard: list[str] = field(default_factory=list)

    reused: Answer | None = None
    reusable_as: AnswerKey | None = None
    """Set once the model has finished an answer that is safe to give to another caller."""
    audio_is_whole: bool = False

    def say(self, clause: str) -> str:
        self.first_clause = self.first_clause or time.time()
        self.clauses.append(clause)
        return clause

    @property
    def call_id(self) -> str:
        """Of the first search."""
        return f"call_{self.trace_id[:24]}"

    @property
    def text(self) -> str:
        return "".join(self.clauses).strip()

    @property
    def passages(self) -> list[Passage]:
        """Those that matched, the latest search first."""
        found = (s.evidence for s in reversed(self.searches) if s.evidence.status == "found")
        return [passage for evidence in found for passage in evidence.passages]


DRAFT: ContextVar[Draft] = ContextVar("draft")
"""Set as LiveKit announces a reply, just before it starts the reply's tasks, which so inherit it."""
