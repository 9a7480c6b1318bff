"""Excel: each visible sheet is a table, with its numbers as the sheet shows them."""

import re
import warnings
from collections.abc import Iterator, Set
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import column_index_from_string

from ingest import limits
from ingest.document import TITLE, Block, Document, within_limit
from ingest.errors import Unreadable
from ingest.marks import raised
from ingest.readers.office import markup_only
from ingest.readers.tables import sheet_blocks

LAST_COLUMN = 16_384

_NUMBER_FORMAT = re.compile(r"[#,]*0[#0,]*(?:\.(0*)(#*))?")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_UNCALCULATED = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_HIDDEN = re.compile(
    rb'<(?:\w+:)?(row|col)\b[^<>]*? (?:hidden="(?:1|true)"|(?:ht|width)="0(?:\.0*)?")[^<>]*>'
)
_NUMBERED = re.compile(rb' (r|min|max)="(\d+)"')
_LITERAL = re.compile(r'"[^"]*"|\\.|_.|\[[^]]*]')
_UNIT = re.compile(r'[0#%][\\ ]*"([A-Za-z /.]*[A-Za-z][A-Za-z /.]*)"$')
_CURRENCY = re.compile(r"(?<!\[)[$€£¥]")


def read(path: Path) -> Document:
    blocks: list[Block] = []
    hidden, partly_hidden, uncalculated = [], [], []
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it would not save.
        load = cache(partial(load_workbook, markup_only(path), data_only=True, rich_text=True))
        for sheet in load(read_only=True).worksheets:
            if sheet.sheet_state != "visible":
                hidden.append(sheet.title)
                continue
            markup = _markup(sheet)
            sheet.reset_dimensions()  # The size that a sheet claims is often wrong, either way.
            if (
                b"<is><r>" in markup
            ):  # Streaming loses the formatting of strings that are stored in their cells.
                sheet = load(read_only=False)[sheet.title]
            if _UNCALCULATED.search(markup):
                uncalculated.append(sheet.title)
            rows_hidden, columns_hidden = _hidden(markup)
            if rows_hidden or columns_hidden:
                partly_hidden.append(sheet.title)
            if rows := within_limit(sheet_blocks(_rows(sheet, markup, rows_hidden, columns_hidden))):
                name = path.stem if re.fullmatch(r"Sheet ?\d*", sheet.title) else sheet.title
                blocks = within_limit([*blocks, Block(name.replace("_", " "), level=1), *rows])
    left_out = {
        "hidden sheets are left out": hidden,
        "hidden rows or columns are left out": partly_hidden,
        "formulas have no saved value until a spreadsheet program saves the file": uncalculated,
    }
    note = "; ".join(f"{reason}: {', '.join(names)}" for reason, names in left_out.items() if names)
    return Document([Block(path.stem.replace("_", " "), level=TITLE), *blocks] if blocks else [], note=note)


def _markup(sheet: Any) -> bytes:
    """A streamed sheet tells of neither merged cells nor formulas, and has no public way to its XML."""
    with sheet._get_source() as source:
        return bytes(source.read())


def _hidden(markup: bytes) -> tuple[set[int], set[int]]:
    """The rows, counted from 1, and the columns, counted from 0, that are hidden or have no size."""
    rows: set[int] = set()
    columns: set[int] = set()
    for tag in _HIDDEN.finditer(markup):
        numbers = {name: int(number) for name, number in _NUMBERED.findall(tag[0])}
        if tag[1] == b"col":
            columns.update(range(numbers[b"min"] - 1, min(numbers[b"max"], LAST_COLUMN)))
        else:
            rows.add(numbers[b"r"])
    return rows, columns


def _rows(sheet: Any, markup: bytes, rows_hidden: Set[int], columns_hidden: Set[int]) -> Iterator[list[str]]:
    """A cell that is merged down several rows is repeated in each."""
    merged_down = {
        (int(top), column_index_from_string(column.decode()) - 1): int(bottom)
        for column, top, bottom in _MERGED.findall(markup)
    }
    above: dict[int, tuple[str, int]] = {}
    # A table's style, or a condition, may give a fill to cells that have none of their own.
    is_on_white = b"tablePart" not in markup and b"conditionalFormatting" not in markup
    cells = size = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        texts = ["" if cell.value is None else _text(cell, is_on_white) for cell in row]
        for column, text in enumerate(texts):
            if bottom := merged_down.get((number, column)):
                above[column] = text, bottom
            elif column in above and number <= above[column][1]:
                texts[column] = above[column][0]
        cells, size = cells + len(texts) + 1, size + sum(map(len, texts))
        limits.require_size(size, limits.TEXT_BYTES, "its text")
        if cells > limits.SHEET_CELLS:
            raise Unreadable(
                f"too large: a sheet is over the limit of {limits.SHEET_CELLS:,} cells; split it"
            )
        label = next((cell for cell in row if cell.value is not None), None)
        is_withdrawn = label is not None and label.font.strike and not _text(label, is_on_white)
        if number not in rows_hidden and not is_withdrawn:
            yield [text for column, text in enumerate(texts) if column not in columns_hidden]


def _text(cell: Any, is_on_white: bool) -> str:
    """What a reader sees in a cell, without what is struck out."""
    font = cell.font
    is_white_on_white = is_on_white and _is_white(font.color) and not cell.fill.fill_type
    is_camouflaged = cell.fill.fill_type == "solid" and font.color == cell.fill.fgColor
    if is_white_on_white or is_camouflaged or _is_formatted_away(cell.value, cell.number_format):
        return ""
    if isinstance(cell.value, CellRichText):
        return "".join(_styled(str(run), getattr(run, "font", font)) for run in cell.value)
    return _styled(shown(cell.value, cell.number_format), font)


def _is_formatted_away(value: object, number_format: str) -> bool:
    """A format's sections are for positive numbers, negative ones, zero and text. An empty one hides."""
    sections = number_format.split(";")
    at = (value < 0) + 2 * (value == 0) if isinstance(value, int | float) else 3
    return len(sections) > max(at, 1) and sections[at].strip('" ') == ""


def _styled(text: str, font: Any) -> str:
    return "" if font.strike else raised(text) if font.vertAlign == "superscript" else text


def _is_white(colour: Any) -> bool:
    if colour is None or colour.tint:
        return False
    return bool(colour.value == 0 if colour.type == "theme" else str(colour.value).upper().endswith("FFFFFF"))


def shown(value: object, number_format: str) -> str:
    """A rate is stored as 0.0625 and shown as 6.25%, which is what a caller should hear."""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date) and not isinstance(value, datetime):
        return f"{value:%B} {value.day}, {value.year}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    positive = number_format.split(";")[0]
    bare = _LITERAL.sub("", positive)
    number = Decimal(f"{abs(value):.15g}") * (100 if "%" in bare else 1)
    unit = ""
    if (pattern := _NUMBER_FORMAT.search(bare)) and not re.search(r"E[+-]|\?|0,+(?![#0,])", bare):
        unit = f" {words[1].strip()}" if (words := _UNIT.search(positive)) else ""
        places = len(pattern[1] or "")
        most = Decimal(10) ** -(places + len(pattern[2] or ""))
        number = number.quantize(most, ROUND_HALF_UP, Context(prec=400)).normalize()
        places = max(places, len(f"{number:f}".partition(".")[2]))
        width = len(bare) if set(bare) == {"0"} else 1
        text = f"{number:0{width}{',' if ',' in pattern[0] else ''}.{places}f}"
    else:
        text = f"{number.normalize():f}"
    currency = _CURRENCY.search(positive)
    sign, percent = "-" if value < 0 else "", "%" if "%" in positive else ""
    return f"{sign}{currency[0] if currency else ''}{text}{percent}{unit}"
