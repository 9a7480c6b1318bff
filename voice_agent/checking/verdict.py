"""What the check is given, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from retrieval.types import Passage

Kind = Literal["claim", "question", "courtesy", "admission"]


@dataclass(frozen=True)
class Grounds:
    """All that one reply may rest on."""

    question: str
    passages: Sequence[Passage] = ()
    tool_results: Sequence[str] = ()
    instructions: str = ""
    """The operator's own words: persona, disclosures and contact details."""
    caller_said: Sequence[str] = ()
    """The caller's earlier lines of this call."""
    agent_said: Sequence[str] = ()
    """The agent's earlier lines of this call, which passed the check in their own turns."""


@dataclass(frozen=True)
class Verdict:
    """The finding on one sentence. An admission is an honest "I don't know" or "I can't do that"."""

    kind: Kind
    objection: str = ""
    """Why the sentence may not be spoken. Empty if it may."""
    figures: tuple[str, ...] = ()
    """The figures that the objection is to."""
    evidence: str = ""
    """The text that the sentence was compared with."""
    score: float = 1.0
    """The chance that the evidence entails the sentence; 1 or 0 where a rule decided."""
    passage: Passage | None = None
    """The passage that best supports it."""
    provisional: bool = False
    """A bare yes or no that the evidence does not settle. It stands only if a next sentence passes."""
