"""What recent calls add up to, as figures and as one HTML page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from telemetry.gaps import Embed, Gap, find_gaps
from telemetry.summary import STAGES, Summary

STAGE_NAMES = {
    "reply": "Whole reply",
    "transcript": "Transcript",
    "search": "Search",
    "llm": "Answering model",
    "speech": "Speech",
}
TOP_GAPS = 15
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
    declined: int
    unavailable: int

    @property
    def questions(self) -> int:
        return self.answered + self.declined + self.unavailable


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
    def of(cls, turns: Sequence[Summary], embed: Embed) -> Report:
        """`turns` is not empty, and oldest first."""
        calls = len({turn.call_id for turn in turns})
        cost = sum(turn.cost for turn in turns)
        questions = [turn for turn in turns if turn.tags["status"] != "small_talk"]
        thumbs = [turn.helpful for turn in turns if turn.helpful is not None]
        first, last = date.fromtimestamp(turns[0].time), date.fromtimestamp(turns[-1].time)
        rates = {
            "declined": _rate(questions, "status", "declined"),
            "unavailable": _rate(questions, "status", "unavailable"),
            "interrupted": _rate(turns, "interrupted", "true"),
            "fallback": _rate(turns, "fallback", "true"),
            "reused": _rate(questions, "reused", "true"),
            "thumbs_down": Rate(thumbs.count(False), len(thumbs)),
        }
        stages, periods, gaps = _stages(questions), _periods(questions, first, last), find_gaps(turns, embed)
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
            gaps[:TOP_GAPS],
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
            counts[n, "answered"],
            counts[n, "declined"],
            counts[n, "unavailable"],
        )
        for n in range(days // width + 1)
    ]
