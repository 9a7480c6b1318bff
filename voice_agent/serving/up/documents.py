"""Keeps the index in step with the paths given to `up`. Each ingest is a child, so no call waits on it."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ingest.targets import canonical, is_url
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.worker.supervisor import report

LOOK_SECONDS = 0.5
RETRY_SECONDS = 30


@dataclass(frozen=True)
class Ingested:
    counts: Counter[str]
    failures: tuple[str, ...]
    broke: bool
    """The ingest itself failed, as when the index is out of reach, and has said why."""


def snapshot(paths: Sequence[str], home: Path) -> dict[str, tuple[int, int, int]]:
    """The size and times of each file. Unlike change events, this sees network and remounted drives."""
    files = {}
    seen = {home.resolve()}
    pending = [Path(path) for path in paths]
    while pending:
        path = pending.pop()
        with suppress(OSError):
            if not path.is_dir():
                status = path.stat()
                files[str(path)] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            elif (real := path.resolve()) not in seen or str(path) in paths:
                seen.add(real)
                pending += (child for child in path.iterdir() if not child.name.startswith((".", "~$")))
    return files


class Documents:
    """Ingests once on entry, in the background, and again whenever the files have changed and settled."""

    def __init__(self, targets: Sequence[str], home: Path) -> None:
        self.watched = [canonical(target) for target in targets if not is_url(target)]
        self._targets, self._home = targets, home
        self._first: Future[Ingested] = Future()
        self._closing = threading.Event()
        self._spawning = threading.Lock()
        self._child: psutil.Popen | None = None
        self._thread = threading.Thread(target=self._follow, name="documents", daemon=True)

    def __enter__(self) -> Documents:
        for path in self.watched:
            if not Path(path).exists():
                raise UsageError(f"{path} was not found: check the name, and that its drive is mounted.")
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._spawning, suppress(psutil.Error):
            self._closing.set()
            if self._child and self._child.poll() is None:
                for process in (self._child, *self._child.children(recursive=True)):
                    process.kill()
        self._thread.join()

    def wait_until_indexed(self) -> None:
        """Raises if no document went in, since the sample would then answer in their place."""
        first = self._first.result()
        if first.broke or (first.failures and first.counts.keys() <= {"failed", "skipped"}):
            raise VoiceRagError("No document could be ingested: mend what is named above.")

    def _follow(self) -> None:
        try:
            indexed = previous = snapshot(self.watched, self._home)
            last = self._ingest(self._targets)
        except Exception as error:
            self._first.set_exception(error)
            return
        self._first.set_result(last)
        pause = LOOK_SECONDS
        while self.watched and not self._closing.wait(RETRY_SECONDS if last.broke else pause):
            began = time.monotonic()
            current = snapshot(self.watched, self._home)
            # However many files there are, looking takes a twentieth of one core at most.
            pause = max(LOOK_SECONDS, 20 * (time.monotonic() - began))
            if last.broke or (current != indexed and current == previous):
                indexed, last = current, self._ingest(self.watched, known=last.failures)
            previous = current

    def _ingest(self, targets: Sequence[str], known: Sequence[str] = ()) -> Ingested:
        command = [sys.executable, "-P", "-m", "voice_agent", "ingest", "--json", "--", *targets]
        with self._spawning:
            if self._closing.is_set():
                return Ingested(Counter(), (), broke=True)
            child = self._child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if self._first.done():
            with suppress(psutil.Error):
                child.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if os.name == "nt" else 19)
        lines = child.communicate()[0].splitlines()
        outcomes = [] if self._closing.is_set() else [json.loads(line) for line in lines]
        counts = Counter(outcome["status"] for outcome in outcomes)
        failures = tuple(f"{o['source']}: {o['reason']}" for o in outcomes if o["status"] == "failed")
        for failure in failures:
            if failure not in known:
                report(f"Not ingested: {failure}")
        if counts.keys() & {"added", "updated", "removed"} or (counts and not self._first.done()):
            report("Documents: " + ", ".join(f"{count} {status}" for status, count in counts.items()))
        # Status 2 is a folder with no documents yet.
        return Ingested(counts, failures, broke=not outcomes and child.returncode not in (0, 2))
