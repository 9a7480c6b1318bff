"""Fitting named weights by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from retrieval.weights import Signals

# Holds every weight near zero unless the data speaks for it, which helps on collections unlike these.
SHRINKAGE = 0.003


@dataclass(frozen=True)
class Contest:
    """Options of which some are `right`. Their `offsets` are log odds that are not fitted."""

    options: Sequence[Signals]
    right: Sequence[bool]
    offsets: Sequence[float]
    importance: float


def yes_or_no(signals: Signals, is_yes: bool, importance: float) -> Contest:
    """Logistic regression is a contest against an option with no signals."""
    return Contest([signals, {}], [is_yes, not is_yes], [0, 0], importance)


def fit(names: Sequence[str], contests: Sequence[Contest]) -> dict[str, float]:
    """The weights whose softmax gives the right options the greatest chance."""
    contests = [each for each in contests if any(each.right)]
    signals = np.array(
        [[option.get(name, 0) for name in names] for each in contests for option in each.options]
    )
    right = np.concatenate([each.right for each in contests])
    offsets = np.concatenate([each.offsets for each in contests])
    owner = np.repeat(np.arange(len(contests)), [len(each.options) for each in contests])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    importance = np.array([each.importance for each in contests])
    importance /= importance.sum()
    scale = signals.std(axis=0) + 1e-6
    signals /= scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = signals @ weights + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-30
        of_all, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        surplus = odds / of_all[owner] - odds * right / of_right[owner]
        value = importance @ np.log(of_all / of_right) + SHRINKAGE * weights @ weights
        return value, (importance[owner] * surplus) @ signals + 2 * SHRINKAGE * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}
