"""The search's named weights, in natural-log odds. `python -m benchmarks.fit_search` writes their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")

Signals = Mapping[str, float]
"""Named measures of a passage or a sentence, or the weights of those measures."""


@dataclass(frozen=True)
class Weights:
    fusion: Signals
    """Which passages go to the reranker."""
    ranking: Signals
    """Their final order."""
    first_guess: Signals
    """Whether the first passage answers the question, before reranking."""
    answers: Signals
    """Whether the first passage answers the question."""
    related: Signals
    """Whether the documents have anything worth offering."""
    quoting: Signals
    """Which sentence holds the answer."""


FITTED = Weights(**json.loads(FILE.read_bytes()))


def weighed(signals: Signals, weights: Signals) -> dict[str, float]:
    """What each signal adds to the log odds."""
    return {name: weights[name] * value for name, value in signals.items() if name in weights}


def log_odds(signals: Signals, weights: Signals) -> float:
    return sum(weighed(signals, weights).values())
