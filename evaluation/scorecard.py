"""A finished run, held against its gates and baseline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluation.baseline import Baseline, Regression
from evaluation.gates import Gate, failures
from evaluation.metrics import ANSWERS, METRICS, shown, summarise
from evaluation.results import Result

_MOST_LISTED = 15
_WORSE = "Worse than the baseline"


@dataclass(frozen=True)
class Scorecard:
    results: Sequence[Result]
    metrics: dict[str, float]
    counts: dict[str, int]
    baseline: Baseline | None
    worse: list[Regression]
    failures: list[str]
    is_gated: bool
    """Whether any gate or baseline was there to fail."""

    @classmethod
    def of(cls, results: Sequence[Result], gates: Sequence[Gate], baseline: Baseline | None) -> Scorecard:
        summary = summarise(results)
        metrics = {name: value for name, (value, _) in summary.items()}
        worse = baseline.regressions(results) if baseline else []
        failed = failures(gates, metrics, len(worse) if baseline else None)
        if errors := [result.errors[0] for result in results if result.errors]:
            failed.append(
                f"{len(errors)} of {len(results)} questions met an error, first: {errors[0].rstrip('.')}. "
                "Run again to retry those"
            )
        if baseline:
            failed += baseline.mismatches(results)
        counts = {name: count for name, (_, count) in summary.items()}
        return cls(results, metrics, counts, baseline, worse, failed, bool(gates or baseline))

    @property
    def verdict(self) -> str:
        return "failed" if self.failures else "passed" if self.is_gated else "no gates"

    def to_json(self) -> dict[str, object]:
        return {
            "passed": not self.failures,
            "gates": self.verdict,
            "failures": self.failures,
            "metrics": self.metrics,
            "worse": [{"id": change.now.id, "changes": change.changes} for change in self.worse],
            "results": [result.model_dump(exclude={"format", "key"}) for result in self.results],
        }

    def _notes(self) -> dict[str, list[tuple[Result, str]]]:
        """The questions to look at, by heading, each with the reason."""
        notes = {
            "Missed": [(result, misses(result)) for result in self.results],
            "Errors": [(result, "; ".join(result.errors)) for result in self.results],
            _WORSE: [(change.now, _changes(change)) for change in self.worse],
        }
        return {title: kept for title, rows in notes.items() if (kept := [row for row in rows if row[1]])}

    def markdown(self) -> str:
        """What failed and why, the most important first."""
        lines = [f"**Gates: {self.verdict}.**", "", *(f"- {_literal(failure)}" for failure in self.failures)]
        for title, notes in reversed(self._notes().items()):
            lines += ["", f"**{title} ({len(notes)})**", ""]
            lines += [f"- {_literal(f'{result.id}: {result.question} ({note})')}" for result, note in notes]
        return "\n".join(lines)

    def lines(self) -> Iterator[str]:
        for title, notes in self._notes().items():
            yield from _listed(title, notes, None if title == _WORSE else _MOST_LISTED)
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
        if self.verdict == "no gates":
            yield "No gates and no baseline, so nothing could fail. Put a gates.toml beside the questions."


def _literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>&!|~:@#])", r"\\\1", " ".join(text.split()))


def misses(result: Result) -> str:
    """What went wrong with one question, or nothing."""
    scores = result.all_scores
    if result.errors:
        return ""
    is_unanswered = scores.get("wrong_declines") or scores.get("offers")
    happened = {
        "declined": scores.get("wrong_declines") == 1,
        "offered topics": scores.get("offers") == 1 and scores.get("offers_taken") != 0,
        "offered the wrong topics": scores.get("offers_taken") == 0,
        "should have declined": scores.get("right_declines") == 0,
        "source not retrieved": scores.get("recall", 1) < 1,
        "evidence not retrieved": scores.get("evidence", 1) < 1,
        "fact missing": scores.get("facts", 1) < 1 and not is_unanswered,
        "pinned answer not said": scores.get("pinned") == 0,
        "unsupported figure": scores.get("figures_supported") == 0,
        "judged incorrect": scores.get("judge_correctness") == 0,
        "judged ungrounded": scores.get("judge_groundedness", 1) < 1,
    }
    missed = ", ".join(miss for miss in happened if happened[miss])
    return f"{missed}; expected in {', '.join(result.sources)}" if missed and result.sources else missed


def _changes(change: Regression) -> str:
    return ", ".join(f"{name} {before:.2g} -> {now:.2g}" for name, (before, now) in change.changes.items())


def _listed(title: str, noted: Sequence[tuple[Result, str]], most: int | None) -> Iterator[str]:
    yield f"{title} ({len(noted)})"
    for result, note in noted[:most]:
        yield f"  {result.id}: {result.question} [{note}]"
        if result.status in (*ANSWERS, "offered") and result.answer:
            yield f"      {result.answer if len(result.answer) <= 160 else result.answer[:157] + '...'}"
    if most and len(noted) > most:
        yield f"  and {len(noted) - most} more; --json lists every question"
    yield ""
