"""Excel: each visible sheet is a table, with its numbers as the sheet shows them."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from ingest import limits
from ingest.document import TITLE, Block, Document
from ingest.errors import Unreadable
from ingest.readers.office import markup_only
from ingest.readers.tables import sheet_blocks

_NUMBER_FORMAT = re.compile(r"[#,]*0[#0,]*(?:\.(0*)(#*))?(?!.*(E[+-]|\?))")
_LITERAL = re.compile(r'"[^"]*"|\\.|_.|\[[^]]*]')
_CURRENCY = re.compile(r"(?<!\[)[$€£¥]")


def read(path: Path) -> Document:
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it would not save.
        book = load_workbook(markup_only(path), read_only=True, data_only=True)
        blocks = []
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible" and (rows := list(sheet_blocks(_rows(sheet)))):
                name = path.stem if re.fullmatch(r"Sheet ?\d*", sheet.title) else sheet.title
                blocks += [Block(name.replace("_", " "), level=1), *rows]
    hidden = ", ".join(sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible")
    title = [Block(path.stem.replace("_", " "), level=TITLE)] if blocks else []
    return Document(title + blocks, note=f"hidden sheets are left out: {hidden}" if hidden else "")


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # The size that a sheet claims is often wrong, either way.
    cells = size = 0
    for row in sheet.iter_rows():
        texts = [shown(cell.value, cell.number_format) if cell.value is not None else "" for cell in row]
        cells, size = cells + len(texts), size + sum(map(len, texts))
        limits.require_size(size, limits.TEXT_BYTES, "its text")
        if cells > limits.SHEET_CELLS:
            raise Unreadable(
                f"too large: a sheet is over the limit of {limits.SHEET_CELLS:,} cells; split it"
            )
        yield texts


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
    if pattern := _NUMBER_FORMAT.search(bare):
        places = len(pattern[1] or "")
        most = Decimal(10) ** -(places + len(pattern[2] or ""))
        number = number.quantize(most, ROUND_HALF_UP, Context(prec=400)).normalize()
        places = max(places, len(f"{number:f}".partition(".")[2]))
        width = len(bare) if set(bare) == {"0"} else 1
        text = f"{number:0{width}{',' if ',' in pattern[0] else ''}.{places}f}"
    else:
        text = f"{number.normalize():f}"
    currency = _CURRENCY.search(positive)
    return f"{'-' if value < 0 else ''}{currency[0] if currency else ''}{text}{'%' if '%' in bare else ''}"
