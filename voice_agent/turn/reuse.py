"""Answers that one caller's question earned and another caller may be given."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass

from cachetools import TTLCache

from retrieval.types import Evidence
from voice_agent.english.utterance import content_key

_MOST_BYTES = 64 * 2**20
_LEAST_BYTES = 2**16
"""What any answer counts for, which keeps the store to a thousand of them."""
_LONGEST_KEPT = 24 * 3600
"""Seconds. An answer may depend on the date, as between two versions of a policy."""

AnswerKey = tuple[Hashable, ...]


@dataclass(frozen=True)
class Answer:
    text: str
    audio: bytes
    """Empty if it was only ever written."""
    voice: str


def answer_key(question: str, evidence: Evidence, circumstances: Hashable) -> AnswerKey:
    """Equal only for the same content words, index generation, best passage, filter and persona."""
    return (content_key(question), evidence.generation, evidence.passages[0].id, circumstances)


class AnswerStore:
    """In memory, bounded, and shared by the calls of one process, which all have the same models."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answers: TTLCache[AnswerKey, Answer] = TTLCache(
            _MOST_BYTES, _LONGEST_KEPT, getsizeof=lambda answer: max(len(answer.audio), _LEAST_BYTES)
        )

    def get(self, key: AnswerKey) -> Answer | None:
        with self._lock:
            return self._answers.get(key)

    def may_hold(self, question: str) -> bool:
        words = content_key(question)
        with self._lock:
            return any(key[0] == words for key in self._answers)

    def keep(self, key: AnswerKey, answer: Answer) -> None:
        with self._lock:
            self._answers[key] = answer
