"""Plain text, wrapped or not."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ingest.document import ITEM, Block, Document
from ingest.plaintext import decode

NARROWEST_WRAP = 45

_BULLET = re.compile(r"[-*•] +")
_NUMBERED = re.compile(r"\d{1,2}[.)] ")
_RULE = re.compile(r"([=\-_*~])\1{2,}")
_CAPITALS = re.compile(r"(?:[\d.]+ )?[A-Z]{3,}(?:,? [A-Z&]+){0,4}:?")
_SECTION = re.compile(r"\d[\d.]* [A-Z]\w+(?:[,;]? (?:[A-Z][\w'’-]*|[a-z]{1,4}(?= [A-Zt]))){0,9}\.?")


def read(path: Path) -> Document:
    stanzas = re.split(r"\n\s*\n", decode(path.read_bytes()).strip())
    return Document(block for stanza in stanzas for block in _blocks([*map(str.strip, stanza.splitlines())]))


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
