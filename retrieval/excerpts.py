"""The stretch of a passage that is most like a question, where there is no room for all of it."""

from dataclasses import replace
from itertools import groupby

from retrieval.rows import Row
from retrieval.types import Passage
from retrieval.words import letter_overlap, sentences

LONGEST_SENTENCE_WORDS = 130


def excerpt(question: str, passage: Passage, most_words: int) -> Passage:
    """Whole sentences or rows that stand together. There is always one, even if it alone is too long."""
    if len(passage.text.split()) <= max(most_words, 0):
        return passage
    lines = [" ".join(line.split()) for line in passage.text.splitlines() if line.strip()]
    pieces = [
        (number, " ".join(piece.split()[:LONGEST_SENTENCE_WORDS]))
        for number, line in enumerate(lines)
        for piece in ([line] if Row.parse(line) else sentences(line))
    ]
    sizes = [len(text.split()) for _, text in pieces]
    start = int(letter_overlap(question, [text for _, text in pieces]).argmax())
    end = start + 1
    if start and sizes[start - 1] <= most_words // 3 and sum(sizes[start - 1 : end]) <= most_words:
        start -= 1  # A short lead often says what the sentence is about.
    while end < len(pieces) and sum(sizes[start : end + 1]) <= most_words:
        end += 1
    while start and sum(sizes[start - 1 : end]) <= most_words:
        start -= 1
    kept = groupby(pieces[start:end], lambda piece: piece[0])
    return replace(passage, text="\n".join(" ".join(text for _, text in line) for _, line in kept))
