"""How often searches end in an answer, an offer or a decline, and whether rightly."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from benchmarks.question_sets import Case
from retrieval.types import Evidence

Results = Sequence[tuple[Case, Evidence]]


def _share(results: Results, holds: Callable[[Case, Evidence], object]) -> str:
    return f"{fmean(bool(holds(*each)) for each in results):.3f}" if results else ""


def _is_right(case: Case, evidence: Evidence) -> bool:
    return bool(evidence.answerable) and case.is_answered_by(evidence.passages[0])


def _is_wrong(case: Case, evidence: Evidence) -> bool:
    return bool(evidence.answerable) and not _is_right(case, evidence)


def _is_right_or_offered(case: Case, evidence: Evidence) -> bool:
    return _is_right(case, evidence) or any(case.is_answered_by(topic.passage) for topic in evidence.topics)


def _is_sent(case: Case, evidence: Evidence) -> bool:
    return any(map(case.is_answered_by, evidence.passages))


def _is_declined(_: Case, evidence: Evidence) -> bool:
    return evidence.status == "no_match"


def outcomes(covered: Results, uncovered: Results, unrelated: Results, in_a_call: Results) -> dict[str, str]:
    return {
        "Covered: answered from a labelled source": _share(covered, _is_right),
        "Covered: that, or offered one": _share(covered, _is_right_or_offered),
        "Covered: answered from another source": _share(covered, _is_wrong),
        "Covered: an offer": _share(covered, lambda _, evidence: evidence.topics),
        "Covered: declined": _share(covered, _is_declined),
        "Covered: a labelled source is among the passages": _share(covered, _is_sent),
        "Not covered: answered": _share(uncovered, _is_wrong),
        "Not covered: declined": _share(uncovered, _is_declined),
        "Unrelated: declined": _share(unrelated, _is_declined),
        "Unrelated: declined, in the middle of a call": _share(in_a_call, _is_declined),
        "Questions, covered / not": f"{len(covered)} / {len(uncovered)}",
    }


def markdown(columns: Mapping[str, Mapping[str, str]]) -> str:
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(column.get(row, "") for column in columns.values())] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
