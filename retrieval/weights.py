"""The search's named weights, in natural-log odds. `python -m benchmarks.fit_search` writes their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")

Signals = Mapping[str, float]
"""Named measures of a passage or a sentence, or the weights of those measures."""


@dataclass(frozen=True)
class Reading:
    """The weights that turn one reading of a shortlist into a verdict."""

    ranking: Signals
    """The passages' order."""
    answers: Signals
    """Whether the first passage answers the question."""
    related: Signals
    """Whether the documents have anything worth offering."""


@dataclass(frozen=True)
class Weights:
    fusion: Signals
    """Which passages go to the reranker."""
    first_guess: Signals
    """Whether the first passage answers the question, before reranking."""
    first_reading: Reading
    second_reading: Reading
    """With the slower reranker's opinion, where the first reading leaves doubt."""
    quoting: Signals
    """Which sentence holds the answer."""


def _read() -> Weights:
    stored = json.loads(FILE.read_bytes())
    return Weights(**stored | {name: Reading(**stored[name]) for name in ("first_reading", "second_reading")})


FITTED = _read()


def weighed(signals: Signals, weights: Signals) -> dict[str, float]:
    """What each signal adds to the log odds."""
    return {name: weights[name] * float(value) for name, value in signals.items() if name in weights}


def log_odds(signals: Signals, weights: Signals) -> float:
    return float(sum(weight * signals.get(name, 0) for name, weight in weights.items()))
