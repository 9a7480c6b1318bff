"""The figures of one sentence: each is stated, in its right place, or the result of a sum."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice, pairwise

from voice_agent.checking.evidence import Statements, stems
from voice_agent.checking.figures import Support
from voice_agent.checking.placement import Placement, slots_in
from voice_agent.checking.recomputing import Amount, amounts_of, is_result, is_rounding_of
from voice_agent.checking.sums import read_calculation
from voice_agent.checking.verdict import Verdict
from voice_agent.english.figures import Figure, read_figures, tidied
from voice_agent.english.numerals import read_numerals
from voice_agent.english.polarity import comparison_in
from voice_agent.english.sentence_parts import EMERGENCY_NUMBER, Part

_UNSTATED = "the evidence does not state this figure"
# A question may name "the 15-year loan" or "your 10-digit number" freely, but no price or number to call.
_NEVER_FREE = frozenset({"dollar", "euro", "pound", "cent", "percent", "phone", "address"})
_CONSTANTS = frozenset(map(Decimal, (0, 1, 2, 7, 12, 26, 52, 100, 365)))
_ADDS_UP = (
    r"(?i)\b(?:total\w*|together|combined|sum|adds? up|altogether|difference|in all|more than|less than)\b"
)
_NEAREST_STATEMENTS = 3


def _trusted(calculations: Sequence[str], sources: Sequence[str]) -> list[Decimal]:
    """The calculator's results, but for those that would launder a number which the model made up."""
    results: list[Decimal] = []
    numbers = (
        {numeral.value for text in sources for numeral in read_numerals(text)} if calculations else set()
    )
    forms = {
        form for n in numbers for form in (n, n / 100, n * 12, n / 12, 100 - n, 1 - n / 100, 1 + n / 100)
    }
    for operands, result in filter(None, map(read_calculation, calculations)):
        if all(n in forms or n in _CONSTANTS or any(abs(n - each) < 1 for each in results) for n in operands):
            results.append(result)
    return results


def _comparisons(
    sentence: str, figures: list[Figure], callers: list[Figure]
) -> Iterator[tuple[Figure, bool]]:
    """Each of the caller's figures that is compared, as in "640 is above 620", and whether that is so."""
    for one, other in pairwise(figures):
        bound = comparison_in(tidied(sentence)[one.start + len(one.text.split()[0]) : other.start])
        match amounts_of([one, other]):
            case [first, second] if bound and one in callers and first.unit == second.unit:
                yield one, (first.value > second.value) == (bound == "floor")


class Quantities:
    def __init__(
        self,
        sources: Sequence[str],
        statements: Statements,
        heard: Sequence[str],
        calculations: Sequence[str],
    ) -> None:
        """`heard` is the caller's lines, which end with the question."""
        self._statements, self._question = statements, heard[-1]
        self._support = Support([*sources, *heard])
        self._placement = Placement(statements, stems(self._question))
        self._callers = amounts_of(figure for line in heard for figure in read_figures(line))
        self._calculated = _trusted(calculations, [*sources, *heard])

    def judge(
        self, sentence: str, parts: list[Part], claim: str, spoken: Sequence[str]
    ) -> tuple[bool, Verdict | None]:
        """Whether the sentence holds a right sum or comparison, and any objection.

        `spoken` is the reply before it.
        """
        if any(part.act == "emergency" for part in parts):
            sentence = re.sub(EMERGENCY_NUMBER, "", sentence)
        figures = read_figures(sentence)
        doubted = self._support.unsupported(sentence)
        is_free = all(part.act in ("question", "admission", "courtesy") for part in parts)
        unstated = [
            each for each in figures if each.text in doubted and (each.unit in _NEVER_FREE or not is_free)
        ]
        results = self._results(sentence, figures, unstated, spoken)
        if wrong := tuple(dict.fromkeys(each.text for each in unstated if each not in results)):
            return False, Verdict("claim", _UNSTATED, wrong, score=0.0)
        callers = [each for each in figures if any(amount in self._callers for amount in amounts_of([each]))]
        fault = self._placement.fault(
            claim, {each.text for each in results}, {each.text for each in callers}, " ".join(spoken)
        )
        if fault:
            statement = fault.statement
            return False, Verdict(
                "claim", fault.objection, (fault.figure,), statement.text, 0.0, statement.passage
            )
        comparisons = list(_comparisons(sentence, figures, callers))
        if wrong := tuple(figure.text for figure, holds in comparisons if not holds):
            return False, Verdict("claim", "this comparison is the wrong way round", wrong, score=0.0)
        return bool(results or comparisons), None

    def _results(
        self, sentence: str, figures: list[Figure], unstated: list[Figure], spoken: Sequence[str]
    ) -> list[Figure]:
        """The figures that are right results of sums, even those that a passage happens to state."""
        earlier = amounts_of(figure for line in spoken for figure in read_figures(line))
        results: list[Figure] = []
        for figure in sorted(figures, key=lambda each: each not in unstated):
            own = amounts_of([figure])
            if figure not in unstated and (
                not self._callers or not own or own[0].unit != "money" or own[0] in self._callers
            ):
                continue
            beside = amounts_of(
                each for each in figures if each is not figure and (each not in unstated or each in results)
            )
            said = list(dict.fromkeys([*earlier, *beside]))
            if is_rounding_of(figure, sentence, self._calculated) or is_result(
                figure, sentence, *self._operands(sentence, said)
            ):
                results.append(figure)
        return results

    def _operands(self, sentence: str, said: list[Amount]) -> tuple[list[Amount], list[Amount]]:
        """The amounts that a sum must start from, and those that it may also use."""
        ranked = self._statements.ranked(stems(sentence), stems(self._question))
        nearest = islice(filter(None, (slots_in(each.text) for each in ranked)), _NEAREST_STATEMENTS)
        stated = amounts_of(slot.figure for slots in nearest for slot in slots)
        # A sentence that names its rate has said which one it used.
        if any(each.unit == "percent" for each in said):
            stated = [each for each in stated if each.unit != "percent"]
        if self._callers:
            return self._callers, [*said, *stated]
        if re.search(_ADDS_UP, f"{self._question} {sentence}"):
            return [*stated, *said], []
        return said, []
