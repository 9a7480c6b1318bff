"""Answers that one caller's question earned and another caller may be given."""

import re
import secrets
import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from cachetools import TTLCache

from retrieval.types import Evidence
from voice_agent.english.utterance import content_key, has_caller_detail

_MOST_ANSWERS = 1000
_LONGEST_KEPT = 24 * 3600
"""Seconds. An answer may depend on the date, as between two versions of a policy."""

Key = tuple[Hashable, ...]


@dataclass(frozen=True)
class Answer:
    key: Key
    text: str
    source: str
    """The id of the passage that it came from."""
    id: str = field(default_factory=lambda: secrets.token_hex(16))


def key_for(caller_said: Sequence[str], evidence: Evidence, circumstances: Hashable) -> Key | None:
    """None where the right answer may depend on this caller, or on what the call has been about."""
    question = caller_said[-1]
    if evidence.status != "found" or evidence.used_history or any(map(has_caller_detail, caller_said)):
        return None
    if not re.fullmatch(r"[A-Za-z0-9 .,?!'’$%()-]+", question):
        return None
    return (content_key(question), evidence.generation, evidence.passages[0].id, circumstances)


class AnswerStore:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answers: TTLCache[Key, Answer] = TTLCache(_MOST_ANSWERS, _LONGEST_KEPT)

    def get(self, key: Key) -> Answer | None:
        with self._lock:
            return self._answers.get(key)

    def may_hold(self, question: str) -> bool:
        words = content_key(question)
        with self._lock:
            return any(key[0] == words for key in self._answers)

    def keep(self, answer: Answer, call_id: str) -> None:
        with self._lock:
            self._answers[answer.key] = answer
