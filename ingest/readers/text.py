"""Plain text, wrapped or not."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from ingest.document import ITEM, Block, Document
from ingest.errors import Unreadable

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""What editors and spreadsheets write in English. Among more, a few accents get read as another alphabet."""
NARROWEST_WRAP = 45

_BULLET = re.compile(r"[-*•] +")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_RULE = re.compile(r"([=\-_*~])\1{2,}")
_CAPITALS = re.compile(r"(?:[\d.]+ )?[A-Z]{3,}(?:,? [A-Z&]+){0,4}:?")
_SECTION = re.compile(r"\d[\d.]* [A-Z]\w+(?:[,;]? (?:[A-Z][\w'’-]*|[a-z]{1,4}(?= [A-Zt]))){0,9}\.?")


def decode(data: bytes) -> str:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # Its ranking can put Windows-1252 above UTF-8 that is perfectly valid.
    match = min(matches, key=lambda m: ("\0" in str(m), "utf_8" not in m.could_be_from_charset), default=None)
    if match is None or "\0" in str(match):
        raise Unreadable("not text in UTF-8, UTF-16 or Windows-1252: save it again as UTF-8")
    return "\n".join(str(match).splitlines()).replace("\xa0", " ")


def read(path: Path) -> Document:
    stanzas = re.split(r"\n\s*\n", decode(path.read_bytes()).strip())
    return Document(block for stanza in stanzas for block in _blocks([*map(str.strip, stanza.split("\n"))]))


def _blocks(lines: list[str]) -> Iterator[Block]:
    """A line break is kept unless it only wraps a sentence.

    A heading is underlined, or stands alone in capitals, or as a number and a title: "4. Late Fees".
    """
    if len(lines) == 1 and (title := _CAPITALS.fullmatch(lines[0]) or _SECTION.fullmatch(lines[0])):
        yield Block(lines[0].rstrip(".:"), level=2 if title.re is _CAPITALS else 3)
        return
    if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])):
        yield Block(lines[0], level=1 if rule[1] == "=" else 2)
        lines = lines[2:]
    paragraph: list[str] = []
    for above, line in pairwise(["", *(line for line in lines if not _RULE.fullmatch(line))]):
        wraps = line[:1].islower() or (len(above) >= NARROWEST_WRAP and above[-1] not in ".?!:")
        if not wraps or _BULLET.match(line) or _NUMBERED.match(line):
            yield Block(" ".join(paragraph))
            paragraph = []
        paragraph.append(ITEM + line[bullet.end() :] if (bullet := _BULLET.match(line)) else line)
    yield Block(" ".join(paragraph))
