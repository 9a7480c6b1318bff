"""What `ingest` and `docs` show: a progress bar, then what became of each document."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Column

from ingest.moves import missing_note
from ingest.sync import Outcome, Progress
from voice_agent.cli.display import counted, printable

LISTED = 20
"""Documents of one status that are named before the rest are counted. Failures are always named."""


class _Bar(Progress):
    def __init__(self, bars: Bars) -> None:
        self._bars = bars
        self._documents = bars.add_task("Looking for changes", total=None)
        self._passages = bars.add_task("Embedding passages", total=0, visible=False)
        self._chunked = 0

    def waiting(self) -> None:
        print("Waiting for another ingest to finish", file=sys.stderr)

    def missing(self, place: str) -> None:
        print(printable(missing_note(place)), file=sys.stderr)

    def fetching(self, source: str, number: int, total: int) -> None:
        self._bars.update(self._documents, description="Downloading pages", completed=number, total=total)

    def reading(self, source: str, number: int, total: int) -> None:
        name = printable(PurePath(source).name)
        self._bars.update(self._documents, description=f"Reading {name}", completed=number, total=total)

    def chunked(self, passages: int) -> None:
        self._chunked += passages
        self._bars.update(self._passages, total=self._chunked, visible=True)

    def embedded(self, passages: int) -> None:
        self._bars.update(self._passages, advance=passages, visible=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn on standard error, and only on a terminal."""
    console = Console(stderr=True)
    label = TextColumn("{task.description}", markup=False, table_column=Column(width=40, no_wrap=True))
    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        yield _Bar(bars)


def print_outcomes(outcomes: Sequence[Outcome], as_json: bool) -> None:
    if as_json:
        for outcome in outcomes:
            print(json.dumps(outcome.to_json()))
        return
    counts: Counter[str] = Counter()
    for outcome in sorted(outcomes, key=lambda outcome: outcome.status == "failed"):
        counts[outcome.status] += 1
        if outcome.status == "failed":
            sys.stdout.flush()
            print(_line(outcome), file=sys.stderr)
        elif (outcome.reason and outcome.status != "skipped") or (
            outcome.status != "unchanged" and counts[outcome.status] <= LISTED
        ):
            print(_line(outcome))
    if len(outcomes) > 1 or counts["unchanged"]:
        unnamed = any(counts[status] > LISTED for status in ("added", "updated", "removed", "skipped"))
        total = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        passages = counted(sum(outcome.passages for outcome in outcomes), "passage")
        print(f"{total}; {passages}." + (" --json names every document." if unnamed else ""))


def _line(outcome: Outcome) -> str:
    size = counted(outcome.passages, "passage") if outcome.status in ("added", "updated") else ""
    detail = "; ".join(filter(None, (size, outcome.reason)))
    return printable(f"{outcome.status:<8} {short(outcome.source)}" + (f": {detail}" if detail else ""))


def short(source: str) -> str:
    """A path as seen from the working folder, when it is inside it."""
    with suppress(ValueError):
        return str(PurePath(source).relative_to(Path.cwd()))
    return source
