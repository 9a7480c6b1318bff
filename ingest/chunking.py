"""Cuts a document into passages that follow its sections and pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from math import ceil

from ingest.document import Block, tidy
from retrieval.examples import marked
from retrieval.words import sentences

CHUNK_WORDS = 100  # benchmarks/retrieval.py
HEADING_SEPARATOR = " > "
LONGEST_HEADING_WORDS = 30
LONGEST_WORD = 200


@dataclass(frozen=True)
class Chunk:
    """Plain text, with a line for each paragraph, list item or table row."""

    text: str
    heading: str
    page: int | None


def chunk(blocks: Iterable[Block], words: int = CHUNK_WORDS) -> list[Chunk]:
    """Chunks of about `words` words, and never twice that. None crosses a heading or a page."""
    return [
        Chunk(text, heading, page)
        for (heading, page), section in groupby(_under_headings(blocks), lambda pair: (pair[0], pair[1].page))
        for text in _pack([piece for _, block in section for piece in _pieces(block, words)], words)
    ]


def _under_headings(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    """Each block of text with its heading path.

    A heading with nothing under it would be lost, so it is kept as a line of the text that follows.
    """
    path: list[Block] = []
    unused: list[Block] = []
    heading = ""
    for block in blocks:
        block = replace(block, text=tidy(block.text))
        if not block.text:
            continue
        if block.level and block.text.count(" ") < LONGEST_HEADING_WORDS:
            path = [*(above for above in path if above.level < block.level), block]
            unused.append(block)
            continue
        if path and path[-1].example and not block.example:
            # The text goes on after a specimen, whose own headings end with it.
            path = [above for above in path if not above.example]
            heading = _joined(path)
        if unused:
            heading = _joined(path)
            strays = (stray for stray in unused if stray not in path and stray.text not in heading)
            yield from (_headed(heading, stray) for stray in strays)
            unused = []
        yield _headed(heading, block)
    heading = _joined([above for above in path if above not in unused])
    yield from (_headed(heading, stray) for stray in unused)


def _headed(heading: str, block: Block) -> tuple[str, Block]:
    return marked(heading) if block.example else heading, block


def _joined(path: list[Block]) -> str:
    """The top heading and the three nearest: more would crowd the text out of its embedding."""
    top, *below = dict.fromkeys(block.text for block in path) or [""]
    return HEADING_SEPARATOR.join([top, *below[-3:]])


def _pieces(block: Block, words: int) -> Iterator[tuple[str, int]]:
    """Stretches that stay whole, each led by the space or line break that joins it on, with word counts."""
    fits = block.text.count(" ") < (words if block.whole else words // 3)
    joint = "\n"
    for sentence in [block.text] if fits else sentences(block.text):
        tokens = [
            word[at : at + LONGEST_WORD]
            for word in sentence.split()
            for at in range(0, len(word), LONGEST_WORD)
        ]
        # Scripts without spaces, and encoded data, would otherwise count as a handful of words.
        size = max(len(tokens), len(sentence) // 12)
        step = ceil(len(tokens) / ceil(size / words))
        for at in range(0, len(tokens), step):
            run = tokens[at : at + step]
            text = " ".join(run)
            yield joint + text, max(len(run), min(words, len(text) // 12))
            joint = " "


def _pack(pieces: list[tuple[str, int]], words: int) -> Iterator[str]:
    """Shares a section evenly among its chunks, so that none is a stray sentence."""
    left = sum(count for _, count in pieces)
    text, size, share = "", 0, 0.0
    for piece, count in pieces:
        if text and size + count / 2 > share:
            yield text[1:]
            text, size = "", 0
        if not text:
            share = left / max(1, ceil(left / words - 0.25))
        text, size, left = text + piece, size + count, left - count
    if text:
        yield text[1:]
