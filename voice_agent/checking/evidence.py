"""A turn's evidence as single statements, and the ones that bear on a claim."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from retrieval.types import Passage
from retrieval.words import TABLE_ROW, sentences, terms
from voice_agent.english.lexicon import FUNCTION_WORDS, words_of
from voice_agent.english.numerals import in_digits

Stems = frozenset[int]

# How much a word counts towards a statement's bearing on a claim, when the claim's own words count 1.
_IN_HEADING, _IN_QUESTION = 0.6, 0.4
_LONGEST_STATEMENT_WORDS = 60
_LONGEST_PREMISE_WORDS = 110
_MOST_STATEMENTS = 3
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|These|Those|That|This|Each|Both|Otherwise|However|If so|If not)\b"
)


@lru_cache(maxsize=50_000)
def _stems_of_word(word: str) -> Stems:
    return frozenset() if word in FUNCTION_WORDS else terms(word)


def stems(text: str) -> Stems:
    """The words of `text` that carry meaning, as hashed stems. "Two" and "2" are one word."""
    return frozenset().union(*map(_stems_of_word, words_of(in_digits(text))))


@dataclass(frozen=True, eq=False)
class Statement:
    """One sentence or table row of the evidence."""

    text: str
    words: Stems
    heading: str = ""
    context: Stems = frozenset()
    """The words of its headings, and of the sentence before it if it refers back to that."""
    lead_in: str = ""
    """The sentence that it refers back to."""
    passage: Passage | None = None


def _sentences(text: str) -> Iterator[str]:
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        for sentence in [line] if TABLE_ROW.match(line) else sentences(line):
            words = sentence.split()
            size = math.ceil(len(words) / math.ceil(len(words) / _LONGEST_STATEMENT_WORDS)) if words else 1
            yield from (" ".join(words[at : at + size]) for at in range(0, len(words), size))


def statements_of(text: str, passage: Passage | None = None) -> Iterator[Statement]:
    path = passage.heading if passage else ""
    heading, context, previous = path.rpartition(" > ")[2], stems(path), ""
    for sentence in _sentences(text):
        lead_in = previous if _LEANS_BACK.match(sentence) else ""
        yield Statement(sentence, stems(sentence), heading, context | stems(lead_in), lead_in, passage)
        previous = sentence


def premise_of(statements: Iterable[Statement]) -> str:
    """The statements as a text for the entailment model, each with what it needs to be understood."""
    parts = []
    for each in statements:
        parts += [each.heading and each.heading.rstrip(".?:") + ":", each.lead_in, each.text]
    return " ".join(dict.fromkeys(filter(None, parts)))


class Statements:
    """Statements, searched by their words. A word that few of them hold counts for more."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.all = statements
        self._holders = Counter(word for each in statements for word in each.words | each.context)
        self.words: Stems = frozenset(self._holders)

    def weight(self, words: Iterable[int]) -> float:
        return sum(math.log(1 + (len(self.all) + 1) / (self._holders[word] + 1)) for word in words)

    def _held(self, statement: Statement, words: Stems) -> float:
        in_heading = (words & statement.context) - statement.words
        return self.weight(words & statement.words) + _IN_HEADING * self.weight(in_heading)

    def ranked(self, claim: Stems, question: Stems) -> list[Statement]:
        """Those that share a word with the claim or the question, the nearest first."""
        scored = [
            (self._held(each, claim) + _IN_QUESTION * self._held(each, question - claim), each)
            for each in self.all
            if not each.text.endswith("?")
        ]
        return [each for score, each in sorted(scored, key=lambda pair: -pair[0]) if score]

    def covering(self, claim: Stems, ranked: Sequence[Statement]) -> list[Statement]:
        """The nearest statement and those that add most of the claim's other words, in reading order."""
        chosen, left = [ranked[0]], list(ranked[1:])
        while left and len(chosen) < _MOST_STATEMENTS:
            missing = claim.difference(*(each.words for each in chosen))
            following = max(left, key=lambda each: self.weight(missing & each.words))
            if len(premise_of([*chosen, following]).split()) > _LONGEST_PREMISE_WORDS:
                break
            chosen.append(following)
            left.remove(following)
        return sorted(chosen, key=self.all.index)
