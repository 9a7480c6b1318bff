"""The two kinds of text that a search reads: the lines of a call, and the passages of documents."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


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
    sentence_vectors: str = field(default="", repr=False, compare=False)
    """As the index stores them, if it does."""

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
