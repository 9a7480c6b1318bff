"""Words, stems and sentences, as ranking compares them."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from livekit import blingfire
from numpy.typing import NDArray
from qdrant_edge import Bm25, Bm25Config

Scores = NDArray[np.float64]

_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['’][^\W_]+)?")
YEAR = re.compile(r"(?<![\d$,.])(?:19|20)\d\d(?!\d)")
TABLE_ROW = re.compile(r"[^:;]{1,60}: [^;]*; [^:;]{1,60}: ")
GRAM = 5
USUAL_TERMS = 70


@cache
def bm25() -> Bm25:
    return Bm25(Bm25Config(avg_len=USUAL_TERMS, ascii_folding=True))


def plain(text: str) -> str:
    """Lower-case words with single spaces between them."""
    return " ".join(_WORD.findall(text.lower())).replace("’", "'")


def terms(text: str) -> frozenset[int]:
    """The stems of the words that carry meaning, hashed."""
    return frozenset(bm25().embed_query(text).indices)


def sentences(line: str) -> list[str]:
    """The sentences of one tidy line. Joined by spaces, they give the line back."""
    _, spans = blingfire.text_to_sentences_with_offsets(line)
    cuts = [0, *(end + 1 for _, end in spans if line[end : end + 1] == " "), len(line) + 1]
    return [line[start : end - 1] for start, end in pairwise(cuts)]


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
