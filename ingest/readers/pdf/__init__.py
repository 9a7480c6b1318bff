"""PDF: columns, tables, headings and scans, without the running headers."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from ingest.document import ITEM, Block, Document, tidy
from ingest.readers.pdf.grids import table
from ingest.readers.pdf.layout import Grid, arrange
from ingest.readers.pdf.margins import without_running_text
from ingest.readers.pdf.pages import Page
from ingest.readers.pdf.paragraphs import LOOSE_END, paragraphs, run_on
from ingest.readers.pdf.parsing import read_pages
from ingest.readers.tables import row_blocks
from retrieval.words import sentences

NAMED_PAGES = 10


def read(path: Path) -> Document:
    pages, lost = read_pages(path)
    sizes: Counter[float] = Counter()
    words: set[str] = set()
    for page in pages:
        for run in page.runs:
            sizes[run.size] += 0 if page.scanned else len(run.text)
            # The first and last words of a line may be halves of one.
            words.update(re.findall(r"\w+", run.text.lower())[1:-1])
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    blocks = _blocks(without_running_text(pages, body_size), body_size, words)
    left_out = {
        "no text could be read": lost,
        "small print that overlaps itself is left out": [page.number for page in pages if page.overprinted],
    }
    note = "; ".join(f"{what} on page {_named(numbers)}" for what, numbers in left_out.items() if numbers)
    return Document(_mended(blocks, words), note=note)


def _named(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:NAMED_PAGES])) + (" and more" if len(numbers) > NAMED_PAGES else "")


def _blocks(pages: Sequence[Page], body_size: float, words: Container[str]) -> Iterator[Block]:
    header: Sequence[str] = ()
    for page in pages:
        for at, part in enumerate([*arrange(page.runs, page.rules), *arrange(page.inset, page.rules)]):
            if not isinstance(part, Grid):
                header = ()
                yield from paragraphs(part.lines, page.number, inf if page.scanned else body_size, words)
                continue
            header, rows = table(part, page.rules, header if at == 0 else ())
            yield from row_blocks(header, rows, page.number)


def _mended(blocks: Iterable[Block], words: Container[str]) -> Iterator[Block]:
    """A sentence that runs on to the next column or page is finished where it began."""
    held = None
    for block in blocks:
        block = replace(block, text=tidy(block.text))
        if not block.text:
            continue
        if held and _runs_on(held, block):
            end, *rest = sentences(block.text) if block.page != held.page else [block.text]
            held = replace(held, text=run_on(held.text, end, words))
            if not rest:
                continue
            block = replace(block, text=" ".join(rest))
        if held:
            yield held
        held = block
    if held:
        yield held


def _runs_on(before: Block, block: Block) -> bool:
    if before.level or before.whole or block.level or block.whole or block.text.startswith(ITEM):
        return False
    if before.text[-1] in '.?!:"' or not 20 < len(before.text) < 5000:
        return False
    return block.text[0].islower() or bool(LOOSE_END.search(before.text[-10:]))
