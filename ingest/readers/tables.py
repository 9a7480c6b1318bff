"""Turns a grid of cells into rows that make sense alone, read aloud."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ingest.document import Block, tidy


def row_blocks(
    header: Sequence[str], rows: Iterable[Sequence[str]], page: int | None = None
) -> Iterator[Block]:
    """Each row as "Column: value; Column: value." A header with no rows under it is a row itself."""
    names = [tidy(name).rstrip(":") for name in header]
    empty = True
    for row in rows:
        cells = [(name, tidy(cell)) for name, cell in zip_longest(names, row, fillvalue="")]
        if text := "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell):
            empty = False
            yield Block(text if text[-1] in ".?!" else f"{text}.", page, whole=True)
    if empty and any(names):
        yield from row_blocks([], [header], page)
