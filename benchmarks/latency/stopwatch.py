"""Runs the timed calls, and says how busy the machine was, since that bends every figure."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


@contextmanager
def timing(what: str, go: Path | None) -> Iterator[None]:
    """With `go`, it first waits until that file exists, so that the set-up can share a busy machine."""
    if go and not go.exists():
        print(f"Ready to time {what}: waiting for {go}", file=sys.stderr)
        while not go.exists():
            time.sleep(0.5)
    print(f"Timing {what}", file=sys.stderr)
    start, own = time.monotonic(), time.process_time()
    psutil.cpu_percent(percpu=True)
    yield
    seconds, busy = time.monotonic() - start, sum(psutil.cpu_percent(percpu=True)) / 100
    share = (time.process_time() - own) / seconds
    print(f"Took {seconds:.0f} s, with {busy:.2f} cores busy, {share:.2f} in this process", file=sys.stderr)
