"""What recent calls add up to, as figures and as one HTML page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from telemetry.gaps import Embed, Gap, find_gaps, unanswered
from telemetry.summary import STAGES, UNFINISHED, Summary

STAGE_NAMES = {
    "reply": "Whole reply",
    "transcript": "Transcript",
    "search": "Search",
    "llm": "Answering model",
    "speech": "Speech",
}
# The chart's bands, in the order of `Period`, each with the statuses that it counts.
_CHARTED = {
    "answered": ("answered", "scripted"),
    "offered": ("offered",),
    "declined": ("declined",),
    "unavailable": ("unavailable", UNFINISHED),
}
_MOST_COLUMNS = 31


@dataclass(frozen=True)
class Percentiles:
    turns: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


@dataclass(frozen=True)
class Rate:
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count / self.of:.1%}" if self.of else "-"


@dataclass(frozen=True)
class Period:
    start: date
    answered: int
    offered: int
    declined: int
    unavailable: int

    @property
    def questions(self) -> int:
        return self.answered + self.offered + self.declined + self.unavailable


@dataclass(frozen=True)
class Report:
    first_day: date
    last_day: date
    calls: int
    turns: int
    stages: dict[str, Percentiles]
    cost_usd: float
    cost_per_call_usd: float
    rates: dict[str, Rate]
    periods: list[Period]
    gap_count: int
    gaps: list[Gap]

    @classmethod
    def of(cls, turns: Sequence[Summary], embed: Embed, is_question: Callable[[str], bool]) -> Report:
        """`turns` is not empty, and oldest first."""
        calls = len({turn.call_id for turn in turns})
        cost = sum(turn.cost for turn in turns)
        requests = [turn for turn in turns if turn.tags["status"] not in ("small_talk", "handed_over")]
        # Taking up an offer finishes a question. It is not another.
        questions = [turn for turn in requests if turn.tags.get("took_offer") != "true"]
        handed_over = {turn.call_id for turn in turns if turn.tags["status"] == "handed_over"}
        offered = _rate(questions, "status", "offered")
        thumbs = [turn.helpful for turn in turns if turn.helpful is not None]
        first, last = date.fromtimestamp(turns[0].time), date.fromtimestamp(turns[-1].time)
        rates = {
            "answered": _rate(questions, "status", "answered"),
            "scripted": _rate(questions, "status", "scripted"),
            "offered": offered,
            "offers_taken": Rate(_rate(turns, "took_offer", "true").count, offered.count),
            "declined": _rate(questions, "status", "declined"),
            "unavailable": _rate(questions, "status", "unavailable"),
            "unfinished": _rate(questions, "status", UNFINISHED),
            "calls_handed_over": Rate(len(handed_over), calls),
            "flagged": Rate(sum("flag" in turn.tags for turn in turns), len(turns)),
            "interrupted": _rate(turns, "interrupted", "true"),
            "fallback": _rate(turns, "fallback", "true"),
            "reused": _rate(questions, "reused", "true"),
            "thumbs_down": Rate(thumbs.count(False), len(thumbs)),
        }
        stages, periods = _stages(requests), _periods(questions, first, last)
        gaps = find_gaps([turn for turn in unanswered(turns) if is_question(turn.question)], embed)
        return cls(
            first,
            last,
            calls,
            len(turns),
            stages,
            cost,
            cost / calls,
            rates,
            periods,
            len(gaps),
            gaps,
        )

    def html(self) -> str:
        """Self-contained: no script, and nothing fetched."""
        templates = Environment(
            loader=PackageLoader("telemetry", ""), autoescape=True, undefined=StrictUndefined
        )
        return templates.get_template("report.html.jinja").render(report=self, stage_names=STAGE_NAMES)


def _rate(turns: Sequence[Summary], tag: str, value: str) -> Rate:
    return Rate(sum(turn.tags.get(tag) == value for turn in turns), len(turns))


def _stages(questions: Sequence[Summary]) -> dict[str, Percentiles]:
    """Of questions alone: small talk needs no search or model, and would flatter the figures."""
    times = defaultdict(list)
    for turn in questions:
        for stage, ms in turn.timings_ms.items():
            times[stage].append(ms)
    return {
        stage: Percentiles(len(times[stage]), *np.percentile(times[stage], [50, 95, 99]).round().tolist())
        for stage in ("reply", *STAGES)
        if times[stage]
    }


def _periods(questions: Sequence[Summary], first: date, last: date) -> list[Period]:
    days = (last - first).days
    width = days // _MOST_COLUMNS + 1
    counts = Counter(
        ((date.fromtimestamp(turn.time) - first).days // width, turn.tags["status"]) for turn in questions
    )
    return [
        Period(
            first + timedelta(n * width),
            *(sum(counts[n, status] for status in statuses) for statuses in _CHARTED.values()),
        )
        for n in range(days // width + 1)
    ]
