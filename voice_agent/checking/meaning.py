"""Whether the evidence supports a claim's meaning.

Demanding entailment would stop too many faithful sentences. A claim that a model only doubts is stopped on a
second sign: a contradiction, a promise, or words that the evidence lacks.
"""

import re
from dataclasses import dataclass, replace

from retrieval.types import Passage
from voice_agent.checking.entailment import EntailmentModel, Models
from voice_agent.checking.evidence import LONG_CLAIM_WORDS, Statement, Statements, Stems, stems
from voice_agent.checking.verdict import Verdict
from voice_agent.english.figures import read_figures
from voice_agent.english.lexicon import ARTICLES, words_of
from voice_agent.english.polarity import condition_in, is_hedged, is_negated, is_restrictive, opposed
from voice_agent.english.sentence_parts import as_sentence, unframed
from voice_agent.english.speech_acts import promises

# The model's chances, and shares of a claim's words. Set on the tuning half of benchmarks.meaning_check.
UNLIKELY, LIKELY, _PROBABLE, _CLEAR, _SURE = 0.1, 0.5, 0.6, 0.8, 0.9
_SOME_WORDS, _HALF_THE_WORDS, _MOST_WORDS, _NEARLY_ALL_WORDS = 0.3, 0.5, 0.6, 0.9
_MOST_CLAUSES = 4
_DISTINCTIVE_WORDS, _CLOSELY = 5, 0.7

_CONTRADICTED = "the evidence says otherwise"
_UNSUPPORTED = "the evidence does not say this"
_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]+\b|\b[A-Z]{2,}\b")
_ABOUT_THE_PROMPT = r"(?i)^the (?:caller|user)\b|\b(?:the|your|this) (?:query|passage)\b"
_IDLE_WORDS = ARTICLES | {"will", "also", "just", "your", "our", "simply", "please", "actually"}


@dataclass(frozen=True)
class _Reading:
    """What the model makes of a claim, given one premise."""

    premise: str
    passage: Passage | None
    entailed: float
    contradicted: float


def _wording(text: str) -> str:
    return " ".join(word for word in words_of(text) if word not in _IDLE_WORDS) + " "


def _quotes(claim: str, statement: Statement) -> bool:
    """Whether `claim` is `statement` word for word from the start of a clause, with no "not" left behind."""
    said = _wording(claim)
    for start in re.finditer(r"^|[,;:] (?:and |but )?|\bthat ", statement.text):
        if _wording(statement.text[start.end() :]).startswith(said):
            return not is_negated(statement.text[: start.end()])
    return False


def _share(words: Stems, held: Stems) -> float:
    return len(words & held) / len(words) if words else 1.0


def _by_wording(claim: str, nearest: Statement) -> Verdict:
    """Objects if the claim follows `nearest` but puts an opposite for one of its words."""
    found = Verdict("claim", evidence=nearest.text, passage=nearest.passage)
    is_close = _share(stems(claim), nearest.words | nearest.context) >= _HALF_THE_WORDS
    if is_close and is_negated(claim) == is_negated(nearest.text) and (pair := opposed(claim, nearest.text)):
        return replace(found, objection=f'the evidence says "{pair[1]}", not "{pair[0]}"', score=0.0)
    return found


class Meaning:
    def __init__(self, models: Models, statements: Statements, question: Stems, heard: Stems) -> None:
        """`heard` is every word that the caller has said."""
        self._models, self._statements, self._question = models, statements, question
        self._heard, self._known = heard, statements.words | heard

    def judge(self, claim: str) -> Verdict:
        """From the cheapest test to the dearest: a quotation, a close rewording, each model in turn."""
        if self._describes_the_prompt(claim):
            return Verdict("claim", "it speaks of the prompt, and not to the caller", score=0.0)
        bare = unframed(claim)
        if conditional := self._condition_dropped(bare):
            objection = "the evidence says this only on a condition"
            return Verdict("claim", objection, (), conditional.text, 0.0, conditional.passage)
        return self._as_quotation(claim) or self._as_rewording(bare) or self._weighed(bare)

    def _describes_the_prompt(self, claim: str) -> bool:
        """A small model may describe what it was sent, or read out a path of headings, and not answer."""
        if " > " in claim and not any(">" in each.text for each in self._statements.all):
            return not read_figures(claim)
        narration = re.search(_ABOUT_THE_PROMPT, claim)
        return narration is not None and not stems(narration[0]) <= self._known

    def _condition_dropped(self, claim: str) -> Statement | None:
        """The claim's only source, if that has an "if" which neither the claim nor the caller has touched."""
        words = stems(claim)
        sources = [each for each in self._statements.all if words <= each.words | each.context]
        sources = [each for each in sources if _share(words, each.words) >= _MOST_WORDS]
        if len(words) < 2 or len(sources) != 1 or is_hedged(claim):
            return None
        if not (parts := condition_in(sources[0].text)) or is_negated(claim) != is_negated(parts[0]):
            return None
        condition = stems(parts[1]) - stems(parts[0])
        return sources[0] if condition and condition.isdisjoint(words | self._heard) else None

    def _as_quotation(self, claim: str) -> Verdict | None:
        words = stems(claim)
        ranked = self._statements.ranked(words, self._question)
        quoted = next((each for each in ranked if words <= each.words and _quotes(claim, each)), None)
        return Verdict("claim", evidence=quoted.text, passage=quoted.passage) if quoted else None

    def _as_rewording(self, claim: str) -> Verdict | None:
        """A claim that follows one statement closely needs no longer premise than that."""
        words = stems(claim)
        ranked = self._statements.ranked(words, self._question)
        # A short claim may be true of several things, and only the question says which statement it follows.
        source = max(ranked, key=lambda each: len(words & each.words), default=None)
        if not source or len(words & source.words) < max(_DISTINCTIVE_WORDS, _CLOSELY * len(words)):
            return None
        if is_negated(claim) != is_negated(source.text) or _by_wording(claim, source).objection:
            return None
        reading = self._read(self._models.quick, claim, [source])
        verdict = Verdict("claim", evidence=reading.premise, score=reading.entailed, passage=reading.passage)
        return verdict if reading.entailed >= _SURE else None

    def _weighed(self, claim: str) -> Verdict:
        words = stems(claim)
        verdict = self._judge_whole(self._models.quick, claim)
        # A sentence that joins facts from several places may pass one clause at a time.
        clauses = re.split(r"(?=, (?:and |but |while )?(?:\S+ ){2}\S)|(?=; )", claim)
        if verdict.objection == _UNSUPPORTED and 1 < len(clauses) <= _MOST_CLAUSES:
            verdicts = (
                self._as_quotation(each) or self._judge_whole(self._models.quick, each)
                for each in map(as_sentence, clauses)
            )
            if all(not each.objection and each.score >= LIKELY for each in verdicts):
                return replace(verdict, objection="", score=LIKELY)
        is_long = len(words) >= LONG_CLAIM_WORDS
        is_plausible = (is_long or verdict.score >= _PROBABLE) and _share(words, self._known) >= _MOST_WORDS
        is_settled = is_plausible or verdict.score >= _SURE
        if is_settled and not verdict.objection:
            return verdict
        second = self._judge_whole(self._models.careful, claim)
        # It takes more than a doubt to overrule a contradiction.
        stands = verdict.objection == _CONTRADICTED and not is_long and second.score < _CLEAR
        return verdict if stands and not second.objection else second

    def judge_sum(self, claim: str) -> Verdict:
        """A claim whose sum was recomputed. The models cannot do sums, so they read its other clauses."""
        for addition in re.split(r", (?:and|but|plus) |; ", claim):
            if not read_figures(addition) and (verdict := self.judge(as_sentence(addition))).objection:
                return verdict
        ranked = self._statements.ranked(stems(claim), self._question)
        return _by_wording(claim, ranked[0]) if ranked else Verdict("claim")

    def _judge_whole(self, model: EntailmentModel, claim: str) -> Verdict:
        words = stems(claim)
        ranked = self._statements.ranked(words, self._question)
        if not ranked:
            return Verdict("claim", _UNSUPPORTED, score=0.0)
        verdict = _by_wording(claim, ranked[0])
        introduces_list = claim.endswith(":") and _share(words, self._known) >= _HALF_THE_WORDS
        if verdict.objection or (introduces_list and not promises(claim)):
            return verdict
        readings = self._readings(model, claim, words, ranked)
        best = max(readings, key=lambda each: each.entailed)
        objection = self._objection(claim, words, best.entailed, max(each.contradicted for each in readings))
        return Verdict("claim", objection, evidence=best.premise, score=best.entailed, passage=best.passage)

    def _read(self, model: EntailmentModel, claim: str, statements: list[Statement]) -> _Reading:
        premise = self._statements.premise(statements, stems(claim))
        inference = model.infer(premise, claim)
        return _Reading(premise, statements[0].passage, inference.entailed, inference.contradicted)

    def _nearest(self, words: Stems, ranked: list[Statement]) -> list[Statement]:
        """The statements that hold the claim's words, and one that might forbid what it allows."""
        restrictions = [
            each
            for each in ranked
            if is_restrictive(each.text)
            and _share(words, each.words)
            >= (_SOME_WORDS if each.passage is ranked[0].passage else _NEARLY_ALL_WORDS)
        ]
        return [*self._statements.covering(words, ranked), *restrictions[:1]]

    def _readings(
        self, model: EntailmentModel, claim: str, words: Stems, ranked: list[Statement]
    ) -> list[_Reading]:
        """One short premise settles most faithful claims. Others get a wider one, then another passage."""
        nearest = self._nearest(words, ranked)
        narrow = self._read(model, claim, nearest)
        if narrow.entailed >= LIKELY:
            return [narrow]
        near = [each for each in ranked if each.passage is narrow.passage or len(words) >= LONG_CLAIM_WORDS]
        wider = [*nearest, *self._statements.around(ranked[0]), *near[1:3]]
        wide = narrow if set(wider) == set(nearest) else self._read(model, claim, wider)
        is_refuted = narrow.contradicted >= _SURE and words <= ranked[0].words
        if wide.entailed < _PROBABLE and not is_refuted and (elsewhere := self._elsewhere(words, ranked)):
            other = self._read(model, claim, self._nearest(words, elsewhere))
            if other.entailed >= _SURE:
                return [other]
        return [narrow, wide]

    def _elsewhere(self, words: Stems, ranked: list[Statement]) -> list[Statement]:
        """Statements of other passages that fit the question as well as the nearest, or the claim better."""
        nearest_share = _share(words, ranked[0].words | ranked[0].context)
        least = self._statements.topicality(ranked[0], self._question)
        return [
            each
            for each in ranked
            if each.passage is not ranked[0].passage
            and not each.is_callers
            and (
                self._statements.topicality(each, self._question) >= least
                or _share(words, each.words) > nearest_share
            )
        ]

    def _objection(self, claim: str, words: Stems, entailed: float, contradicted: float) -> str:
        held = _share(words, self._statements.words)
        # A long sentence may sum up more of the evidence than the model was shown.
        is_summary = len(words) >= LONG_CLAIM_WORDS and held >= _NEARLY_ALL_WORDS
        if entailed < _PROBABLE and contradicted >= (_SURE if is_summary else _PROBABLE):
            return _CONTRADICTED
        if entailed < _PROBABLE and stems(" ".join(_NAME.findall(claim))) - self._known:
            return _UNSUPPORTED
        if entailed >= LIKELY:
            return ""
        is_doubted = entailed < UNLIKELY and not is_summary
        is_promise = promises(claim) and not is_negated(claim)
        return _UNSUPPORTED if is_doubted or is_promise or held < _MOST_WORDS else ""

    def judge_answer(self, affirmation: str, *, agrees: bool) -> Verdict:
        """A yes or a no, where `affirmation` is what a yes would state."""
        words = stems(affirmation)
        ranked = self._statements.ranked(words, self._question)
        if not ranked:
            return Verdict("claim", score=0.0, provisional=True)
        reading = self._read(self._models.careful, affirmation, self._nearest(words, ranked))
        backed, refuted = reading.entailed, reading.contradicted
        if not agrees:
            backed, refuted = refuted, backed
        found = Verdict("claim", evidence=reading.premise, score=backed, passage=reading.passage)
        if refuted >= _SURE and _share(words, stems(reading.premise)) >= _NEARLY_ALL_WORDS:
            return replace(found, objection=_CONTRADICTED)
        return replace(found, provisional=backed < LIKELY)

    def may_deny(self, affirmation: str) -> bool:
        """Whether the statement nearest to `affirmation` has a negation: a cheap sign that a yes is wrong."""
        ranked = self._statements.ranked(stems(affirmation), self._question)
        return bool(ranked) and is_negated(ranked[0].text)
