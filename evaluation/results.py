"""What the agent did with a question, and what is kept of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel

from evaluation.questions import Question


@dataclass(frozen=True)
class Passage:
    source: str
    heading: str
    text: str


@dataclass(frozen=True)
class Outcome:
    trace_id: str
    transcript: str
    answer: str
    status: str
    """A turn's status, such as answered, offered or declined."""
    passages: tuple[Passage, ...] = ()
    offered: tuple[str, ...] = ()
    """The sources of the topics that an offer names."""
    groundedness: float | None = None
    figures_supported: bool | None = None
    fallback: str = ""
    """What failed and what stood in for it, if the answer did not come from the parts that were asked for."""
    reply_ms: float | None = None
    tokens: int = 0
    cost_usd: float = 0.0


Agent = Callable[[Question], Awaitable[Outcome]]


class Verdict(BaseModel):
    """A judge's score from 0 to 1, or why it gave none."""

    score: float | None = None
    rationale: str = ""
    error: str = ""


class Result(BaseModel):
    """Its text is masked, since it goes to disk."""

    format: int = 1
    key: str
    id: str | int | float
    trace_id: str = ""
    question: str
    answer: str = ""
    status: str
    sources: tuple[str, ...] = ()
    """The labelled ones."""
    scores: dict[str, float] = {}
    verdicts: dict[str, Verdict] = {}
    error: str = ""

    @property
    def all_scores(self) -> dict[str, float]:
        """A judge's error counts as 0."""
        return self.scores | {name: verdict.score or 0.0 for name, verdict in self.verdicts.items()}

    @property
    def errors(self) -> list[str]:
        judges = [f"{name}: {verdict.error}" for name, verdict in self.verdicts.items() if verdict.error]
        return [self.error, *judges] if self.error else judges
