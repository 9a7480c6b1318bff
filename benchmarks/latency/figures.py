"""One contender's timed turns, as the figures that are printed."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

from benchmarks.latency.calls import Timed
from benchmarks.stage import percentiles

Figures = dict[str, Any]
STAGES = ("transcript", "search", "llm", "speech")


def figures_of(timed: Sequence[Timed], prompts: Sequence[int] = ()) -> Figures:
    """Times are of answers alone. `prompts` holds the tokens of each request to the model."""
    answers = [t for t in timed if t.kind == "answer"]
    figures: Figures = {"p50_ms": None, "p95_ms": None, "mean_ms": None}
    if seconds := [t.seconds for t in answers]:
        figures |= percentiles(seconds) | {"mean_ms": round(1000 * statistics.mean(seconds))}
    figures |= {
        "llm_requests_per_turn": round(len(prompts) / len(timed), 2),
        "prompt_tokens_per_turn": round(sum(prompts) / len(timed)),
        "cut_in_rate": share([t.cut_in for t in timed]),
        "cut_in_rate_on_pauses": share([t.cut_in for t in timed if t.clip.pause]),
        "turns": len(answers),
        "apart": {
            kind: {"turns": count, "p50_ms": _p50([t.seconds for t in timed if t.kind == kind])}
            for kind, count in Counter(t.kind for t in timed if t.kind != "answer").items()
        },
    }
    if turns := [t.turn for t in answers if t.turn]:
        figures["stage_p50_ms"] = {
            stage: round(statistics.median(turn.timings_ms.get(stage, 0) for turn in turns))
            for stage in STAGES
        }
        figures["reused"] = sum(turn.reused for turn in turns)
        figures["stopped_by_check"] = sum(any(check.objection for check in turn.checks) for turn in turns)
    return figures


def share(outcomes: Sequence[bool]) -> float:
    return round(statistics.mean(outcomes or [False]), 3)


def _p50(seconds: Sequence[float]) -> int:
    return percentiles(seconds)["p50_ms"]
