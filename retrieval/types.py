"""What the rest of the product knows of retrieval."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from retrieval.texts import Message as Message
from retrieval.texts import Passage as Passage

if TYPE_CHECKING:
    from retrieval.question import Question

Filters = Mapping[str, str]
"""Tags that a passage must carry. The key `source` is a folder, file or URL that holds it instead."""

SearchStatus = Literal["found", "no_match", "unavailable"]


Hits = list[tuple[Passage, float]]
"""What a store found, best first, with its own scores."""


@dataclass(frozen=True)
class Topic:
    """What an unsure search offers the caller."""

    name: str
    """A short phrase that can follow "Is that about", and can label a button."""
    passage: Passage
    question: Question | None = field(default=None, repr=False)
    """The question as the search read it, which picks the sentences to quote."""
    section: tuple[Passage, ...] = field(default=(), repr=False)
    """What was found under the same heading, any of which may hold the answer."""


@dataclass(frozen=True)
class Answerable:
    """A question as the search read it, and the passage that the search is sure answers it."""

    question: Question = field(repr=False)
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
    answerable: tuple[Answerable, ...] = ()
    """One when the search is sure, or two for a double question. Their passages lead `passages`."""
    is_partial: bool = False
    """Whether the caller asked two things, and the search is sure of only one."""
    is_personal: bool = False
    """Whether it asks for a fact about the caller, which no document holds: "Am I approved?"."""


@dataclass(frozen=True)
class Quote:
    """The sentences that best answer a question, and the passage that the first of them came from.

    They are word for word, except that a table's row is made a sentence and an example is called one.
    """

    text: str
    passage: Passage
    other_passages: tuple[Passage, ...] = ()
    """Where the rest came from, for a comparison or a double question."""


Preview = Callable[[Evidence], Awaitable[None]]
"""Is shown a search's passages before they are reranked, with a first guess at the confidence."""
