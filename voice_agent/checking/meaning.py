"""Whether the evidence supports a claim's meaning.

Demanding entailment would stop too many faithful sentences, so the model's doubt counts against a claim only
with a second sign: a contradiction, or words and names that the evidence lacks.
"""

import re
from dataclasses import dataclass, replace

from retrieval.types import Passage
from voice_agent.checking.entailment import EntailmentModel
from voice_agent.checking.evidence import Statement, Statements, Stems, stems
from voice_agent.checking.verdict import Verdict
from voice_agent.english.lexicon import ARTICLES, words_of
from voice_agent.english.polarity import is_negated, is_restrictive, opposed
from voice_agent.english.speech_acts import promises

# Chances from the model, and shares of a claim's words. Set on the tuning half of benchmarks.meaning_check.
_LIKELY = 0.5
_PROBABLE = 0.75
_SURE = 0.9
_UNLIKELY = 0.1
_SOME_WORDS_HELD = 0.25
_FEW_WORDS_HELD = 0.6
_MOST_WORDS_HELD = 0.7
_LONG_CLAIM_WORDS = 7

_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]+|\b[A-Z]{2,}\b")
CONTRADICTED = "the evidence says otherwise"
UNSUPPORTED = "the evidence does not say this"


@dataclass(frozen=True)
class _Reading:
    """What the model makes of a claim, given one premise."""

    premise: str
    passage: Passage | None
    entailed: float
    contradicted: float


def _wording(text: str) -> str:
    return " ".join(word for word in words_of(text) if word not in ARTICLES)


def _quotes(claim: str, statement: Statement) -> bool:
    """Whether `claim` is `statement` word for word from the start of a clause, with no "not" left behind."""
    said = _wording(claim) + " "
    for start in re.finditer(r"^|[,;:] |\bthat ", statement.text):
        if (_wording(statement.text[start.end() :]) + " ").startswith(said):
            return not is_negated(statement.text[: start.end()])
    return False


def _share(words: Stems, held: Stems) -> float:
    return len(words & held) / len(words) if words else 1.0


def _restrictions(words: Stems, ranked: list[Statement]) -> list[Statement]:
    """The nearest statement, if any, of the nearest passage that might forbid what a claim allows."""
    return [
        each
        for each in ranked
        if each.passage is ranked[0].passage
        and is_restrictive(each.text)
        and _share(words, each.words) >= _SOME_WORDS_HELD
    ][:1]


class Meaning:
    def __init__(self, model: EntailmentModel, statements: Statements, question: Stems, known: Stems) -> None:
        """`known` is every word of the evidence and of the caller's."""
        self._model, self._statements = model, statements
        self._question, self._known = question, known

    def judge(self, claim: str, *, is_sum: bool = False) -> Verdict:
        """The model cannot do sums, so for a sentence with one that was recomputed only the rules apply."""
        words = stems(claim)
        ranked = self._statements.ranked(words, self._question)
        if not ranked:
            return Verdict("claim") if is_sum else Verdict("claim", UNSUPPORTED, score=0.0)
        nearest = ranked[0]
        found = Verdict("claim", evidence=nearest.text, passage=nearest.passage)
        if quoted := next((each for each in ranked[:5] if _quotes(claim, each)), None):
            return replace(found, evidence=quoted.text, passage=quoted.passage)
        if pair := self._reversal(claim, words, nearest):
            return replace(found, objection=f'the evidence says "{pair[1]}", not "{pair[0]}"', score=0.0)
        introduces = claim.endswith(":") and _share(words, self._known) >= _LIKELY
        if is_sum or introduces:
            return found
        readings = self._readings(claim, words, ranked)
        best = max(readings, key=lambda each: each.entailed)
        objection = self._objection(claim, words, best.entailed, max(each.contradicted for each in readings))
        return Verdict("claim", objection, evidence=best.premise, score=best.entailed, passage=best.passage)

    def _read(self, claim: str, statements: list[Statement]) -> _Reading:
        premise = self._statements.premise(statements)
        inference = self._model.infer(premise, claim)
        return _Reading(premise, statements[0].passage, inference.entailed, inference.contradicted)

    def _readings(self, claim: str, words: Stems, ranked: list[Statement]) -> list[_Reading]:
        """One short premise, which settles most faithful claims. The others get two more chances."""
        nearest = ranked[0]
        covering = [*self._statements.covering(words, ranked), *_restrictions(words, ranked)]
        narrow = self._read(claim, covering)
        if narrow.entailed >= _LIKELY:
            return [narrow]
        near = [each for each in ranked if each.passage is nearest.passage or len(words) >= _LONG_CLAIM_WORDS]
        wider = [*covering, *self._statements.around(nearest), *near[1:3]]
        wide = narrow if set(wider) == set(covering) else self._read(claim, wider)
        others = [each for each in ranked if each.passage is not nearest.passage and not each.is_callers]
        if others and wide.entailed < _LIKELY and narrow.contradicted < _SURE:
            elsewhere = self._read(claim, others[:1])
            if (
                elsewhere.entailed >= _SURE
                and _share(words, others[0].words | others[0].context) >= _MOST_WORDS_HELD
            ):
                return [elsewhere]
        return [narrow, wide]

    def _reversal(self, claim: str, words: Stems, nearest: Statement) -> tuple[str, str] | None:
        is_close = _share(words, nearest.words | nearest.context) >= _LIKELY
        return (
            opposed(claim, nearest.text)
            if is_close and is_negated(claim) == is_negated(nearest.text)
            else None
        )

    def _objection(self, claim: str, words: Stems, entailed: float, contradicted: float) -> str:
        held = _share(words, self._statements.words)
        # A long sentence may sum up more of the evidence than the model was shown.
        is_summary = len(words) >= _LONG_CLAIM_WORDS and held >= _SURE
        if contradicted >= (_SURE if is_summary else _LIKELY) and entailed < _PROBABLE:
            return CONTRADICTED
        if entailed >= _LIKELY:
            return ""
        has_new_name = bool(stems(" ".join(_NAME.findall(claim))) - self._known)
        is_doubted = entailed < _UNLIKELY and not is_summary
        return UNSUPPORTED if is_doubted or held < _FEW_WORDS_HELD or has_new_name or promises(claim) else ""

    def judge_answer(self, affirmation: str, *, agrees: bool) -> Verdict:
        """A yes or a no, where `affirmation` is what a yes would state."""
        words = stems(affirmation)
        ranked = self._statements.ranked(words, self._question)
        if not ranked:
            return Verdict("claim", score=0.0, provisional=True)
        reading = self._read(
            affirmation, [*self._statements.covering(words, ranked), *_restrictions(words, ranked)]
        )
        backed, opposed_by = reading.entailed, reading.contradicted
        if not agrees:
            backed, opposed_by = opposed_by, backed
        is_wrong = opposed_by >= _SURE and _share(words, stems(reading.premise)) >= _MOST_WORDS_HELD
        return Verdict(
            "claim",
            CONTRADICTED if is_wrong else "",
            evidence=reading.premise,
            score=backed,
            passage=ranked[0].passage,
            provisional=backed < _LIKELY and not is_wrong,
        )

    def denies(self, affirmation: str) -> bool:
        """Whether the statement nearest to `affirmation` holds a negation: a cheap sign that a yes is wrong."""
        ranked = self._statements.ranked(stems(affirmation), self._question)
        return bool(ranked) and is_negated(ranked[0].text)
