"""What every reader makes of a file, whatever its format."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ingest import limits
from ingest.marks import without_marks

# Soft hyphens, zero-width marks, control and colour codes, and the private-use glyphs of symbol fonts.
_SILENT = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufff9-\ufffd\ud800-\udfff\ue000-\uf8ff]"
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}

TITLE = -1
"""The level of a document's title, which stands above all its headings."""
ITEM = "- "
"""What a list item starts with."""


@dataclass(frozen=True)
class Block:
    """A paragraph, list item or table row; or a heading, when `level` (1 is the top) is set."""

    text: str
    page: int | None = None
    level: int = 0
    whole: bool = False
    """A table row: its values mean nothing apart, so it is split only when it must be."""
    example: bool = False
    """Part of a specimen form or a worked example."""


@dataclass(frozen=True)
class Document:
    blocks: Iterable[Block]
    tags: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    """What the reader had to leave out."""


def within_limit(blocks: Iterable[Block]) -> list[Block]:
    """Stops early, since column names that repeat in every row can make a small file very long."""
    kept, size = [], 0
    for block in blocks:
        size += len(block.text)
        limits.require_size(size, limits.TEXT_BYTES, "its text")
        kept.append(block)
    return kept


def tidy(text: str) -> str:
    """One line of composed characters and single spaces, without footnote marks."""
    text = without_marks(text)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _SILENT.sub("", text)).translate(_LIGATURES)
    return " ".join(text.split())
