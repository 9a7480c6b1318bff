"""Turns a grid of cells into rows that make sense alone, read aloud."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice, repeat

from ingest import limits
from ingest.document import Block, tidy
from ingest.errors import Unreadable
from ingest.speakable.forms import UNTICKED, filled_in, has_fields, is_bare_sign, prose_of
from retrieval.words import sentences

Row = Sequence[str]
Cell = tuple[str, str]
"""The name of a column, and a value in it."""

LOOKAHEAD = 20
ROW_WORDS = 60
"""As many as the agent quotes at once."""
_FIGURE = re.compile(r"[-+(]? ?[$€£]? ?\d[\d.,/ -]*%?\)?")
_BARE_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_BLANK_WORD = re.compile(r"[-–—?]*|\W*(n/?a|none|null|tbd|tbc|free|varies|yes|no)\W*", re.IGNORECASE)
_UNITS_LABEL = re.compile(r"-?|units?:?|[(\[].*", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[]?(?:in )?(?:[%$€£]|percent|usd|eur|gbp|dollars|euros|pounds|(?:hour|day|week|month|year)s)[)\]]?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d")


def row_blocks(header: Row, rows: Iterable[Row], page: int | None = None) -> Iterator[Block]:
    """Each row as "Column: value; Column: value." With no header, as "First cell: value; value."."""
    rows = iter(rows)
    top = [[*map(tidy, row)] for row in islice(rows, LOOKAHEAD)]
    names = [tidy(name).rstrip(":") for name in header]
    units: Row = ()
    if not any(names) and _runs_sideways(top):
        names, *top = map(list, zip(*top, strict=True))
    elif any(names) and _are_units(top):
        units, *top = top
    has_rows = False
    for row in chain(top, ([*map(tidy, row)] for row in rows)):
        if len(row) > limits.TABLE_COLUMNS and any(row[limits.TABLE_COLUMNS :]):
            raise Unreadable(
                f"too wide: a table is over the limit of {limits.TABLE_COLUMNS:,} columns; split it"
            )
        if any(cell and cell != name for name, cell in zip(chain(names, repeat("")), row, strict=False)):
            has_rows = True
            yield from _row(names, [*map(_with_unit, row, chain(units, repeat("")), strict=False)], page)
    if any(names) and not has_rows:
        yield from row_blocks([], [header], page)


def _row(names: Row, row: Row, page: int | None) -> Iterator[Block]:
    if any(has_fields(cell) or is_bare_sign(cell) for cell in row):
        label, *values = row
        if UNTICKED in label and any(UNTICKED in value for value in values):
            return
        values = ["" if is_bare_sign(value) else filled_in(value) for value in values]
        if not any(values):
            if prose := prose_of(label):
                yield Block(prose, page)
            return
        if label == UNTICKED:  # A checklist, laid out as a table.
            yield Block(" ".join([label, *values]), page)
            return
        # Beside its explanation, a choice is only the name of its row.
        row = [filled_in(label.removeprefix(UNTICKED).strip()), *values]
    cells = [(name, cell) for name, cell in zip(chain(names, repeat("")), row, strict=False) if cell]
    for part in _parts(cells) if any(names) and cells else filter(None, [cells]):
        first, *rest = (f"{name}: {cell}" if name else cell for name, cell in part)
        text = (
            "; ".join([first, *rest]) if any(names) or not rest else f"{first.rstrip(':')}: {'; '.join(rest)}"
        )
        yield Block(text if text[-1] in ".?!:" else f"{text}.", page, whole=True)


def _parts(cells: list[Cell]) -> Iterator[list[Cell]]:
    """A row too long to say at once comes in parts, each led by its first cell and with its column names."""
    lead, *rest = cells
    room = ROW_WORDS - _words(lead)
    if sum(map(_words, rest)) <= room or room < ROW_WORDS // 3:
        yield cells
        return
    part: list[Cell] = []
    used = 0
    for name, value in rest:
        for at, sentence in enumerate(sentences(value) if _words((name, value)) > room else [value]):
            if part and used + _words((name, sentence)) > room:
                yield [lead, *part]
                part, used = [], 0
            if at and part:
                part[-1] = name, f"{part[-1][1]} {sentence}"
                used += _words(("", sentence))
            else:
                part.append((name, sentence))
                used += _words((name, sentence))
    yield [lead, *part]


def _words(cell: Cell) -> int:
    return sum(len(text.split()) for text in cell)


def _runs_sideways(rows: Sequence[Row]) -> bool:
    """Whether the names are down the first column: a row of figures on top, and rows of words below."""
    if not 1 < len(rows) < LOOKAHEAD or len(rows[0]) < 3:
        return False
    if not all(len(row) == len(rows[0]) and all(row) and not is_figure(row[0]) for row in rows):
        return False
    return all(map(is_figure, rows[0][1:])) and any(all(" " in cell for cell in row[1:]) for row in rows)


def _are_units(rows: Sequence[Row]) -> bool:
    """Whether the first row under a header only gives the units of the figures below it."""
    if len(rows) < 2 or not any(rows[0][1:]):
        return False
    label, *others = rows[0]
    if not _UNITS_LABEL.fullmatch(label) and not all(map(_UNIT.fullmatch, filter(None, others))):
        return False
    columns = list(zip(*rows[:3], strict=False))[1:]
    given = [(unit, below) for unit, *below in columns if unit.strip("-–—")]
    are_words = not any(_BLANK_WORD.fullmatch(unit) or is_figure(unit) or len(unit) > 20 for unit, _ in given)
    return are_words and any(all(map(is_figure, below)) for _, below in given)


def _with_unit(cell: str, unit: str) -> str:
    unit = unit.strip("()[] -–—").removeprefix("in ")
    if not unit or not _BARE_NUMBER.fullmatch(cell):
        return cell
    if unit[0] in "$€£":
        return unit[0] + cell + unit[1:]
    return cell + unit if unit[0] == "%" else f"{cell} {unit}"


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def is_header(rows: Sequence[Row], marked: bool = False) -> bool:
    """Whether the first row names the columns. Two columns are often labels and values instead."""
    first = [cell.strip() for cell in rows[0]]
    if len(rows) < 2 or any(
        is_figure(cell) and not (_YEAR.fullmatch(cell) or (marked and cell.isdigit())) for cell in first
    ):
        return False
    to_fill_in = any(
        is_bare_sign(a) and is_bare_sign(b.strip(" _")) for a, b in zip(first, rows[1], strict=False)
    )
    if to_fill_in or any(map(has_fields, first)):
        return False
    if marked or len(first) != 2:
        return marked or (all(len(cell) < 80 for cell in first) and sum(map(bool, first)) * 2 > len(first))
    values = [row[1] for row in rows[1:] if len(row) > 1]
    if first[0].endswith(":") or any(character.isdigit() for character in _YEAR.sub("", first[1])):
        return False
    return all(any(map(str.isdigit, value)) or len(value) > 2 * len(first[1]) for value in values)


def grid_blocks(rows: Iterable[Row], page: int | None = None, marked: bool = False) -> Iterator[Block]:
    """A table as people lay it out, perhaps under a title or notes. `marked` says that it has a header."""
    filled = (row for row in ([*map(tidy, row)] for row in rows) if any(row))
    top = list(islice(filled, LOOKAHEAD))
    widest = max(map(_width, top), default=0)
    if widest < 2:
        yield from (Block(" ".join(row), page) for row in chain(top, filled))
        return
    start = next(at for at, row in enumerate(top) if _may_head(row, widest))
    above, header = top[:start], list[str]()
    if is_header(top[start:], marked):
        header, start = top[start], start + 1
        if above and _width(above[-1]) > 1 and len({*filter(None, header)}) < _width(header):
            header = _grouped(above.pop(), header)
    yield from (Block(" ".join(row), page) for row in above)
    yield from row_blocks(header, chain(top[start:], filled), page)


def _grouped(groups: Row, names: Row) -> list[str]:
    """Names that repeat are told apart by the row above them: "Rate Min", "Rate Max", "Fee Min"."""
    spread: Iterator[str] = accumulate(chain(groups, repeat("")), lambda left, group: group or left)
    return [f"{group} {name}".strip() for name, group in zip(names, spread, strict=False)]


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
        name.strip() and not _BLANK_WORD.fullmatch(name.strip()) and all(map(is_figure, below))
        for name, *below in columns
    )


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _may_head(row: Row, widest: int) -> bool:
    """A title or a note such as "Updated, 1 May" fills half the columns at most, from the left."""
    width = _width(row)
    if widest > 2 and width == 2 and any(character.isdigit() for character in row[1]) and row[0].strip():
        return False
    return width * 2 > widest or (width * 2 == widest and not row[0].strip())
