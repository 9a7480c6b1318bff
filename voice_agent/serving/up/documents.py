"""Keeps the index in step with the paths given to `up`. Each ingest is a child, so no call waits on it."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from watchfiles import Change, watch

from ingest.files import BEING_WRITTEN, SETTLED_NS, passed_over
from ingest.job import Job
from ingest.moves import identity
from ingest.sync import Outcome
from ingest.targets import canonical, is_url
from retrieval.errors import RetrievalError
from retrieval.settings import RetrievalSettings
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.worker.supervisor import report

TICK_MS = 200
PROGRESS_SECONDS = 5
SETTLE_SECONDS = SETTLED_NS / 1e9
RESCAN_SECONDS = 30
"""Network drives and the targets of links send no events, and a failed ingest needs another try."""


class Documents:
    """Ingests once on entry, in the background, and again whenever files have changed and settled."""

    def __init__(self, targets: Sequence[str], settings: RetrievalSettings) -> None:
        self.places = [*map(canonical, targets)]
        self.watched = [place for place in self.places if not is_url(place)]
        self._targets, self._settings = targets, settings
        self._home = Path(canonical(str(settings.home)))
        self._first: Future[list[Outcome]] = Future()
        self._reported: set[str] = set()
        self._closing = threading.Event()
        self._starting = threading.Lock()
        self._job: Job | None = None
        self._thread = threading.Thread(target=self._follow, name="documents", daemon=True)

    def __enter__(self) -> Documents:
        for path in self.watched:
            if not Path(path).exists():
                raise UsageError(f"{path} was not found: check the name, and that its drive is mounted.")
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closing.set()
            if self._job:
                self._job.cancel()
        self._thread.join()

    def wait_until_indexed(self) -> None:
        """Raises if there are documents and not one of them can answer."""
        while not wait([self._first], PROGRESS_SECONDS).done:
            if self._job and (step := self._job.progress).total:
                report(f"Ingesting: {step.stage}, {step.done:,} of {step.total:,}")
        outcomes = self._first.result()
        if any(each.status == "failed" for each in outcomes) and not any(each.passages for each in outcomes):
            raise VoiceRagError("No document could be ingested: mend what is named above.")

    def _follow(self) -> None:
        changes = self._changes()
        try:
            next(changes, None)  # Watch first, so that an edit during the first ingest is not missed.
            outcomes = self._ingest(self._targets)
        except Exception as error:
            self._first.set_exception(error)
            return
        if all(outcome.status in ("skipped", "removed") for outcome in outcomes):
            report(f"There are no documents in {', '.join(self.places)} yet.")
        self._first.set_result(outcomes)
        due, is_settling = time.monotonic() + RESCAN_SECONDS, False
        for has_changed in changes:
            # While a file is being written, its many events wait for the next look.
            is_news = has_changed and not is_settling
            if is_news or time.monotonic() >= due:
                is_settling = self._refresh(SETTLE_SECONDS if is_news else 0)
                due = time.monotonic() + (SETTLE_SECONDS if is_settling else RESCAN_SECONDS)

    def _changes(self) -> Iterator[bool]:
        """Several times a second until closing, whether a document has changed."""
        polling = None
        while self.watched and not self._closing.is_set():
            present = self._present()
            is_new_watch = True
            try:
                for batch in watch(
                    *present,
                    watch_filter=self._is_document,
                    stop_event=self._closing,
                    rust_timeout=TICK_MS,
                    yield_on_timeout=True,
                    force_polling=polling,
                    ignore_permission_denied=True,
                ):
                    yield is_new_watch or bool(batch)  # A change between two watches makes no event.
                    is_new_watch = False
                    # A watch stays with the file that it began on, even when another takes its name.
                    if self._present() != present or any(path in present for _, path in batch):
                        break
            except OSError, RuntimeError:  # The system's limit on watches is reached, or a path just went.
                polling = True if self._present() == present else polling
                self._closing.wait(TICK_MS / 1000)
                yield False

    def _present(self) -> dict[str, str]:
        """The watched paths that exist, each with its identity on disk."""
        present = {}
        for path in self.watched:
            with suppress(OSError):
                present[path] = identity(Path(path).stat())
        return present

    def _is_document(self, _: Change, changed: str) -> bool:
        path = Path(changed)
        for root in filter(path.is_relative_to, self.watched):
            is_own_state = path.is_relative_to(self._home) and not Path(root).is_relative_to(self._home)
            if not is_own_state and not any(map(passed_over, path.relative_to(root).parts)):
                return True
        return False

    def _refresh(self, delay: float) -> bool:
        """Ingests again, and says whether a file was still being written."""
        try:
            return any(
                BEING_WRITTEN in each.reason for each in self._ingest(self.watched, delay, settle=True)
            )
        except RetrievalError as error:
            self._report({str(error)})
            return False

    def _ingest(self, targets: Sequence[str], delay: float = 0, settle: bool = False) -> list[Outcome]:
        with self._starting:
            if self._closing.is_set():
                return []
            job = self._job = Job(self._settings, targets, delay, prune=True, settle=settle)
        outcomes = job.wait()
        self._report({f"Not ingested: {o.source}: {o.reason}" for o in outcomes if o.status == "failed"})
        counts = Counter(outcome.status for outcome in outcomes)
        if counts.keys() & {"added", "updated", "removed"} or (counts and not self._first.done()):
            for outcome in outcomes:
                if outcome.reason and outcome.status in ("added", "updated"):
                    report(f"{outcome.source}: {outcome.reason}")
            report("Documents: " + ", ".join(f"{count} {status}" for status, count in counts.items()))
        return outcomes

    def _report(self, problems: set[str]) -> None:
        """Each problem is told once, however many ingests it lasts."""
        for problem in sorted(problems - self._reported) if not self._closing.is_set() else ():
            report(problem)
        self._reported = problems
