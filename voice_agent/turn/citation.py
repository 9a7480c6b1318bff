"""Which of a turn's passages an answer leans on."""

import itertools
import re
from collections.abc import Sequence


def most_cited(answer: str, passages: Sequence[str]) -> int:
    """The place of the passage that shares most word pairs with the answer; the first, in a tie."""
    said = _pairs(answer)
    return max(range(len(passages)), key=lambda place: len(said & _pairs(passages[place])))


def _pairs(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(itertools.pairwise(words))
