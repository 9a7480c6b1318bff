"""A finished run, held against its gates and baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluation.baseline import Baseline, Regression
from evaluation.gates import Gate, failures
from evaluation.metrics import METRICS, shown, summarise
from evaluation.results import Result

_MOST_LISTED = 15


@dataclass(frozen=True)
class Scorecard:
    results: Sequence[Result]
    metrics: dict[str, float]
    counts: dict[str, int]
    baseline: Baseline | None
    worse: list[Regression]
    failures: list[str]

    @classmethod
    def of(cls, results: Sequence[Result], gates: Sequence[Gate], baseline: Baseline | None) -> Scorecard:
        summary = summarise(results)
        metrics = {name: value for name, (value, _) in summary.items()}
        worse = baseline.regressions(results) if baseline else []
        failed = failures(gates, metrics, len(worse) if baseline else None)
        if errors := sum(bool(result.errors) for result in results):
            failed.append(f"{errors} of {len(results)} questions met an error; run again to retry those")
        if baseline and not {result.key for result in results} & {result.key for result in baseline.results}:
            failed.append("the baseline shares no question with this set")
        return cls(results, metrics, {name: n for name, (_, n) in summary.items()}, baseline, worse, failed)

    def to_json(self) -> dict[str, object]:
        return {
            "passed": not self.failures,
            "failures": self.failures,
            "metrics": self.metrics,
            "worse": [{"id": change.now.id, "changes": change.changes} for change in self.worse],
            "results": [result.model_dump(exclude={"format", "key"}) for result in self.results],
        }

    def lines(self) -> Iterator[str]:
        yield from _listed("Missed", [(result, _misses(result)) for result in self.results], _MOST_LISTED)
        yield from _listed(
            "Errors", [(result, "; ".join(result.errors)) for result in self.results], _MOST_LISTED
        )
        yield from _listed(
            "Worse than the baseline", [(change.now, _changes(change)) for change in self.worse], None
        )
        yield f"{'Metric':<19}{'Value':>8}{'  Baseline' if self.baseline else ''}  Questions"
        for name, value in self.metrics.items():
            before = ""
            if self.baseline:
                before = (
                    f"{shown(name, self.baseline.metrics[name]) if name in self.baseline.metrics else '':>10}"
                )
            yield f"{name:<19}{shown(name, value):>8}{before}{self.counts[name]:>11,}  {METRICS[name]}"
        yield ""
        yield from (f"FAILED: {failure}." for failure in self.failures)


def _misses(result: Result) -> str:
    scores = result.all_scores
    if result.errors:
        return ""
    misses = {
        "declined": scores.get("wrong_declines") == 1,
        "should have declined": scores.get("right_declines") == 0,
        "source not retrieved": scores.get("recall") == 0,
        "fact missing": scores.get("facts", 1) < 1 and not scores.get("wrong_declines"),
        "unsupported figure": scores.get("figures_supported") == 0,
        "judged incorrect": scores.get("judge_correctness") == 0,
        "judged ungrounded": scores.get("judge_groundedness") == 0,
    }
    return ", ".join(miss for miss, happened in misses.items() if happened)


def _changes(change: Regression) -> str:
    return ", ".join(f"{name} {before:.2g} -> {now:.2g}" for name, (before, now) in change.changes.items())


def _listed(title: str, notes: Sequence[tuple[Result, str]], most: int | None) -> Iterator[str]:
    if not (noted := [(result, note) for result, note in notes if note]):
        return
    yield f"{title} ({len(noted)})"
    for result, note in noted[:most]:
        yield f"  {result.id}: {result.question} [{note}]"
        if result.status == "answered" and result.answer:
            yield f"      {result.answer if len(result.answer) <= 160 else result.answer[:157] + '...'}"
    if most and len(noted) > most:
        yield f"  and {len(noted) - most} more; --json lists every question"
    yield ""
