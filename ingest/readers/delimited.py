"""CSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ingest.document import TITLE, Block, Document
from ingest.errors import Unreadable
from ingest.readers.tables import sheet_blocks
from ingest.readers.text import decode

DELIMITERS = "\t;,|"
SAMPLE_ROWS = 100


def read(path: Path) -> Document:
    text = decode(path.read_bytes())
    if named := re.match(r'"?sep=(.)"?\n', text):
        delimiter, text = named[1], text[named.end() :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _evenness(text, candidate))
    return Document(_blocks(path, _rows(text, delimiter)))


def _blocks(path: Path, rows: Iterator[list[str]]) -> Iterator[Block]:
    for at, block in enumerate(sheet_blocks(rows)):
        if at == 0:
            yield Block(path.stem.replace("_", " "), level=TITLE)
        yield block


def _evenness(text: str, delimiter: str) -> tuple[float, int]:
    """The share of rows that it cuts to one width, and that width.

    `csv.Sniffer` is misled by a title, or by decimal commas.
    """
    rows = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in islice(rows, SAMPLE_ROWS) if row]
    return max(((widths.count(width) / len(widths), width) for width in {*widths} - {1}), default=(0, 0))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = (line.rstrip() + "\n" if line.rstrip().endswith('"') else line for line in io.StringIO(text))
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in rows:
            line = rows.line_num
            yield row
    except csv.Error as error:
        raise Unreadable(
            f"the row at line {line + 1} is broken ({error}): check its quotation marks"
        ) from error
