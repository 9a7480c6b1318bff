"""What the rest of the product knows of retrieval."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Filters = Mapping[str, str]
"""Tags that a passage must carry. The key `source` is a folder, file or URL that holds it instead."""

SearchStatus = Literal["found", "no_match", "unavailable"]


@dataclass(frozen=True)
class Message:
    """One earlier line of a call."""

    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Passage:
    """A stretch of one document. `page` counts from 1; `heading` is the path of headings above it."""

    id: str
    source: str
    page: int | None
    heading: str
    text: str
    score: float = 0.0
    tags: Mapping[str, str] = field(default_factory=dict)
    position: int = 0
    """How many passages of the document come before this one."""
    familiarity: float = 0.0
    """The part of `score` that the call's history gave."""

    @property
    def titled_text(self) -> str:
        """What the models read."""
        return f"{self.heading}\n{self.text}" if self.heading else self.text

    def to_json(self) -> dict[str, object]:
        return {
            "source": self.source,
            "page": self.page,
            "heading": self.heading,
            "text": self.text,
            "score": round(self.score, 4),
        }


Hits = list[tuple[Passage, float]]
"""What a store found, best first, with its own scores."""


@dataclass(frozen=True)
class Topic:
    """What an unsure search offers the caller."""

    name: str
    """A short phrase that can follow "Is that about", and can label a button."""
    passage: Passage


@dataclass(frozen=True)
class Evidence:
    """The result of one search: the nearest passages, best first, even when none is a match."""

    status: SearchStatus
    passages: tuple[Passage, ...] = ()
    generation: str = ""
    timings_ms: Mapping[str, float] = field(default_factory=dict)
    """Each stage in the order that it ran, then `total`."""
    reason: str = ""
    """Why the documents are unavailable."""
    used_history: bool = False
    """Whether the question was read as a follow-up, so that the call's history shaped the result."""
    confidence: float = 0.0
    """The chance that the best passage answers the question."""
    reasons: Mapping[str, float] = field(default_factory=dict)
    """What raised and lowered the confidence, in log odds."""
    topics: tuple[Topic, ...] = ()
    """One or two, when something was found but the search is unsure. Their passages lead `passages`."""
    names: frozenset[str] = frozenset()
    """The products, plans or places that the question names and the documents tell apart, in lower case."""


@dataclass(frozen=True)
class Quote:
    """The sentences that best answer a question, word for word, and the passage that leads them."""

    text: str
    passage: Passage


Preview = Callable[[Sequence[Passage]], Awaitable[None]]
"""Is shown a search's passages before they are reranked, which changes only their order and the status."""
