"""Which calls each process of one worker holds. It is shared memory, and each process writes its own row."""

import ctypes
import hashlib
import multiprocessing

import numpy as np

_SLOTS = 256
"""Far more calls than one process can carry."""
_RUNNING, _HAS_ROOM, _FIRST_SLOT = range(3)


class Roster:
    """It can be passed to a process as that starts."""

    def __init__(self, processes: int = 1) -> None:
        self.processes = processes
        self._memory = multiprocessing.RawArray(ctypes.c_uint64, processes * (_FIRST_SLOT + _SLOTS))

    @property
    def running(self) -> int:
        return int(self._rows[:, _RUNNING].sum())

    def has_room(self, process: int) -> bool:
        """As that process last reported."""
        return bool(self._rows[process, _HAS_ROOM])

    def calls(self, process: int | None = None) -> int:
        rows = self._rows if process is None else self._rows[process]
        return int(np.count_nonzero(rows[..., _FIRST_SLOT:]))

    def __contains__(self, name: str) -> bool:
        return bool((self._rows[:, _FIRST_SLOT:] == _digest(name)).any())

    def report(self, process: int, *, has_room: bool) -> None:
        self._rows[process, [_RUNNING, _HAS_ROOM]] = True, has_room

    def add(self, process: int, name: str) -> bool:
        """False if its row is full."""
        return self._replace(process, np.uint64(0), _digest(name))

    def remove(self, process: int, name: str) -> None:
        self._replace(process, _digest(name), np.uint64(0))

    def clear(self, process: int) -> None:
        """For a process that has ended."""
        self._rows[process] = 0

    def _replace(self, process: int, old: np.uint64, new: np.uint64) -> bool:
        slots = self._rows[process, _FIRST_SLOT:]
        found = np.flatnonzero(slots == old)
        slots[found[:1]] = new
        return bool(len(found))

    @property
    def _rows(self) -> np.typing.NDArray[np.uint64]:
        return np.ctypeslib.as_array(self._memory).reshape(self.processes, -1)


def _digest(name: str) -> np.uint64:
    """Never zero, which marks a free slot."""
    return np.uint64(int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) | 1)
