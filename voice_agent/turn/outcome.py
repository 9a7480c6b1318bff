"""What came of a turn. The page, the trace, reuse, evaluation and the next turn all read this."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from retrieval.types import Passage, Topic
from telemetry.turn import TurnStatus
from voice_agent.turn.pending import Pending
from voice_agent.turn.sameness import Answer


@dataclass(frozen=True)
class Offer:
    """Topics that the caller was asked to choose from, and the question that led to them."""

    question: str
    topics: tuple[Topic, ...]


@dataclass(frozen=True)
class Outcome:
    status: TurnStatus
    text: str
    source: Passage | None = None
    """The passage that the answer came from."""

    offer: Offer | None = None
    took_offer: bool | None = None
    """After an offer: whether the caller took one of its topics."""
    pending: Pending | None = None
    """What triage has asked the caller, which shapes how their next words are read."""
    model_asked: bool = False
    """GPT ended on a question, so the caller's next words are for GPT, even a bare "yes"."""

    is_general: bool = False
    """A whole answer from the documents, with no tool, fault or failed check behind it."""
    reusable: Answer | None = None
    """Set when other callers may be given this answer."""
    reused: Answer | None = None

    ends_call: bool = False
    flag: str = ""
    """Why staff should look at the turn."""
    confidential: bool = False
    """The turn takes a message, whose words may reach neither a model nor a trace."""
    idle_timeout: float | None = None
    """Seconds of silence to allow next, where the caller has asked for more than the usual."""
    speed: float | None = None
    """How fast to speak from this reply on, where 1 is the voice's own pace."""
    follow_up: Callable[[], Awaitable[Outcome | None]] | None = None
    """Run once the reply has been spoken, such as a wait for staff. What it returns is said unprompted."""

    def opened_with(self, sentence: str) -> Outcome:
        return replace(self, text=f"{sentence} {self.text}") if sentence else self
