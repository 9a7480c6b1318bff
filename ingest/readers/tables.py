"""Turns a grid of cells into rows that make sense alone, read aloud."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, repeat

from ingest.document import Block, tidy

Row = Sequence[str]

LOOKAHEAD = 20
_FIGURE = re.compile(r"[-+(]? ?[$€£]? ?\d[\d.,/ -]*%?\)?")
_BLANK = re.compile(r"\W*(n/?a|none|null|tbd|tbc|free|varies)?\W*", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")


def row_blocks(header: Row, rows: Iterable[Row], page: int | None = None) -> Iterator[Block]:
    """Each row as "Column: value; Column: value." With no header, as "First cell: value; value."."""
    names = [tidy(name).rstrip(":") for name in header]
    named, empty = any(names), True
    for row in rows:
        cells = [
            (name, cell) for name, cell in zip(chain(names, repeat("")), map(tidy, row), strict=False) if cell
        ]
        if cells and not all(name == cell for name, cell in cells):
            empty = False
            first, *rest = (f"{name}: {cell}" if name else cell for name, cell in cells)
            text = (
                "; ".join([first, *rest]) if named or not rest else f"{first.rstrip(':')}: {'; '.join(rest)}"
            )
            yield Block(text if text[-1] in ".?!:" else f"{text}.", page, whole=True)
    if empty and named:
        yield from row_blocks([], [header], page)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def is_header(rows: Sequence[Row], marked: bool = False) -> bool:
    """Whether the first row names the columns. Two columns are often labels and values instead."""
    first = [cell.strip() for cell in rows[0]]
    if len(rows) < 2 or any(
        is_figure(cell) and not (_YEAR.fullmatch(cell) or (marked and cell.isdigit())) for cell in first
    ):
        return False
    if marked or len(first) != 2:
        return marked or (all(len(cell) < 80 for cell in first) and sum(map(bool, first)) * 2 > len(first))
    values = [row[1] for row in rows[1:] if len(row) > 1]
    if first[0].endswith(":") or any(character.isdigit() for character in _YEAR.sub("", first[1])):
        return False
    return all(any(map(str.isdigit, value)) or len(value) > 2 * len(first[1]) for value in values)


def grid_blocks(rows: Iterable[Row], page: int | None = None, marked: bool = False) -> Iterator[Block]:
    """A table as people lay it out, perhaps under a title or notes. `marked` says that it has a header."""
    filled = (row for row in rows if _width(row))
    top = list(islice(filled, LOOKAHEAD))
    widest = max(map(_width, top), default=0)
    if widest < 2:
        yield from (Block(" ".join(row), page) for row in chain(top, filled))
        return
    start = next(at for at, row in enumerate(top) if _may_head(row, widest))
    yield from (Block(" ".join(row), page) for row in top[:start])
    header: Row = ()
    if is_header(top[start:], marked):
        header, start = top[start], start + 1
    yield from row_blocks(header, chain(top[start:], filled), page)


def sheet_blocks(rows: Iterable[Row]) -> Iterator[Block]:
    """A sheet, which may hold several tables. After an empty row, words above figures start a new one."""
    table: list[Row] = []
    for filled, group in groupby(rows, lambda row: _width(row) > 0):
        stretch = list(group) if filled else []
        if table and _starts_table(stretch):
            yield from _sheet_table(table)
            table = []
        table += stretch
    yield from _sheet_table(table)


def _sheet_table(rows: list[Row]) -> Iterator[Block]:
    margin = min((next(at for at, cell in enumerate(row) if cell.strip()) for row in rows), default=0)
    return grid_blocks((row[margin:] for row in rows), marked=True)


def _starts_table(rows: list[Row]) -> bool:
    wide = [row for row in rows[:LOOKAHEAD] if _width(row) > 1]
    if len(wide) < 2 or any(map(is_figure, wide[0])):
        return False
    columns = zip(*wide[:3], strict=False)
    return any(
        name.strip() and not _BLANK.fullmatch(name) and all(map(is_figure, below)) for name, *below in columns
    )


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _may_head(row: Row, widest: int) -> bool:
    """A title or a note such as "Updated, 1 May" fills half the columns at most, from the left."""
    width = _width(row)
    if widest > 2 and width == 2 and any(character.isdigit() for character in row[1]) and row[0].strip():
        return False
    return width * 2 > widest or (width * 2 == widest and not row[0].strip())
