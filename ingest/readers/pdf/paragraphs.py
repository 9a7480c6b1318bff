"""Joins the lines of a column into paragraphs, list items and headings."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from ingest.document import ITEM, Block
from ingest.readers.pdf.layout import BOX, BULLET, LEADER, NUMBER, Run
from ingest.readers.tables import row_blocks

LARGER = 1.12
LONGEST_HEADING_WORDS = 20
MARGIN_NOTE_POINTS = 130
"""A column narrower than this is a note beside the text, whose caption heads no section."""

LOOSE_END = re.compile(r" (?:an?|the|your|of|to|in|for|and|or|by|with|from|than|is|are)$")
_BULLETED = re.compile(rf"(?:{BULLET.pattern} )+")
_NUMBERED = re.compile(rf"{NUMBER.pattern} ")


def paragraphs(lines: Sequence[Run], page: int, body_size: float, words: Container[str]) -> Iterator[Block]:
    """`words` are the document's own, which tell a hyphen in a word from one that only breaks a line."""
    right = max(line.right for line in lines)
    steps = sorted((b.middle - a.middle) / a.size for a, b in pairwise(lines) if a.size == b.size)
    leading = steps[len(steps) // 4] if len(steps) > 2 else 1.4
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        if _carries_on(above, line, right, leading):
            groups[-1].append(line)
        else:
            groups.append([line])
    aside = len(lines) > 3 and right - min(line.left for line in lines) < MARGIN_NOTE_POINTS
    for group in groups:
        text = group[0].text
        for line in group[1:]:
            text = run_on(text, line.text, words)
        if LEADER in text:
            yield from row_blocks((), [text.split(LEADER)], page)
        elif bullet := _BULLETED.match(text):
            yield Block(ITEM + text[bullet.end() :], page)
        else:
            yield Block(text, page, 0 if aside else _level(text, group, body_size))


def run_on(text: str, more: str, words: Container[str]) -> str:
    if not (text.endswith(("-", "\xad")) and text[-2:-1].isalnum()):
        return f"{text} {more}"
    head, tail = re.split(r"\W", text[-40:-1])[-1], re.split(r"\W", more[:40])[0]
    broken = (head + tail).lower() in words or not (head.lower() in words and tail.lower() in words)
    return text[:-1] + more if broken and head.isalpha() and tail.islower() else text + more


def _carries_on(above: Run, line: Run, right: float, leading: float) -> bool:
    step = (line.middle - above.middle) / above.size
    if abs(line.size - above.size) > 0.5 or step > 2.6 or _BULLETED.match(line.text) or BOX.match(line.text):
        return False
    if LEADER in above.text or (LEADER in line.text and not line.text[0].islower()):
        return False
    ended = above.text.endswith((".", "?", "!", ":"))
    if _NUMBERED.match(line.text) and (ended or step > leading * 1.1):
        return False
    if (line.text[0].islower() and not ended) or LOOSE_END.search(above.text):
        return True
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    slack = 2 * above.size if ended else max(2 * above.size, (right - above.left) / 5)
    full = above.right + first_word > right - slack
    return full and above.bold == line.bold and step <= leading * 1.15


def _level(text: str, lines: Sequence[Run], body_size: float) -> int:
    """Larger type stands higher. Zero for what is no heading."""
    size, bold = lines[0].size, all(line.bold for line in lines)
    stands_out = size >= body_size * LARGER or (bold and size >= body_size - 0.5)
    reads_as_one = (
        text.count(" ") < LONGEST_HEADING_WORDS
        and not text.endswith((".", ",", ";"))
        and not text[:1].islower()
        and not LOOSE_END.search(text)
        and not re.search(r"[$€£@]|\d%|[a-z)]{3}[.?] [A-Z]", text if size < body_size * LARGER else text[:1])
        and sum(map(str.isalpha, text)) >= 3
    )
    return max(1, 1000 - round(size * 2)) if stands_out and reads_as_one else 0
