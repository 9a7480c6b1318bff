"""An ingest in a child process, for a server that must go on answering calls meanwhile.

The child reads one JSON request from its standard input, and writes a JSON line for each step and outcome.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from typing import Literal, TextIO

import psutil
from pydantic import SecretStr

from ingest.sync import Outcome, Progress, sync
from retrieval.errors import RetrievalError
from retrieval.settings import RetrievalSettings

MANY_DOCUMENTS = 20
"""An ingest of more gives way to calls. A smaller one must not, or an edit would wait for a quiet moment."""


@dataclass(frozen=True)
class Step:
    """How far a job is: pages while fetching, documents while reading, passages while embedding."""

    stage: Literal["starting", "waiting", "fetching", "reading", "embedding"] = "starting"
    done: int = 0
    total: int = 0
    source: str = ""


class Job:
    """`options` are the keyword arguments of `sync`. A `delay`, in seconds, is spent on slow imports."""

    def __init__(
        self, settings: RetrievalSettings, targets: Sequence[str], delay: float = 0, **options: bool
    ) -> None:
        self.progress = Step()
        self._result: Future[list[Outcome]] = Future()
        self._cancelled = False
        fields = {name: getattr(settings, name) for name in RetrievalSettings.model_fields}
        start = time.time() + delay if delay else None
        request = json.dumps(
            {"settings": fields, "targets": [*targets], "start": start, **options}, default=_plain
        )
        command = [sys.executable, "-P", "-m", __name__]
        self._child = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        threading.Thread(target=self._follow, args=[request], name="ingest-job", daemon=True).start()

    def wait(self) -> list[Outcome]:
        """What became of each document. Raises `RetrievalError` if the index was left as it was."""
        return self._result.result()

    def cancel(self) -> None:
        self._cancelled = True
        with suppress(psutil.Error):
            for process in (self._child, *self._child.children(recursive=True)):
                process.kill()

    def _follow(self, request: str) -> None:
        news = {}
        # A child that is killed breaks the pipe, or leaves half a line.
        with suppress(OSError, ValueError), self._child as child:
            with child.stdin as pipe:
                pipe.write(request)
            for news in map(json.loads, child.stdout):
                if "stage" in news:
                    self.progress = Step(**news)
        if "outcomes" in news:
            self._result.set_result([Outcome(**outcome) for outcome in news["outcomes"]])
            return
        cause = "was cancelled" if self._cancelled else "stopped unexpectedly, perhaps for lack of memory"
        self._result.set_exception(
            RetrievalError(news.get("error", f"The ingest {cause}; the index is unchanged."))
        )


def _plain(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


class _Reporter(Progress):
    def __init__(self, pipe: TextIO) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()
        self._embedding = Step("embedding")
        self._all_read = False

    def send(self, news: object) -> None:
        with self._lock:
            print(json.dumps(news), file=self._pipe, flush=True)

    def waiting(self) -> None:
        self.send(asdict(Step("waiting")))

    def fetching(self, source: str, number: int, total: int) -> None:
        self.send(asdict(Step("fetching", number, total, source)))

    def reading(self, source: str, number: int, total: int) -> None:
        if number == 1 and total > MANY_DOCUMENTS:
            psutil.Process().nice(
                getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(psutil.Process().nice(), 10))
            )
        self._all_read = number == total
        self.send(asdict(Step("reading", number, total, source)))

    def chunked(self, passages: int) -> None:
        self._embedding = replace(self._embedding, total=self._embedding.total + passages)

    def embedded(self, passages: int) -> None:
        self._embedding = replace(self._embedding, done=self._embedding.done + passages)
        if self._all_read:
            self.send(asdict(self._embedding))


def _work() -> None:
    # Whatever a library prints must not be taken for a report.
    reporter = _Reporter(os.fdopen(os.dup(sys.stdout.fileno()), "w"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    request = json.load(sys.stdin)
    if start := request.pop("start"):
        import_module("retrieval.stores.edge")
        time.sleep(max(0, start - time.time()))
    try:
        outcomes = sync(RetrievalSettings(**request.pop("settings")), progress=reporter, **request)
    except RetrievalError as error:
        reporter.send({"error": str(error)})
    else:
        reporter.send({"outcomes": [*map(asdict, outcomes)]})


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _work()
