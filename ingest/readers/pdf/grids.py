"""Joins the lines of a table or form into rows, and finds its header."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ingest.readers.pdf.layout import Grid, Rule, Run, ruled_off, split_at
from ingest.readers.tables import Row, is_header

LONGEST_NAME_WORDS = 8
_LINE_NUMBER = re.compile(r"(?:\d{1,4}\.?)?")
_LEADING_FIGURE = re.compile(r"[-+=( ]*[$€£]?\d[\d.,]*(%|\)|$| [-+$\d]|(?<=\.\d\d) )|[$€£]\d")


def table(grid: Grid, rules: Sequence[Rule], carried: Row = ()) -> tuple[Row, list[Row]]:
    """The header, if there is one, and the rows. `carried` heads a table that may continue here."""
    groups = _row_lines(grid, rules)
    rows: list[Row] = [_cells(group, grid) for group in groups]
    bold = [all(run.bold for line in group for run in line) for group in groups]
    marked = len(rows) > 1 and bold[0] and not bold[1]
    if len(carried) == len(rows[0]) and carried != rows[0] and not marked:
        return carried, rows
    labels = all(group[0][0].bold for group in groups) and not marked
    crowded = any(len(column) > 1 for column in split_at(groups[0][0], grid.gutters))
    names = all(rows[0][1:]) and all(len(cell.split()) <= LONGEST_NAME_WORDS for cell in rows[0])
    used = all(any(column[1:]) for column in zip(*rows, strict=True))
    if names and (used or marked) and not labels and not crowded and is_header(rows, marked):
        return rows[0], rows[1:]
    # A form numbers its empty lines too.
    return (), [row for row in rows if not all(_LINE_NUMBER.fullmatch(cell) for cell in row)]


def _cells(lines: list[list[Run]], grid: Grid) -> list[str]:
    columns = split_at([run for line in lines for run in line], grid.gutters)
    return [" ".join(run.text.removeprefix("• ") for run in column) for column in columns]


def _row_lines(grid: Grid, rules: Sequence[Rule]) -> list[list[list[Run]]]:
    """Between the rules of a ruled table, lines are one row unless each has its own figure."""
    steps = [below[0].middle - above[0].middle for above, below in pairwise(grid.lines)]
    usual = median(steps or [0])
    ruled = ruled_off(grid.lines, grid.gutters[-1], rules)
    boxed = sum(ruled) >= 2
    groups = [[grid.lines[0]]]
    for line, step, rule in zip(grid.lines[1:], steps, ruled, strict=True):
        above, cells = _cells(groups[-1][-20:], grid), _cells([line], grid)
        # A label may stand level with the middle of its row.
        wrapped = not cells[0] or not above[0] or step < 0.8 * usual or _mid_sentence(above, cells)
        figures = [bool(_LEADING_FIGURE.match(cell)) for cell in above]
        second_figure = any(had and _LEADING_FIGURE.match(c) for had, c in zip(figures, cells, strict=True))
        same_box = boxed and not (any(figures[1:]) and cells[0][:1].isupper())
        if not rule and not second_figure and (same_box or (wrapped and step < 1.7 * line[0].size)):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _mid_sentence(above: Row, cells: Row) -> bool:
    lower = [(upper, cell[0].islower()) for upper, cell in zip(above, cells, strict=True) if cell]
    return all(low and upper[:1].isupper() for upper, low in lower) or any(
        low and upper.count(" ") >= 4 and not upper.endswith(".") for upper, low in lower
    )
