"""How long a provider usually takes, learned from the calls of this process."""

import statistics
from collections import deque


class Pace:
    def __init__(self, guess: float) -> None:
        self._guess = guess
        self._recent: deque[float] = deque(maxlen=21)

    def note(self, seconds: float) -> None:
        self._recent.append(seconds)

    @property
    def usual(self) -> float:
        return statistics.median(tuple(self._recent) or [self._guess])
