"""When two questions are the same, so that one answer serves both."""

import datetime
import hashlib
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

from retrieval.models.transformer import Vector
from retrieval.types import Evidence, Passage
from retrieval.words import terms
from voice_agent.english.particulars import is_yes_or_no, particulars
from voice_agent.english.utterance import content_key

ALIKE = 0.7
"""The least cosine between two questions. Lower, `benchmarks.latency --mix` gains little but errors."""
_PLAIN_QUESTION = re.compile(r"[A-Za-z0-9 .,?!;:'’\"$€£%&/()-]{1,240}")
"""Anything else could hold words that the model reads and the embedder does not."""


@dataclass(frozen=True)
class Gist:
    """A question, with none of its words."""

    vector: Vector = field(compare=False)
    wording: str
    """A digest of its content words, in order."""
    particulars: str
    """A digest of its figures, names, negation and bounds."""

    @classmethod
    def of(cls, question: str, vector: Vector) -> Gist:
        return cls(vector, digest(content_key(question)), digest(sorted(particulars(question))))

    def likeness(self, other: Gist) -> float:
        if self.wording == other.wording:
            return 1.0
        comparable = self.particulars == other.particulars and self.vector.shape == other.vector.shape
        return float(self.vector @ other.vector) if comparable else 0.0


@dataclass(frozen=True)
class Key:
    """All that an answer depends on."""

    gist: Gist
    setting: str
    """A digest of the index's generation, the best passage, the names asked about, and the circumstances."""
    terms: frozenset[int]
    """The question's terms that its best passage uses too."""
    is_sure: bool


@dataclass(frozen=True)
class Answer:
    key: Key
    text: str
    source: str
    """The id of the passage that it came from."""
    is_quote: bool
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    day: datetime.date = field(default_factory=datetime.date.today)


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:32]


def is_plain(question: str) -> bool:
    return _PLAIN_QUESTION.fullmatch(question) is not None


def key_for(gist: Gist, question: str, evidence: Evidence, circumstances: str) -> Key | None:
    """None where the right answer may depend on what the call has been about."""
    if evidence.status != "found" or evidence.used_history:
        return None
    best = evidence.passages[0]
    setting = digest([evidence.generation, best.id, sorted(evidence.names), circumstances])
    return Key(gist, setting, terms(question) & terms(best.titled_text), is_sure=not evidence.topics)


def may_be_stored(text: str, question: str, passages: Iterable[Passage]) -> bool:
    """Not if the answer repeats a word that came from the caller alone."""
    documented = terms("\n".join(passage.titled_text for passage in passages))
    return terms(text) & terms(question) <= documented


def serves(answer: Answer, key: Key) -> bool:
    stored = answer.key
    if stored.setting != key.setting:
        return False
    if stored.gist.wording == key.gist.wording:
        return True
    # A fresh quote costs no more than a stored one.
    if answer.is_quote or is_yes_or_no(answer.text) or not (stored.is_sure and key.is_sure):
        return False
    # Each question using a term of the passage that the other lacks marks a contrast: buy, sell.
    contrasts = key.terms - stored.terms and stored.terms - key.terms
    return not contrasts and stored.gist.likeness(key.gist) >= ALIKE
