"""Words that are in a PDF but not for its reader: struck out, blacked out, covered up, or white on white."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from liteparse.types import ParsedPage, TextItem, VectorGraphics, WordBox
from numpy.typing import NDArray
from PIL import Image

from ingest.readers.pdf.layout import Rule

DPI = 60
FAINTEST_INK = 12
"""Of 255."""
THICKEST_STRIKE = 2
WHITE = "ffffffff"
LETTERS = 0.35, 0.7
"""The band of a word's box, from its top, in which every letter has ink and no underline runs."""

_LATIN = re.compile("[A-Za-z0-9]")
"""Other scripts may be drawn blank only because this machine lacks their font."""


def drop_unseen(page: ParsedPage, picture: bytes | None) -> bool:
    """Changes the page's text items in place, and says whether any word went."""
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB")) if picture else None
    words = [word for item in page.text_items for word in item.words]
    struck = {id(word) for line in _strikes(page) for word in _struck_by(line, words)}
    items = []
    for item in page.text_items:
        gone = [id(word) in struck for word in item.words]
        if pixels is not None and not item.rotation:
            gone = [a or b for a, b in zip(gone, _blank(item.words, pixels, page.width), strict=True)]
        items += _without(item, gone) if any(gone) else [item]
    changed = sum(len(item.words) for item in items) < len(words)
    page.text_items = items
    return changed


def _without(item: TextItem, gone: Sequence[bool]) -> list[TextItem]:
    kept = [word for word, is_gone in zip(item.words, gone, strict=True) if not is_gone]
    text = " ".join(word.text for word in kept)
    if gone[-1] and item.text.rstrip().endswith(".") and not text.endswith("."):
        text += "."
    return [replace(item, text=text, words=kept)] if kept else []


def _blank(words: Sequence[WordBox], pixels: NDArray[np.uint8], page_width: float) -> Iterator[bool]:
    """Whether each word left the page one even colour. Punctuation goes with the word before it."""
    scale = pixels.shape[1] / page_width
    blank = False
    for word in words:
        if _LATIN.search(word.text):
            top, bottom = (int((word.y + word.height * share) * scale) for share in LETTERS)
            left, right = int(word.x * scale), int((word.x + word.width) * scale)
            inset = 1 if right - left > 4 else -1  # The edge of a black bar is no ink.
            patch = pixels[max(top, 0) : bottom + 1, max(left + inset, 0) : right + 1 - inset]
            blank = patch.size > 0 and int(np.ptp(patch, axis=(0, 1)).max()) < FAINTEST_INK
        elif word.text.isalnum():
            blank = False
        yield blank


def _strikes(page: ParsedPage) -> Iterator[Rule]:
    """Thin lines only: a thick one is a highlighter's."""
    drawn = page.vector_graphics or VectorGraphics([], [])
    for line in drawn.lines:
        is_thin = line.stroke and (line.stroke_width or 0) <= THICKEST_STRIKE
        if is_thin and abs(line.y1 - line.y2) < 1 and line.stroke_color != WHITE:
            yield Rule(line.y1, *sorted((line.x1, line.x2)))
    for shape in drawn.shapes:
        x, y, width, height = shape.bbox
        if shape.fill and height <= THICKEST_STRIKE and shape.fill_color != WHITE:
            yield Rule(y + height / 2, x, x + width)
    for note in page.annotations or ():
        if note.subtype in ("strikeout", "redact"):
            for box in note.quadpoint_rects or filter(None, [note.rect]):
                yield Rule(box.y + box.height / 2, box.x, box.x + box.width)


def _struck_by(line: Rule, words: Sequence[WordBox]) -> list[WordBox]:
    """A line that strikes words out is about as long as they are, unlike a table's rule or a box's edge."""
    crossed = [
        word
        for word in words
        if word.y + LETTERS[0] * word.height < line.y < word.y + LETTERS[1] * word.height
        and min(line.right, word.x + word.width) - max(line.left, word.x) > 0.6 * word.width
    ]
    covered = sum(word.width + word.height / 2 for word in crossed)
    return (
        crossed if covered > 0.9 * (line.right - line.left) and sum(len(w.text) for w in crossed) > 1 else []
    )
