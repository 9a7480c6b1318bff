"""CSV, with commas, semicolons, tabs or bars."""

from collections.abc import Iterator
from pathlib import Path

from ingest.document import TITLE, Block, Document
from ingest.plaintext import csv_rows, decode
from ingest.readers.tables import sheet_blocks


def read(path: Path) -> Document:
    return Document(_blocks(path))


def _blocks(path: Path) -> Iterator[Block]:
    rows = (row for _, row in csv_rows(decode(path.read_bytes())))
    for at, block in enumerate(sheet_blocks(rows)):
        if at == 0:
            yield Block(path.stem.replace("_", " "), level=TITLE)
        yield block
