"""Mends what liteparse runs together: a footnote mark and its word, and text printed twice to look bold.

liteparse gives one size and place to a whole line, so these are found among PDFium's own text objects.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from math import hypot
from pathlib import Path

import pypdfium2 as pdfium
from liteparse.types import ParsedPage, TextItem
from pypdfium2 import raw

from ingest.marks import superscript

# Distances are in ems.
LOWEST_MARK, HIGHEST_MARK = 0.2, 0.75
MARK_GAP = 0.4
LONGEST_MARK = 2.5
DOUBLE_OFFSET = 0.17
"""Less than the width of the narrowest letter, so that the two in "ll" are not taken for one."""
PRECISION = 100

_PDFIUM = threading.Lock()
"""PDFium must not be entered by two threads at once."""


@dataclass(frozen=True)
class _Piece:
    """One text object, placed as liteparse places text: in points from the top left."""

    source: pdfium.PdfTextObj
    left: float
    right: float
    baseline: float
    size: float

    def lies_in(self, item: TextItem) -> bool:
        level = item.y <= self.baseline <= item.y + item.height
        return level and item.x < self.right and self.left < item.x + item.width


def mend_glyphs(path: Path, pages: Sequence[ParsedPage], turns: dict[int, int]) -> None:
    """Changes the pages' text items in place. `turns` are the degrees by which pages were set upright."""
    with _PDFIUM, closing(pdfium.PdfDocument(path)) as document:
        for parsed in pages:
            with closing(document[parsed.page_num - 1]) as page:
                view = _view(page, parsed, turns.get(parsed.page_num, 0))
                pieces = list(_pieces(page, view))
                if copies := list(_copies(pieces)):
                    for copy in copies:
                        raw.FPDFPageObj_SetIsActive(copy.source, False)
                    parsed.text_items = list(_read_again(parsed.text_items, copies, page, view))
                for raised in _raised(pieces):
                    _lower(raised, parsed.text_items, page)


def _view(page: pdfium.PdfPage, parsed: ParsedPage, turn: int) -> pdfium.PdfPosConv:
    width, height = round(parsed.width * PRECISION), round(parsed.height * PRECISION)
    return pdfium.PdfPosConv(page, (0, 0, width, height, -turn // 90 % 4))


def _pieces(page: pdfium.PdfPage, view: pdfium.PdfPosConv) -> Iterator[_Piece]:
    (x, y), (a, b), (c, d) = (view.to_bitmap(*point) for point in [(0, 0), (100, 0), (0, 100)])
    to_view = pdfium.PdfMatrix(*(value / PRECISION / 100 for value in (a - x, b - y, c - x, d - y)))
    to_view = to_view.translate(x / PRECISION, y / PRECISION)
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        outer, form = pdfium.PdfMatrix(), text.container
        while form is not None:
            outer, form = outer.multiply(form.get_matrix()), form.container
        outer = outer.multiply(to_view)
        placed = text.get_matrix().multiply(outer)
        left, _, right, _ = outer.on_rect(*text.get_bounds())
        if right > left and abs(placed.b) < abs(placed.a) / 100:
            yield _Piece(text, left, right, placed.f, text.get_font_size() * hypot(placed.c, placed.d))


def _copies(pieces: Sequence[_Piece]) -> Iterator[_Piece]:
    """Pieces that stand almost exactly on an earlier one of the same shape."""
    drawn: dict[tuple[float, int], list[_Piece]] = defaultdict(list)
    for piece in pieces:
        width, line = round(piece.right - piece.left, 1), round(piece.baseline / 4)
        near = DOUBLE_OFFSET * piece.size
        if any(
            abs(piece.left - other.left) < near and abs(piece.baseline - other.baseline) < near
            for step in (-1, 0, 1)
            for other in drawn[width, line + step]
        ):
            yield piece
        else:
            drawn[width, line].append(piece)


def _read_again(
    items: Sequence[TextItem], copies: Sequence[_Piece], page: pdfium.PdfPage, view: pdfium.PdfPosConv
) -> Iterator[TextItem]:
    """The items, with each stretch that was printed twice read again now that its copies are hidden."""
    doubled = [item for item in items if any(copy.lies_in(item) for copy in copies)]
    yield from (item for item in items if item not in doubled)
    # liteparse drops some of such text altogether, so the copies' own places count too.
    doubled += [TextItem("", c.left, c.baseline - c.size, c.right - c.left, 1.2 * c.size) for c in copies]
    stretches: list[TextItem] = []
    for item in sorted(doubled, key=lambda item: item.x):
        if stretch := next((stretch for stretch in stretches if _continues(stretch, item)), None):
            stretch.width = max(stretch.width, item.x + item.width - stretch.x)
            stretch.font_height = item.font_height or stretch.font_height
            stretch.font_name = item.font_name or stretch.font_name
        else:
            stretches.append(replace(item, words=[]))
    with closing(page.get_textpage()) as text:
        for stretch in stretches:
            # Only the band from the baseline to mid-height, which no other line reaches into.
            corners = (
                (stretch.x, stretch.y + stretch.height * 0.4),
                (stretch.x + stretch.width, stretch.y + stretch.height * 0.8),
            )
            xs, ys = zip(
                *(view.to_page(round(x * PRECISION), round(y * PRECISION)) for x, y in corners), strict=True
            )
            yield replace(stretch, text=text.get_text_bounded(min(xs), min(ys), max(xs), max(ys)))


def _continues(stretch: TextItem, item: TextItem) -> bool:
    half = stretch.height / 2
    return abs(stretch.y - item.y) < half and item.x < stretch.x + stretch.width + half


def _raised(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    """Each short stretch that stands above the baseline of the text that it follows."""
    base, stretch = None, list[_Piece]()
    for piece in pieces:
        if base and _is_raised(piece, base, stretch[-1] if stretch else base):
            stretch.append(piece)
            continue
        if stretch:
            yield stretch
        base, stretch = piece, []
    if stretch:
        yield stretch


def _is_raised(piece: _Piece, base: _Piece, before: _Piece) -> bool:
    em = base.size
    return (
        LOWEST_MARK * em < base.baseline - piece.baseline < HIGHEST_MARK * em
        and abs(piece.left - before.right) < MARK_GAP * em
        and piece.size <= em
        and piece.right - base.right < LONGEST_MARK * em
    )


def _lower(raised: Sequence[_Piece], items: Sequence[TextItem], page: pdfium.PdfPage) -> None:
    """Rewrites the word that holds a superscript."""
    with closing(page.get_textpage()) as text:
        for piece in raised:
            piece.source.textpage = text
        mark = "".join(piece.source.extract().strip() for piece in raised)
    middle = (raised[0].left + raised[0].right) / 2
    for item in filter(raised[0].lies_in, items):
        for at, word in enumerate(item.words):
            if mark and mark in word.text and word.x <= middle <= word.x + word.width:
                head, _, tail = word.text.rpartition(mark)
                if tail[:1].isdigit() or "/" in head[-3:]:  # A fraction, whose numerator comes first.
                    head, _, tail = word.text.partition(mark)
                before = " ".join([*(earlier.text for earlier in item.words[:at]), head])
                word.text = head + superscript(before, mark, tail) + tail
                item.text = " ".join(word.text for word in item.words)
                return
