"""Puts the text of a page in reading order, from where it stands.

liteparse's own layout runs columns and margin notes into one another, and parts the labels of a form from
their values: benchmarks/ingest_layout.py compares the two.
Here a page is cut along its gutters: into columns where the two sides are independent, and into a grid where
they line up.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from statistics import median

from ingest.readers.tables import is_figure
from ingest.speakable.forms import TICKED, UNTICKED

# Distances are in ems, and were set by reading the passages of published guides, forms and papers.
GUTTER = 0.9
MARKER_GAP = 3
SIGN_GAP = 5
ALIGNED = 0.3
SPACE = 0.12
PROSE_WORDS = 5
TALLEST_ROW_LINES = 20
FEWEST_ROWS = 3
DEEPEST = 12

LEADER = " … "
"""Stands for the dotted line from a name to its price or page."""
BULLET = re.compile(r"[•◦▪■□●○‣·✓➢►*–\-\ue000-\uf8ff]")
BOX = re.compile(f"[{UNTICKED}{TICKED}]")
NUMBER = re.compile(r"\(?(?:\d{1,2}|[A-Za-z]|[ivx]{2,4})[.)]")

Gap = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Run:
    """A stretch of text on one line."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    bold: bool = False

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass(frozen=True, slots=True)
class Rule:
    """A horizontal line drawn on the page."""

    y: float
    left: float
    right: float


@dataclass(frozen=True)
class Lines:
    """Consecutive lines of one column."""

    lines: list[Run]


@dataclass(frozen=True)
class Grid:
    """Lines whose runs fall into the same columns."""

    lines: list[list[Run]]
    gutters: list[Gap]


def arrange(runs: Sequence[Run], rules: Sequence[Rule], depth: int = 0) -> Iterator[Lines | Grid]:
    rows = _rows(runs)
    done = at = 0
    while at < len(rows) and depth < DEEPEST:
        end, gutters = _shared_gutters(rows, at)
        parting = _parting(rows[at:end], gutters, rules)
        if gutters and not parting and (stop := at + _next_table(rows[at:end], gutters[-1], rules)) < end:
            end, gutters = _shared_gutters(rows[:stop], at)
            parting = _parting(rows[at:end], gutters, rules)
        if not gutters:
            at += 1
            continue
        # Lines just above belong to a column too, when they keep clear of its gutter.
        while parting and at > done and _narrowed([parting], rows[at - 1]) and _near(rows[at - 1], rows[at]):
            parting = _narrowed([parting], rows[at - 1])[0]
            at -= 1
        if at > done:
            yield Lines([*map(_joined, rows[done:at])])
        if parting:
            region = [run for row in rows[at:end] for run in row]
            for side in split_at(region, [parting]):
                yield from arrange(side, rules, depth + 1)
        else:
            yield from _grids(rows[at:end], gutters)
        done = at = end
    if done < len(rows):
        yield Lines([*map(_joined, rows[done:])])


def _grids(rows: list[list[Run]], gutters: list[Gap]) -> Iterator[Grid]:
    """Forms stack tables that share only their first gutter. One with more columns is given its own grid."""
    done = at = 0
    while at < len(rows):
        end = _table_end(rows, at, gutters)
        if end - at < FEWEST_ROWS or not (finer := _gutters_of(rows[at:end])):
            at += 1
            continue
        if at > done:
            yield Grid(rows[done:at], gutters)
        yield Grid(rows[at:end], finer)
        done = at = end
    if done < len(rows):
        yield Grid(rows[done:], gutters)


def _table_end(rows: list[list[Run]], start: int, shared: list[Gap]) -> int:
    """Where the rows stop fitting under `start`, if that is a header with more gutters than `shared`."""
    end, gutters = start + 1, [(a.right, b.left) for a, b in pairwise(rows[start])]
    is_finer = any(len(column) > 1 for column in split_at(rows[start], shared))
    if is_finer and not any(is_figure(run.text) for run in rows[start]):
        while end < len(rows) and all(_narrowed([gutter], rows[end]) for gutter in gutters):
            end, gutters = end + 1, _narrowed(gutters, rows[end])
    return end


def _gutters_of(rows: list[list[Run]]) -> list[Gap]:
    return _narrowed([(-inf, inf)], [run for row in rows for run in row])[1:-1]


def _rows(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that share a line, top to bottom, with neighbours joined."""
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.middle):
        if rows and run.middle - rows[-1][0].middle < max(run.size, rows[-1][0].size) / 2:
            rows[-1].append(run)
        else:
            rows.append([run])
    return [_phrases(sorted(row, key=lambda run: run.left)) for row in rows]


def _phrases(row: list[Run]) -> list[Run]:
    groups = [[row[0]]]
    for before, run in pairwise(row):
        reach = _reach(before.text, run.text) if len(groups[-1]) == 1 else GUTTER
        if run.left - before.right < reach * max(run.size, before.size):
            groups[-1].append(run)
        else:
            groups.append([run])
    return [*map(_joined, groups)]


def _reach(opening: str, following: str) -> float:
    """How far the first thing in a phrase may stand from the rest: a bullet or a sign is set well apart."""
    if opening in ("+", "$") and (is_figure(following) or following == "-"):
        return SIGN_GAP
    return MARKER_GAP if any(kind.fullmatch(opening) for kind in (BULLET, BOX, NUMBER)) else GUTTER


def _joined(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    text = runs[0].text + "".join(
        run.text
        if abs(run.left - before.right) < SPACE * run.size and run.size == before.size
        else f" {run.text}"
        for before, run in pairwise(runs)
    )
    words = [run for run in runs if not (BULLET.fullmatch(run.text) or BOX.fullmatch(run.text))] or runs
    return replace(
        max(words, key=lambda run: len(run.text)),
        text=text,
        left=runs[0].left,
        right=max(run.right for run in runs),
        bold=all(run.bold for run in words),
    )


def _shared_gutters(rows: list[list[Run]], start: int) -> tuple[int, list[Gap]]:
    """How far down from `start` the rows keep a gutter open, and the gutters that they keep."""
    opening = rows[start] if len(rows[start]) > 1 else _beside(rows, start)
    gutters = [(a.right, b.left) for a, b in pairwise(opening)]
    end, shared = start + 1, len(rows[start]) > 1
    while gutters and end < len(rows):
        narrowed = _narrowed(gutters, rows[end])
        apart = not _near(rows[end - 1], rows[end])
        if not narrowed or (apart and len(narrowed) < len(gutters)):
            break
        gutters, end = narrowed, end + 1
    if not gutters or end - start < 2 or (shared and _one_wide_space(rows[start:end])):
        return start + 1, []
    # The first row does not show every gutter: a header often leaves its first cell empty.
    return end, _gutters_of(rows[start:end])


def _next_table(rows: list[list[Run]], gutter: Gap, rules: Sequence[Rule]) -> int:
    """How many rows stand before another table: bold words after a space, or a rule after many lines."""
    unruled = 0
    for at, ruled in enumerate(ruled_off(rows, gutter, rules), 1):
        space = rows[at][0].top - max(run.bottom for run in rows[at - 1])
        header = space > 1.2 * rows[at][0].size and all(r.bold and not is_figure(r.text) for r in rows[at])
        if (header and at > 1) or (ruled and unruled > TALLEST_ROW_LINES):
            return at
        unruled = 0 if ruled else unruled + 1
    return len(rows)


def _one_wide_space(rows: list[list[Run]]) -> bool:
    """Justified text leaves a wide space that the short last line of its paragraph seems to keep open."""
    return all(len(row) == 1 and row[0].left < rows[0][0].right for row in rows[1:])


def _beside(rows: list[list[Run]], start: int) -> list[Run]:
    """This row with the next, when they stand side by side at heights that do not quite match."""
    if start + 1 < len(rows) and rows[start + 1][0].top < rows[start][0].bottom + rows[start][0].size:
        runs = sorted(rows[start] + rows[start + 1], key=lambda run: run.left)
        if all(b.left - a.right >= GUTTER * min(a.size, b.size) for a, b in pairwise(runs)):
            return runs
    return []


def _narrowed(gutters: list[Gap], row: list[Run]) -> list[Gap]:
    for run in row:
        pieces = []
        for left, right in gutters:
            if run.right <= left or run.left >= right:
                pieces.append((left, right))
            else:
                sides = (left, run.left), (run.right, right)
                pieces += [side for side in sides if side[1] - side[0] >= GUTTER * 0.7 * run.size]
        gutters = pieces
    return gutters


def _near(above: list[Run], below: list[Run]) -> bool:
    return below[0].top - max(run.bottom for run in above) < 2.5 * above[0].size


def _parting(rows: list[list[Run]], gutters: list[Gap], rules: Sequence[Rule]) -> Gap | None:
    """The gutter whose two sides have least to do with each other. None if all belong to one grid."""
    columns = split_at([run for row in rows for run in row], gutters)
    independence = []
    for at, gutter in enumerate(gutters):
        left, right = sum(map(len, columns[: at + 1])), sum(map(len, columns[at + 1 :]))
        if sum(ruled_off(rows, gutter, rules)) >= max(1 if len(rows) < 6 else 2, len(rows) // 8):
            continue
        if (_is_prose(columns[at]) and _is_prose(columns[at + 1])) or _is_form(rows, gutter[1]):
            independence.append((1.0, gutter))
        elif min(left, right) >= 3:
            independence.append((1 - max(_aligned(rows, gutter[1])), gutter))
    score, gutter = max(independence, default=(0, (0, 0)))
    return gutter if score > 0.3 else None


def ruled_off(rows: list[list[Run]], gutter: Gap, rules: Sequence[Rule]) -> list[bool]:
    """For each row but the first, whether a rule above it runs across the gutter."""
    heights = sorted(rule.y for rule in rules if rule.left <= gutter[0] and rule.right >= gutter[1])
    return [
        bisect(heights, above[0].middle) < bisect(heights, row[0].middle) for above, row in pairwise(rows)
    ]


def split_at(runs: Sequence[Run], gutters: list[Gap]) -> list[list[Run]]:
    columns: list[list[Run]] = [[] for _ in range(len(gutters) + 1)]
    for run in runs:
        columns[sum(run.left >= edge for _, edge in gutters)].append(run)
    return columns


def _is_prose(column: list[Run]) -> bool:
    return len(column) >= 2 and median(run.text.count(" ") + 1 for run in column) >= PROSE_WORDS


def _aligned(rows: list[list[Run]], edge: float) -> tuple[float, float]:
    """For each side of a gutter, the share of its rows that are level with something on the other side."""
    level = sum(
        any(a.left < edge <= b.left and abs(a.middle - b.middle) < ALIGNED * a.size for a, b in pairwise(row))
        for row in rows
    )
    return level / sum(row[0].left < edge for row in rows), level / sum(row[-1].left >= edge for row in rows)


def _is_form(rows: list[list[Run]], edge: float) -> bool:
    """Whether each side of a gutter has bold labels with values of its own."""
    labelled = Counter(
        a.left < edge
        for row in rows
        for a, b in pairwise(row)
        if a.bold and not b.bold and (a.left < edge) == (b.left < edge)
    )
    return min(labelled[True], labelled[False]) >= 3
