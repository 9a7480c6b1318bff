"""PDF: columns, tables, headings and scans, without the running headers."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from ingest.document import ITEM, Block, Document, tidy
from ingest.errors import Unreadable
from ingest.readers.pdf.grids import table
from ingest.readers.pdf.layout import BOX, Grid, Run, arrange
from ingest.readers.pdf.margins import without_running_text
from ingest.readers.pdf.pages import TURNED_SIZE, Page
from ingest.readers.pdf.paragraphs import LOOSE_END, paragraphs, run_on
from ingest.readers.pdf.parsing import read_pages
from ingest.readers.tables import row_blocks
from ingest.speakable.examples import MENTION, STAMP
from ingest.speakable.forms import BLANK, is_bare_sign, prose_of
from retrieval.words import sentences

NAMED_PAGES = 10
BLANK_FORM_FIELDS = 20
INSET_LEVEL = 1000
"""Puts a specimen's headings below all those of the text around it."""

_LINE_NUMBER = re.compile(r"\d{3,4}\.")
_CALLOUT = re.compile(r"\d\d?")
"""A number that stands alone is that of a page, or of a note on a picture."""
_AMOUNT = re.compile(r"[$€£] ?\d|\d%")


def read(path: Path) -> Document:
    pages, lost = read_pages(path)
    if lost and not any(page.runs for page in pages):
        raise Unreadable(f"illegible: no text could be read on page {_named(lost)}; scan it again")
    sizes: Counter[float] = Counter()
    words: set[str] = set()
    for page in pages:
        for run in page.runs:
            sizes[run.size] += 0 if page.scanned else len(run.text)
            # The first and last words of a line may be halves of one.
            words.update(re.findall(r"\w+", run.text.lower())[1:-1])
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    blocks = _blocks(without_running_text(pages, body_size), body_size, words)
    # Looked for first, since a watermark on every page is dropped as running text.
    stamped = {page.number for page in pages if any(_is_watermark(run, body_size) for run in page.runs)}
    blocks = (replace(block, example=True) if block.page in stamped else block for block in blocks)
    left_out = {
        "no text could be read": lost,
        "small print that overlaps itself is left out": [page.number for page in pages if page.overprinted],
        "hidden or struck-out words are left out": [page.number for page in pages if page.has_unseen],
    }
    note = "; ".join(f"{what} on page {_named(numbers)}" for what, numbers in left_out.items() if numbers)
    return Document(_mended(blocks, words), note=note)


def _is_watermark(run: Run, body_size: float) -> bool:
    return (run.size == TURNED_SIZE or run.size > 2 * body_size) and bool(STAMP.fullmatch(run.text.upper()))


def _named(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:NAMED_PAGES])) + (" and more" if len(numbers) > NAMED_PAGES else "")


def _blocks(pages: Sequence[Page], body_size: float, words: Container[str]) -> Iterator[Block]:
    # Tiny type is a specimen where the text around it speaks of one. Otherwise it is small print.
    shows_specimens = any(
        MENTION.search(_text(page.runs)) for page in pages if page.inset or page.overprinted
    )
    header: Sequence[str] = ()
    for page in pages:
        size = inf if page.scanned else body_size
        blocks, header = _read_area(page.runs, page, size, words, header)
        inset, _ = _read_area(page.inset, page, size, words)
        if shows_specimens:
            inset = [replace(b, example=True, level=b.level and b.level + INSET_LEVEL) for b in inset]
        yield from _prose(blocks + inset) if _is_blank_form([*page.runs, *page.inset]) else blocks + inset


def _read_area(
    runs: Sequence[Run], page: Page, body_size: float, words: Container[str], header: Sequence[str] = ()
) -> tuple[list[Block], Sequence[str]]:
    """The blocks, and the header of a table that may go on overleaf. `header` is that of the page before."""
    blocks: list[Block] = []
    for at, part in enumerate(arrange(runs, page.rules)):
        if isinstance(part, Grid):
            header, rows = table(part, page.rules, header if at == 0 else ())
            blocks += row_blocks(header, rows, page.number)
        else:
            header = ()
            blocks += paragraphs(part.lines, page.number, body_size, words)
    return blocks, header


def _text(runs: Sequence[Run]) -> str:
    return " ".join(run.text for run in runs)


def _is_blank_form(runs: Sequence[Run]) -> bool:
    """Whether a page has many empty fields and numbered lines, and next to nothing written in."""
    empty = sum(
        BLANK in run.text or is_bare_sign(run.text) or bool(_LINE_NUMBER.fullmatch(run.text)) for run in runs
    )
    return empty >= BLANK_FORM_FIELDS and sum(bool(_AMOUNT.search(run.text)) for run in runs) * 10 < empty


def _prose(blocks: Sequence[Block]) -> list[Block]:
    """A blank form's name and its whole sentences. Its labels would be read as if they said something."""
    name = min((block for block in blocks if block.level), key=lambda block: block.level, default=None)
    paragraphs = (block for block in blocks if not block.level and not block.whole)
    prose = [replace(block, text=text) for block in paragraphs if (text := prose_of(block.text))]
    return [name, *prose] if name and (prose or name.page == 1) else prose


def _mended(blocks: Iterable[Block], words: Container[str]) -> Iterator[Block]:
    """A sentence that runs on to the next column or page is finished where it began."""
    held = None
    for block in blocks:
        block = replace(block, text=tidy(block.text))
        if not block.text or _CALLOUT.fullmatch(block.text):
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
    if before.example != block.example or BOX.match(block.text):
        return False
    if before.text[-1] in '.?!:"' or not 20 < len(before.text) < 5000:
        return False
    return block.text[0].islower() or bool(LOOSE_END.search(before.text[-10:]))
