"""Finds the pinned answer, of the playbook or the desk, whose question the caller has asked in other words.

Embeddings find the candidates, but they put "Do you take Medicaid?" nearer to "Do you take Medicare?" than
most rewordings of it. So an entailment model then judges whether each question follows from the other.
"""

import logging
import math
import threading
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Protocol

import numpy as np

from retrieval.errors import RetrievalError
from retrieval.models.transformer import Vector, on_all_cores
from retrieval.words import terms
from voice_agent.checking.entailment import EntailmentModel
from voice_agent.english.asking import answer_kinds, bare, topic_words
from voice_agent.english.lexicon import QUESTION_WORDS
from voice_agent.english.numerals import in_digits
from voice_agent.turn.classifier import Classifier

logger = logging.getLogger(__name__)


class Pinned(Protocol):
    @property
    def questions(self) -> tuple[str, ...]: ...
    @property
    def say(self) -> str: ...


@dataclass(frozen=True)
class Likeness:
    """How the caller's words compare with one pinned answer, or the weight of each comparison."""

    to_questions: float
    to_answer: float
    least_known_word: float
    """How near the pin comes to that word of the caller's which it covers least."""
    least_asked_word: float
    """The same, for the pin's words among the caller's."""
    wants_another_kind: float
    """1 if the caller asks why, say, and the pin does not."""
    entails: float
    is_entailed: float
    contradicts: float
    is_contradicted: float
    """These four are logarithms of chances."""
    constant: float = 1.0


# `python -m benchmarks.pins --fit` prints these.
WEIGHTS = Likeness(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
_CANDIDATE = 0.4
"""The least similarity at which a question is worth the entailment model's time."""
_MOST_CANDIDATES = 3
_MODEL_WAIT_SECONDS = 8


@dataclass(frozen=True)
class _Index:
    pins: tuple[Pinned, ...]
    entries: list[tuple[Pinned, str]]
    vectors: Vector
    """Of each entry's question."""


class PinMatcher:
    """Safe to share among threads. The entailment model is loaded only once there is a pin."""

    def __init__(self, classifier: Classifier, entailment_model: str) -> None:
        self._classifier, self._model_name = classifier, entailment_model
        self._index = _Index((), [], classifier.vectors([]))
        self._model: EntailmentModel | None = None
        self._first_need = threading.Lock()
        self._no_more_waiting = threading.Event()

    def prepare(self, pins: tuple[Pinned, ...]) -> _Index:
        index = self._index
        if index.pins != pins:
            entries = [(pin, question) for pin in pins for question in pin.questions]
            vectors = self._classifier.vectors([in_digits(question) for _, question in entries])
            index = self._index = _Index(pins, entries, vectors)
        if pins and self._first_need.acquire(blocking=False):
            threading.Thread(target=self._load_model, name="pin-model", daemon=True).start()
        return index

    def match(self, words: str, pins: tuple[Pinned, ...], reworded: bool = True) -> Pinned | None:
        """Of equal pins, the first. Without `reworded`, the words must be nearly those of the pin."""
        candidates = self.candidates(words, pins)
        for is_same in (lambda question: bare(question) == bare(words), lambda each: _alike(each, words)):
            if same := next((pin for pin, question in candidates if is_same(question)), None):
                return same
        if not (candidates and reworded and self.has_model()):
            return None
        odds = [_log_odds(self.likeness(words, pin, question)) for pin, question in candidates]
        return candidates[odds.index(max(odds))][0] if max(odds) > 0 else None

    def candidates(self, words: str, pins: tuple[Pinned, ...]) -> list[tuple[Pinned, str]]:
        """The nearest pinned questions, nearest first."""
        index = self.prepare(pins)
        if not index.entries:
            return []
        similarities = index.vectors @ self._classifier.vector(in_digits(words))
        nearest = np.argsort(-similarities, kind="stable")[:_MOST_CANDIDATES]
        return [index.entries[place] for place in nearest if similarities[place] >= _CANDIDATE]

    def has_model(self) -> bool:
        """Only one turn waits for it, since a first download takes minutes."""
        self._no_more_waiting.wait(_MODEL_WAIT_SECONDS)
        self._no_more_waiting.set()
        return self._model is not None

    def likeness(self, words: str, pin: Pinned, question: str) -> Likeness:
        model = self._model
        assert model
        forward, back = on_all_cores(lambda pair: model.infer(*pair), [(words, question), (question, words)])
        asked, questions = in_digits(words), [in_digits(each) for each in pin.questions]
        vector = self._classifier.vector(asked)
        pinned_kinds = set().union(*map(answer_kinds, questions))
        return Likeness(
            to_questions=float(np.mean(self._classifier.vectors(questions) @ vector)),
            to_answer=float(self._classifier.vector(pin.say) @ vector),
            least_known_word=self._least_covered(asked, [*questions, pin.say]),
            least_asked_word=self._least_covered(in_digits(question), [asked]),
            wants_another_kind=float(bool(answer_kinds(asked) - pinned_kinds)),
            entails=_log(forward.entailed),
            is_entailed=_log(back.entailed),
            contradicts=_log(forward.contradicted),
            is_contradicted=_log(back.contradicted),
        )

    def _least_covered(self, text: str, others: Sequence[str]) -> float:
        joined = " ".join(others)
        held = terms(bare(joined))
        missing = [word for word in topic_words(text) if not terms(word) & held]
        if not missing:
            return 1.0
        covering = self._classifier.vectors([*topic_words(joined), *others])
        return float((self._classifier.vectors(missing) @ covering.T).max(axis=1).min())

    def _load_model(self) -> None:
        try:
            self._model = EntailmentModel(self._model_name)
        except RetrievalError as error:
            logger.error("Pinned answers will match only their own words. %s", error)
        finally:
            self._no_more_waiting.set()


def _alike(question: str, words: str) -> bool:
    """The same words of substance, in the same order, in the same kind of question."""

    def outline(text: str) -> tuple[object, ...]:
        said = bare(in_digits(text)).split()
        telling = [word for word in said if word in QUESTION_WORDS or word in ("not", "my", "to", "from")]
        return [terms(word) or word for word in topic_words(in_digits(text))], telling, answer_kinds(text)

    return bool(topic_words(question)) and outline(question) == outline(words)


def _log(chance: float) -> float:
    return math.log(max(chance, 1e-4))


def _log_odds(likeness: Likeness) -> float:
    return math.sumprod(astuple(WEIGHTS), astuple(likeness))
