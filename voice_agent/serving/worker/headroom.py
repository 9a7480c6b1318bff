"""Whether this process can carry one more call, going by what calls cost and what the machine has left."""

import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

TICK_SECONDS = 0.05
LAG_TICKS = 60
MOST_LAG_SECONDS = 0.02
"""One frame of audio. A thread that wakes later than this on average leaves gaps in speech."""
TICKS_A_READING, READINGS = 10, 3
MOST_BUSY = 0.85
"""Of the whole machine. On a full one the media threads fall behind, and every call suffers at once."""
MEMORY_CALL_SECONDS = 120
"""How much talk the measured cost is an average of. The first guess has that weight too."""
TALK_SECONDS = 15
"""Cost is measured only this soon after a turn, since a silent call says nothing of a busy one."""
FEWEST_CALLS = 2


@dataclass(frozen=True)
class Workload:
    """See `benchmarks.load`."""

    first_guess: float
    """The cores that a call takes, until that has been measured."""
    usable: float
    """The share of our cores that calls may take on average. The rest absorbs callers who ask at once."""
    most_cores: float
    """What one process can put to use."""


HOSTED_SPEECH = Workload(first_guess=0.08, usable=0.85, most_cores=1)
"""Steady work in Python, which runs on one core at a time."""
EMBEDDED_SPEECH = Workload(first_guess=0.2, usable=0.5, most_cores=8)
"""Whisper and Piper work in bursts, outside Python."""


class Headroom:
    def __init__(self, workload: Workload, cores: float) -> None:
        """`cores` is this process's share of the machine."""
        self._budget = workload.usable * min(cores, workload.most_cores)
        self.cores_a_call = workload.first_guess
        self._lags: deque[float] = deque([0.0] * LAG_TICKS, maxlen=LAG_TICKS)
        self._busy: deque[float] = deque([0.0] * READINGS, maxlen=READINGS)
        self._last_turn = float("-inf")

    @property
    def capacity(self) -> int:
        """Only our own processor time counts, so other programs cannot lower this."""
        return max(FEWEST_CALLS, int(self._budget / self.cores_a_call))

    @property
    def is_strained(self) -> bool:
        """Whatever the cause: our own calls, a LiveKit server, other programs, or a container's quota."""
        lag, busy = (statistics.fmean(each.copy()) for each in (self._lags, self._busy))
        return lag > MOST_LAG_SECONDS or busy > MOST_BUSY

    def note_machine(self, busy_share: float) -> None:
        self._busy.append(busy_share)

    def note_turn(self) -> None:
        self._last_turn = time.monotonic()

    def observe(self, *, seconds: float, cpu_seconds: float, calls: int) -> None:
        """One tick, which should have taken `TICK_SECONDS`."""
        self._lags.append(seconds - TICK_SECONDS)
        if calls and time.monotonic() - self._last_turn < TALK_SECONDS:
            call_seconds = calls * seconds
            weight = min(1.0, call_seconds / MEMORY_CALL_SECONDS)
            self.cores_a_call += weight * (cpu_seconds / call_seconds - self.cores_a_call)

    @contextmanager
    def measuring(self, calls: Callable[[], int]) -> Iterator[None]:
        done = threading.Event()

        def tick() -> None:
            then, cpu_then, ticks = time.monotonic(), time.process_time(), 0
            while not done.wait(TICK_SECONDS):
                now, cpu_now = time.monotonic(), time.process_time()
                self.observe(seconds=now - then, cpu_seconds=cpu_now - cpu_then, calls=calls())
                if ticks % TICKS_A_READING == 0:
                    self.note_machine(psutil.cpu_percent() / 100)
                then, cpu_then, ticks = now, cpu_now, ticks + 1

        threading.Thread(target=tick, name="headroom", daemon=True).start()
        try:
            yield
        finally:
            done.set()
