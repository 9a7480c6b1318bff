"""Runs liteparse over a PDF: upright, in batches, and with OCR for the pages that are only pictures."""

import atexit
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path

from liteparse import LiteParse
from liteparse.types import ParsedPage, ParseError, ParseResult, ParseTimeoutError

from ingest import limits
from ingest.errors import Unreadable
from ingest.readers.pdf import unseen
from ingest.readers.pdf.glyphs import mend_glyphs
from ingest.readers.pdf.ocr_model import MISSING, ocr_folder
from ingest.readers.pdf.pages import Page, scanned_page, typed_page

BATCH = 100
MOST_PARSERS = 4
"""Each is a process that holds the whole file."""
OCR_BATCH = 20
SPARSE_CHARACTERS = 200
"""A page of pictures with less text than this, such as a stamp or a page number, counts as a scan."""
# Tesseract's mean confidence was 0.95 on a clean scan, and 0.6 in the nonsense it made of it upside down.
CLEAR = 0.85
LEGIBLE = 0.65

Turns = tuple[tuple[int, int], ...]
"""Page numbers, each with the degrees clockwise by which it lies turned."""


def read_pages(path: Path) -> tuple[list[Page], list[int]]:
    """The pages, and the numbers of those that are damaged or are pictures with no legible text."""
    total, pages, scans = _batch(path, 1)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_PARSERS)) as parsers:
        for _, more, pictures in parsers.map(partial(_batch, path), range(1 + BATCH, total + 1, BATCH)):
            pages |= more
            scans += pictures
    readable = scans if scans and ocr_folder() else []
    if len(scans) == total and not readable:
        raise Unreadable(f"it is a scan, and {MISSING}")
    for at in range(0, len(readable), OCR_BATCH):
        pages |= {page.page_num: scanned_page(page) for page in _recognised(path, scans[at : at + OCR_BATCH])}
    illegible = {number for number in scans if not pages[number].runs}
    return list(pages.values()), [n for n in range(1, total + 1) if n not in pages or n in illegible]


def _batch(path: Path, first: int) -> tuple[int, dict[int, Page], list[int]]:
    """The length of the whole PDF, the pages of one batch, and which of them are scans."""
    numbers = f"{first}-{first + BATCH - 1}"
    result = _parse(path, numbers)
    if result.total_pages > limits.PDF_PAGES:
        raise Unreadable(f"too large: over the limit of {limits.PDF_PAGES:,} pages; split it into parts")
    if turns := tuple((page.page_num, turn) for page in result.pages if (turn := _turn(page))):
        result = _parse(path, numbers, turns=turns)
    mend_glyphs(path, result.pages, dict(turns))
    pictures = {picture.page_num: picture.image_bytes for picture in result.screenshots}
    pages = {page.page_num: typed_page(page, pictures.get(page.page_num)) for page in result.pages}
    return result.total_pages, pages, [page.page_num for page in result.pages if _is_scan(page)]


def _recognised(path: Path, numbers: Sequence[int]) -> Iterator[ParsedPage]:
    """A page that reads badly is tried each way up."""
    best: dict[int, ParsedPage] = {}
    for turn in (0, 90, 180, 270):
        turns = tuple((number, turn) for number in numbers if turn)
        for page in _parse(path, ",".join(map(str, numbers)), ocr=True, turns=turns).pages:
            best[page.page_num] = max(best.get(page.page_num, page), page, key=_legibility)
        numbers = [number for number, page in best.items() if page.text_items and _legibility(page) < CLEAR]
        if not numbers:
            break
    return (page for page in best.values() if _legibility(page) >= LEGIBLE)


def _legibility(page: ParsedPage) -> float:
    """Confidence, letter for letter. Words that stand on end count for nothing, as their order is lost."""
    letters = sum(len(item.text) for item in page.text_items)
    level = (item for item in page.text_items if item.width > item.height or len(item.text) < 4)
    return float(sum(len(item.text) * (item.confidence or 1) for item in level) / max(letters, 1))


def _turn(page: ParsedPage) -> int:
    letters: Counter[int] = Counter()
    for item in page.text_items:
        letters[round(item.rotation / 90) * 90 % 360] += len(item.text)
    return max(letters, key=letters.__getitem__, default=0)


def _is_scan(page: ParsedPage) -> bool:
    facts = page.complexity
    assert facts is not None
    pictured = facts.full_page_image or facts.image_coverage > 0.25
    outlined = not facts.text_length and "vector-text" in facts.reasons
    return facts.is_garbled or outlined or (pictured and facts.text_length < SPARSE_CHARACTERS)


def _parse(path: Path, pages: str, ocr: bool = False, turns: Turns = ()) -> ParseResult:
    try:
        result: ParseResult = _parser(pages, ocr, turns).parse(path)
    except ParseTimeoutError as error:
        raise Unreadable(f"too complex: pages {pages} ran out of time; print it to a new PDF") from error
    except ParseError as error:
        if "password required" in str(error):
            raise Unreadable("locked with a password: save a copy without one") from error
        raise
    return result


@lru_cache(maxsize=1)
def _parser(pages: str, ocr: bool, turns: Turns) -> LiteParse:
    """It works in a child process, so a PDF that crashes or hangs it costs only that file."""
    # Left open until the interpreter is torn down, the parser aborts the process.
    atexit.register(_parser.cache_clear)
    return LiteParse(
        target_pages=pages,
        max_pages=limits.PDF_PAGES,
        page_orientation_corrections=list(turns),
        ocr_enabled=ocr,
        ocr_backend="tesseract",
        tessdata_path=str(ocr_folder()) if ocr else None,
        num_workers=os.cpu_count(),
        extract_text_metadata=not ocr,
        extract_vector_graphics=not ocr,
        extract_annotations=not ocr,
        extract_form_fields=not ocr,
        emit_word_boxes=not ocr,
        extract_screenshots=not ocr,
        dpi=None if ocr else unseen.DPI,
        include_complexity=not ocr,
        continue_on_page_error=True,
        quiet=True,
        pool_size=1,
        parse_timeout=limits.OCR_SECONDS if ocr else limits.PDF_SECONDS,
    )
