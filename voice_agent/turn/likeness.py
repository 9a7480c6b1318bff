"""How a caller's words compare with one pinned answer, and the odds that they ask its question.

Embeddings put "Do you take Medicaid?" nearer to "Do you take Medicare?" than most rewordings of it. So the
wording settles only the plain cases, and an entailment model judges the rest.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Protocol, Self

from retrieval.models.transformer import on_all_cores
from retrieval.words import terms
from voice_agent.checking.entailment import EntailmentModel
from voice_agent.english.asking import answer_kinds, bare, said_to_be_about, topic_words
from voice_agent.english.numerals import in_digits
from voice_agent.turn.classifier import Classifier


class Pinned(Protocol):
    @property
    def questions(self) -> tuple[str, ...]: ...
    @property
    def say(self) -> str: ...


@dataclass(frozen=True)
class Wording:
    """What costs little to compare, or the weight of each comparison."""

    to_nearest_question: float
    to_questions: float
    to_answer: float
    least_known_word: float
    """How near the pin comes to that word of the caller's which it covers least."""
    least_asked_word: float
    """The same, for the pin's words among the caller's."""
    wants_another_kind: float
    """1 if the caller asks where, say, and the pin does not."""
    wants_much_else: float
    """1 if that is a price, a cause or a definition."""
    same_start_new_word: float
    same_frame_lost_word: float
    """A sentence that stays while its topic changes is another question: "reset my PIN", "my password"."""
    constant: float = 1.0

    @classmethod
    def of(cls, words: str, questions: Sequence[str], say: str, classifier: Classifier) -> Self:
        asked, questions = in_digits(words), [in_digits(each) for each in questions]
        vector, said = classifier.vector(asked), bare(asked).split()
        similarities = classifier.vectors(questions) @ vector
        other_kinds = answer_kinds(asked).difference(*map(answer_kinds, questions))
        has_new_word = bool(_topic_terms(asked).difference(*map(_topic_terms, questions)))
        frames = (
            SequenceMatcher(None, said, bare(each).split()).ratio()
            for each in questions
            if _topic_terms(each) - _topic_terms(asked)
        )
        return cls(
            to_nearest_question=float(similarities.max()),
            to_questions=float(similarities.mean()),
            to_answer=float(classifier.vector(say) @ vector),
            least_known_word=_least_covered(asked, [*questions, say], classifier),
            least_asked_word=max(_least_covered(each, [asked], classifier) for each in questions),
            wants_another_kind=float(bool(other_kinds)),
            wants_much_else=float(bool(other_kinds & {"amount", "price", "cause", "meaning"})),
            same_start_new_word=has_new_word * max(_same_start(said, each) for each in questions),
            same_frame_lost_word=max(frames, default=0.0),
        )


@dataclass(frozen=True)
class Entailment:
    """Logarithms of the entailment model's chances, for the question that fares best, or their weights."""

    entails: float
    is_entailed: float
    contradicts: float
    is_contradicted: float
    has_its_topic: float
    is_on_its_topic: float

    @classmethod
    def of(cls, words: str, questions: Sequence[str], model: EntailmentModel) -> Self:
        nearest = questions[0]
        pairs = [
            *((words, each) for each in questions),
            *((each, words) for each in questions),
            (words, said_to_be_about(nearest)),
            (nearest, said_to_be_about(words)),
        ]
        *inferences, has_topic, is_on_topic = on_all_cores(lambda pair: model.infer(*pair), pairs)
        forward, back = inferences[: len(questions)], inferences[len(questions) :]
        chances = (
            max(each.entailed for each in forward),
            max(each.entailed for each in back),
            min(each.contradicted for each in forward),
            min(each.contradicted for each in back),
            has_topic.entailed,
            is_on_topic.entailed,
        )
        return cls(*(math.log(max(chance, 1e-4)) for chance in chances))


# `python -m benchmarks.pins --fit` prints these.
WORDING_ALONE = Wording(
    to_nearest_question=6.52,
    to_questions=0.68,
    to_answer=4.24,
    least_known_word=1.51,
    least_asked_word=0.34,
    wants_another_kind=-2.22,
    wants_much_else=-5.07,
    same_start_new_word=-0.48,
    same_frame_lost_word=-1.53,
    constant=-5.51,
)
WORDING = Wording(
    to_nearest_question=0.69,
    to_questions=5.0,
    to_answer=5.23,
    least_known_word=1.96,
    least_asked_word=1.44,
    wants_another_kind=-1.34,
    wants_much_else=-6.35,
    same_start_new_word=-0.39,
    same_frame_lost_word=-1.55,
    constant=-11.72,
)
ENTAILMENT = Entailment(
    entails=0.41,
    is_entailed=0.37,
    contradicts=-0.66,
    is_contradicted=-0.87,
    has_its_topic=-0.4,
    is_on_its_topic=-0.13,
)


def log_odds(wording: Wording, entailment: Entailment | None = None) -> float:
    if not entailment:
        return math.sumprod(astuple(WORDING_ALONE), astuple(wording))
    return math.sumprod(astuple(WORDING) + astuple(ENTAILMENT), astuple(wording) + astuple(entailment))


def names_another_figure(words: str, pin: Pinned) -> bool:
    """As a question about the 20-year rate does, beside a pin on the 30-year one."""
    asked, *pinned = (set(re.findall(r"\d+", in_digits(each))) for each in (words, *pin.questions))
    return bool(asked) and any(pinned) and all(asked.isdisjoint(each) for each in pinned)


def _topic_terms(text: str) -> frozenset[int]:
    return terms(" ".join(topic_words(text)))


def _same_start(said: list[str], question: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, said, bare(question).split(), strict=False)))


def _least_covered(text: str, others: Sequence[str], classifier: Classifier) -> float:
    joined = " ".join(others)
    held = terms(bare(joined))
    missing = [word for word in topic_words(text) if not terms(word) & held]
    if not missing:
        return 1.0
    covering = classifier.vectors([*topic_words(joined), *others])
    return float((classifier.vectors(missing) @ covering.T).max(axis=1).min())
