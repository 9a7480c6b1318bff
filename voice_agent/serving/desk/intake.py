"""Reads uploads and websites into the index, one job at a time, and keeps their progress for the page."""

import asyncio
import itertools
import math
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from ingest.job import Job
from ingest.sync import Outcome
from retrieval.errors import RetrievalError
from voice_agent.desk.errors import DeskError
from voice_agent.desk.sites import Sites
from voice_agent.settings import Settings
from voice_agent.settings.desk import FOLDER

MOST_WAITING = 200
MOST_FINISHED = 50
MOST_PROBLEMS = 5
SUCCESS_SHOWN_SECONDS = 120
SCHEDULE_SECONDS = 60.0
ABANDONED_SECONDS = 86_400
_INDEXED = ("added", "updated", "unchanged")


@dataclass
class Task:
    id: int
    target: str
    """A site's URL, or the path that an upload will have."""
    received: Path | None = None
    """Where an upload waits for its turn."""
    state: Literal["queued", "running", "done", "failed"] = "queued"
    counts: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    shown_until: float = math.inf

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed")

    def finish(self, outcomes: Sequence[Outcome], error: str) -> None:
        self.counts = Counter(outcome.status for outcome in outcomes)
        bad = [outcome for outcome in outcomes if outcome.status in ("failed", "skipped")]
        reasons = [o.reason if o.source == self.target else f"{o.source}: {o.reason}" for o in bad]
        self.problems = [error] if error else reasons[:MOST_PROBLEMS]
        self.state = "done" if any(status in self.counts for status in _INDEXED) else "failed"
        if self.state == "failed" and not self.problems:
            self.problems = ["Nothing to read was found."]
        if not self.problems:
            self.shown_until = time.time() + SUCCESS_SHOWN_SECONDS


class Intake:
    def __init__(self, settings: Settings, sites: Sites) -> None:
        self._settings, self._sites = settings, sites
        self.incoming = settings.home / FOLDER / "incoming"
        """Where uploads wait to be read."""
        self._tasks: list[Task] = []
        self._ids = itertools.count(1)
        self._job: Job | None = None
        self._added = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return sum(not task.finished for task in self._tasks) >= MOST_WAITING

    def is_reading(self, target: str) -> bool:
        return any(task.target == target and not task.finished for task in self._tasks)

    def add(self, target: str, received: Path | None = None) -> None:
        if self.is_reading(target) and not received:
            return
        self.clear(target)
        self._tasks.append(Task(next(self._ids), target, received))
        self._added.set()

    def clear(self, target: str) -> None:
        """Drops earlier results for a target, and the oldest of the rest."""
        finished = [task for task in self._tasks if task.finished]
        stale = [task for task in finished if task.target == target] + finished[:-MOST_FINISHED]
        self._tasks = [task for task in self._tasks if task not in stale]

    def dismiss(self, task_id: int) -> None:
        """Stops a task if it is under way, and takes it off the list."""
        for task in [task for task in self._tasks if task.id == task_id]:
            self._tasks.remove(task)
            if task.state == "running" and self._job:
                self._job.cancel()
            elif task.state == "queued" and task.received:
                task.received.unlink(missing_ok=True)

    def listed(self) -> list[dict[str, Any]]:
        step = asdict(self._job.progress) if self._job else None
        return [
            {
                "id": task.id,
                "name": Path(task.target).name if task.received else task.target,
                "is_site": task.received is None,
                "state": task.state,
                "step": step if task.state == "running" else None,
                "counts": task.counts,
                "problems": task.problems,
            }
            for task in self._tasks
            if task.shown_until > time.time()
        ]

    async def keep_reading(self) -> None:
        for file in self.incoming.glob("*"):  # Left by a server that was stopped.
            with suppress(OSError):
                if time.time() - file.stat().st_ctime > ABANDONED_SECONDS:
                    file.unlink()
        while True:
            self._added.clear()
            if batch := self._next_batch():
                await self._read(batch)
            else:
                await self._added.wait()

    async def keep_sites_fresh(self) -> None:
        while True:
            with suppress(DeskError):
                for url in await asyncio.to_thread(self._sites.claim_due):
                    self.add(url)
            await asyncio.sleep(SCHEDULE_SECONDS)

    def _next_batch(self) -> list[Task]:
        """One site, or all the waiting uploads: a job takes seconds to load its models."""
        queued = [task for task in self._tasks if task.state == "queued"]
        uploads = {task.target: task for task in reversed(queued) if task.received}
        return list(uploads.values()) or queued[:1]

    async def _read(self, batch: Sequence[Task]) -> None:
        outcomes: list[Outcome] = []
        error = ""
        try:
            for task in batch:
                task.state = "running"
                _put_in_place(task)
            targets = [task.target for task in batch]
            self._job = Job(self._settings, targets, site=True, public_only=True, always_served=True)
            outcomes = await asyncio.to_thread(self._job.wait)
        except (RetrievalError, OSError) as failure:
            error = str(failure)
        finally:
            if self._job:
                self._job.cancel()
            self._job = None
            for task in batch:
                task.finish([o for o in outcomes if not task.received or o.source == task.target], error)
                _tidy_up(task)
        for task in batch:
            if not task.received:
                problem = task.problems[0] if task.state == "failed" else ""
                with suppress(DeskError):
                    await asyncio.to_thread(self._sites.record_reading, task.target, problem)


def _previous(task: Task) -> Path:
    assert task.received
    return task.received.with_suffix(".previous")


def _put_in_place(task: Task) -> None:
    if task.received:
        with suppress(FileNotFoundError):
            Path(task.target).replace(_previous(task))
        task.received.replace(task.target)


def _tidy_up(task: Task) -> None:
    """An upload that could not be read does not cost the edition that it was to replace."""
    if not task.received:
        return
    with suppress(OSError):
        if task.state == "done":
            _previous(task).unlink(missing_ok=True)
        elif _previous(task).exists():
            _previous(task).replace(task.target)
        elif not task.received.exists():
            Path(task.target).unlink()
        task.received.unlink(missing_ok=True)
