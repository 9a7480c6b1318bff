"""Limits that a run must keep within."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from evaluation.errors import EvaluationError
from evaluation.metrics import METRICS, shown
from evaluation.questions import read_text

WORSE = "worse"
"""The number of questions that got worse than the baseline."""


@dataclass(frozen=True)
class Gate:
    metric: str
    side: str
    """min or max."""
    limit: float

    def failure(self, value: float | None) -> str | None:
        if value is None:
            return f"{self.metric} has a gate but was not measured: it needs labels, or a judge"
        margin = value - self.limit if self.side == "min" else self.limit - value
        if margin >= -1e-9:
            return None
        return f"{self.metric} is {shown(self.metric, value)}; the {self.side}imum is {self.limit:g}"


def read_gates(path: Path) -> list[Gate]:
    try:
        tables = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EvaluationError(f"{path} is not valid TOML: {error}.") from error
    gates = []
    for side, limits in tables.items():
        if side not in ("min", "max") or not isinstance(limits, dict):
            raise EvaluationError(f'{path}: "{side}" is out of place. Put each limit under [min] or [max].')
        for name, limit in limits.items():
            metric = name.lower().replace("@", "_at_")
            if metric not in (known := [*METRICS, WORSE]):
                nearest = get_close_matches(metric, known, 1, 0)[0]
                raise EvaluationError(f'{path}: no metric is called "{name}". Did you mean {nearest}?')
            if isinstance(limit, bool) or not isinstance(limit, int | float):
                raise EvaluationError(
                    f"{path}: the limit of {name} must be a number without quotes, such as 0.8."
                )
            if not 0 <= limit <= (float("inf") if metric.endswith(("_ms", "_usd", "tokens", WORSE)) else 1):
                raise EvaluationError(
                    f"{path}: {name} cannot be {limit}. Write a share from 0 to 1, such as 0.8."
                )
            gates.append(Gate(metric, side, limit))
    if not gates:
        raise EvaluationError(f"{path} holds no gates. Add lines such as `hit_at_5 = 0.9` under [min].")
    return gates


def failures(gates: Sequence[Gate], metrics: Mapping[str, float], worse: int | None) -> list[str]:
    """`worse` is None without a baseline. With one, no question may get worse unless a gate allows it."""
    applied = [gate for gate in gates if gate.metric != WORSE]
    if worse is not None:
        applied += [gate for gate in gates if gate.metric == WORSE] or [Gate(WORSE, "max", 0)]
    values = {**metrics, WORSE: worse}
    return [failure for gate in applied if (failure := gate.failure(values.get(gate.metric)))]
