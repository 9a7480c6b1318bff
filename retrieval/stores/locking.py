"""One ingest at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep

from filelock import FileLock, Timeout

from retrieval.errors import RetrievalError

WAIT_S = 600
POLL_S = 0.2


def wait_for_turn(take: Callable[[], bool], on_wait: Callable[[], None]) -> None:
    if take():
        return
    on_wait()
    deadline = monotonic() + WAIT_S
    while not take():
        if monotonic() > deadline:
            raise RetrievalError("Another ingest is still writing to this index: try again when it ends.")
        sleep(POLL_S)


def try_lock(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


@contextmanager
def file_locked(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """The system frees this lock when its process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    wait_for_turn(lambda: try_lock(lock), on_wait)
    try:
        yield
    finally:
        lock.release()
