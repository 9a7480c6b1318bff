"""Finds the pinned answer, of the playbook or the desk, whose question the caller has asked in any words."""

import logging
import math
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from retrieval.models.transformer import Vector
from retrieval.words import terms
from voice_agent.checking.entailment import EntailmentModel
from voice_agent.english.asking import answer_kinds, bare, topic_words
from voice_agent.english.lexicon import QUESTION_WORDS
from voice_agent.english.numerals import in_digits
from voice_agent.turn.classifier import Classifier, similarities
from voice_agent.turn.likeness import Entailment, Pinned, Wording, log_odds, names_another_figure

logger = logging.getLogger(__name__)

# Log odds, set with benchmarks.pins. A wrong pin costs more than one that has to be confirmed.
SURE, LIKELY = 3.0, -1.0
_WORTH_JUDGING = -0.5
"""Below this by its wording, a question is not shown to the entailment model."""

_LEAST_SIMILARITY = 0.35
_MOST_PINS, _MOST_QUESTIONS = 2, 2
_LONGEST_REWORDING = 40
_MODEL_WAIT_SECONDS = 8


@dataclass(frozen=True)
class Candidate:
    pin: Pinned
    questions: tuple[str, ...]
    """Those of the pin's that are nearest the caller's words, nearest first."""


@dataclass(frozen=True)
class Match:
    pin: Pinned
    question: str
    is_sure: bool
    """If not, the caller may be asked whether they meant the question."""


@dataclass(frozen=True)
class _Index:
    pins: tuple[Pinned, ...]
    entries: list[tuple[Pinned, str]]
    vectors: Vector
    """Of each entry's question."""


class PinMatcher:
    """Safe to share among threads. Every method but `load_model` blocks."""

    def __init__(self, classifier: Classifier, entailment_model: str) -> None:
        self._classifier, self._model_name = classifier, entailment_model
        self._index = _Index((), [], classifier.vectors([]))
        self._model: EntailmentModel | None = None
        self._first_need = threading.Lock()
        self._no_more_waiting = threading.Event()
        # A turn is begun several times while the caller finishes speaking.
        self.entailment = lru_cache(maxsize=256)(Entailment.of)

    def match(self, words: str, pins: tuple[Pinned, ...], *, reworded: bool = True) -> Match | None:
        """Of equal pins, the first. Without `reworded`, the words must be nearly those of the pin."""
        candidates = self.candidates(words, pins)
        for outline in (bare, _outline):
            for each in candidates:
                if any(outline(question) == outline(words) for question in each.questions):
                    return Match(each.pin, each.questions[0], is_sure=True)
        if not (reworded and candidates) or len(words.split()) > _LONGEST_REWORDING:
            return None
        odds = [self._log_odds(words, each) for each in candidates]
        best = candidates[odds.index(max(odds))]
        return Match(best.pin, best.questions[0], max(odds) >= SURE) if max(odds) >= LIKELY else None

    def candidates(self, words: str, pins: tuple[Pinned, ...]) -> list[Candidate]:
        """The nearest pins, nearest first."""
        index = self.index(pins)
        nearness = similarities(index.vectors, self._classifier.vector(in_digits(words)))
        questions: dict[Pinned, list[str]] = {}
        for place in np.argsort(-nearness, kind="stable"):
            pin, question = index.entries[place]
            if pin in questions or (nearness[place] >= _LEAST_SIMILARITY and len(questions) < _MOST_PINS):
                questions.setdefault(pin, []).append(question)
            elif not questions:
                break
        return [Candidate(pin, tuple(asked[:_MOST_QUESTIONS])) for pin, asked in questions.items()]

    def index(self, pins: tuple[Pinned, ...]) -> _Index:
        """The embeddings of unchanged questions are remembered, so an edit costs only its own."""
        index = self._index
        if index.pins != pins:
            entries = [(pin, question) for pin in pins for question in pin.questions]
            vectors = self._classifier.vectors([in_digits(question) for _, question in entries])
            index = self._index = _Index(pins, entries, vectors)
        return index

    def load_model(self) -> None:
        """In the background, and once."""
        if self._first_need.acquire(blocking=False):
            threading.Thread(target=self._load_model, name="pin-model", daemon=True).start()

    def model(self, patience: float | None = _MODEL_WAIT_SECONDS) -> EntailmentModel | None:
        """Only one turn waits for it, since a first download takes minutes."""
        self.load_model()
        self._no_more_waiting.wait(patience)
        self._no_more_waiting.set()
        return self._model

    def _log_odds(self, words: str, candidate: Candidate) -> float:
        if names_another_figure(words, candidate.pin):
            return -math.inf
        wording = Wording.of(words, candidate.questions, candidate.pin.say, self._classifier)
        if (by_wording := log_odds(wording)) < _WORTH_JUDGING:
            return -math.inf
        if model := self.model():
            return log_odds(wording, self.entailment(words, candidate.questions, model))
        return by_wording

    def _load_model(self) -> None:
        try:
            self._model = EntailmentModel(self._model_name)
        except Exception as error:  # The hub, the tokenizer and ONNX Runtime share no narrower class.
            logger.error("Pinned answers will match only close rewordings. %s", error)
        finally:
            self._no_more_waiting.set()


def _outline(text: str) -> object:
    """Equal for the same words of substance, in the same order, in the same kind of question."""
    text = in_digits(text)
    if not (topic := [terms(word) or word for word in topic_words(text)]):
        return bare(text)
    small_but_telling = QUESTION_WORDS | {"not", "no", "my", "to", "from", "without", "before", "after"}
    return topic, [word for word in bare(text).split() if word in small_but_telling], answer_kinds(text)
