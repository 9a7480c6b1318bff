"""The desk's threads: writes that wait out an outage, and chores that repeat."""

import logging
import queue
import threading
from collections.abc import Callable

from voice_agent.desk.errors import DeskError, UnavailableError

MOST_WAITING = 10_000
"""Writes held in memory while the database is away."""
RETRY_SECONDS = 1.0
logger = logging.getLogger(__name__)

type Job = Callable[[], object]


class Background:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._writes: queue.Queue[Job] = queue.Queue(MOST_WAITING)
        self._writer = threading.Thread(target=self._write, name="desk-writer", daemon=True)
        self._failures: dict[str, str] = {}
        self._complaining = threading.Lock()
        self._writer.start()

    def write(self, job: Job) -> None:
        """Jobs run in order. This never blocks."""
        try:
            self._writes.put_nowait(job)
        except queue.Full:
            line = "Too much is waiting for the desk's database, so new calls are not listed."
            self._complain("queue", line, kind=line)
        except queue.ShutDown:
            pass

    def repeat(self, name: str, job: Job, seconds: float) -> None:
        def run() -> None:
            while not self.stopping.is_set():
                self.attempt(name, job)
                self.stopping.wait(seconds)

        threading.Thread(target=run, name=f"desk-{name}", daemon=True).start()

    def run_once(self, name: str, job: Job) -> threading.Thread:
        thread = threading.Thread(target=self.attempt, args=[name, job], name=f"desk-{name}", daemon=True)
        thread.start()
        return thread

    def attempt(self, name: str, job: Job) -> Exception | None:
        """Runs a job now. A failure is returned, and logged once for as long as it lasts."""
        try:
            job()
        except Exception as error:
            known = isinstance(error, DeskError)
            line = str(error) if known else f"The desk's {name} failed."
            # A database words one outage in several ways as it stops and starts.
            kind = "outage" if isinstance(error, UnavailableError) else line
            self._complain(name, line, kind, trace=not known)
            return error
        self._failures.pop(name, None)
        return None

    def stop(self, seconds: float) -> None:
        """Gives the waiting writes one more try."""
        self.stopping.set()
        self._writes.shutdown()
        self._writer.join(seconds)

    def _write(self) -> None:
        while True:
            try:
                job = self._writes.get()
            except queue.ShutDown:
                return
            while isinstance(self.attempt("writer", job), UnavailableError):
                if self.stopping.is_set():
                    return
                self.stopping.wait(RETRY_SECONDS)

    def _complain(self, name: str, line: str, kind: str, *, trace: bool = False) -> None:
        with self._complaining:
            said_already = kind in list(self._failures.values())
            self._failures[name] = kind
        if not said_already:
            logger.error("%s", line, exc_info=trace)
