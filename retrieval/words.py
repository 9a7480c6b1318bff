"""Words, stems and sentences, as ranking compares them."""

import re
from collections.abc import Callable, Container, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import numpy as np
from livekit import blingfire
from numpy.typing import NDArray
from qdrant_edge import Bm25, Bm25Config

Scores = NDArray[np.float64]

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['’][^\W_]+)?")
YEAR = re.compile(r"(?<![\d$,.])(?:19|20)\d\d(?!\d)")
TABLE_CELL = r"[^:;]{1,60}: "
# The first cell may have no header.
TABLE_ROW = re.compile(
    rf"{TABLE_CELL}[^;]*; {TABLE_CELL}|[^:;]{{1,60}}; {TABLE_CELL}[^;]*(?:; {TABLE_CELL}|$)"
)
_PROPER = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+(?: [A-Z][a-z]+)*")
AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|will|would|should|may|must|have|has)\b"
ASKING_WORD = rf"(?:(?:what|when|where|who|why|which|how)\b|{AUXILIARY})"
CLOCK_QUESTION = re.compile(
    r"\bwhat(?: (?:time|day|date|month|year) is it|(?:['’]s| is) (?:the|today['’]s) (?:time|date))"
    r"(?: right)?(?: now| today| there)?\W*$",
    re.IGNORECASE,
)
GRAM = 5
USUAL_TERMS = 70


@cache
def bm25() -> Bm25:
    return Bm25(Bm25Config(avg_len=USUAL_TERMS, ascii_folding=True))


@lru_cache(4096)
def plain(text: str) -> str:
    """Lower-case words with single spaces between them."""
    return " ".join(_WORD.findall(text.lower())).replace("’", "'")


@lru_cache(4096)
def terms(text: str) -> frozenset[int]:
    """The stems of the words that carry meaning, hashed."""
    return frozenset(bm25().embed_query(text).indices)


def subject_terms(question: str) -> frozenset[int]:
    """Its terms, but for those that only make it a question."""
    return terms(question) - terms("much many long need get know want mean work tell")


def carries_meaning(word: str) -> bool:
    return bool(terms(word))


def singular(noun: str) -> str:
    return re.sub(r"(?<=[a-z]{2}[^sui])s$", "", noun)


@lru_cache(2048)
def proper_names(text: str) -> tuple[str, ...]:
    """What has a capital in the middle of a sentence."""
    return tuple(_PROPER.findall(text))


def in_running_text(label: str, proper: Container[str] = ()) -> str:
    """A heading as the middle of a sentence has it. Acronyms and `proper` words keep their capitals."""
    return re.sub(
        r"\b[A-Z][a-z]+\b|^A\b", lambda word: word[0] if word[0] in proper else word[0].lower(), label
    )


def sentences(line: str) -> list[str]:
    """The sentences of one tidy line. Joined by spaces, they give the line back."""
    _, spans = blingfire.text_to_sentences_with_offsets(line)
    cuts = [0, *(end + 1 for _, end in spans if line[end : end + 1] == " "), len(line) + 1]
    return [line[start : end - 1] for start, end in pairwise(cuts)]


def ended(text: str) -> str:
    """List items and cut sentences get a full stop, so that the voice pauses."""
    return text if re.search(r"[.?!:][\"”’)]*$", text) else text.rstrip(",; ") + "."


def fitting[T](items: Sequence[T], most: int, size: Callable[[T], int]) -> list[T]:
    """As many of the first items as have a `size` of at `most` in all."""
    return [item for item, total in zip(items, accumulate(map(size, items)), strict=True) if total <= most]


def letter_overlap(question: str, texts: Sequence[str]) -> Scores:
    """The share of the question's runs of letters in each text, the rarer runs counting for more.

    It finds phrases, and words that were half heard, both of which BM25 misses.
    """
    padded = f" {plain(question)} "
    grams = sorted({padded[at : at + GRAM] for at in range(len(padded) - GRAM + 1)})
    grams += [
        f" {word} " for word in padded.split() if len(word) < GRAM - 2 and terms(word)
    ] * 3  # "VA", "15"
    if not grams or not texts:
        return np.zeros(len(texts))
    held = np.array(
        [[gram in text for gram in grams] for text in (f" {plain(text)} " for text in texts)], float
    )
    rarity = np.log((len(texts) + 1) / (held.sum(axis=0) + 0.5))
    return np.asarray((held * rarity).sum(axis=1) / rarity.sum())
