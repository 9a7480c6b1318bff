"""A turn's evidence as single statements, and the ones that bear on a claim."""

import ast
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from retrieval.rows import Row
from retrieval.types import Passage
from retrieval.words import TABLE_ROW, fitting, sentences, terms
from voice_agent.english.lexicon import FUNCTION_WORDS, words_of
from voice_agent.english.numerals import in_digits

Stems = frozenset[int | str]
"""Words as hashed stems, and numbers as their digits."""

# A statement's nearness to a claim, fitted to pick the one that entails a faithful twin of
# benchmarks.meaning_check. Sentence embeddings picked it 89% of the time, against 87% for these.
_FOR_SHARE_OF_CLAIM = 7.7
_FOR_SHARE_OF_QUESTION = 4.0
_FOR_LEADING_SOURCE = 1.9
_FOR_LOG_LENGTH = -0.7
_WORD_IN_HEADING = 0.6

_LONGEST_STATEMENT_WORDS = 60
_LONGEST_PREMISE_WORDS = 100
_MOST_STATEMENTS = 3
_NEW_WORDS = 2
LONG_CLAIM_WORDS = 7
"""With this many words that carry meaning, a claim may well draw on several passages."""
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|These|Those|That|This|Each|Both|Otherwise|However|If so|If not)\b"
)


@lru_cache(maxsize=50_000)
def _stems_of_word(word: str) -> Stems:
    if word[0].isdigit():
        return frozenset({word})
    return frozenset() if word in FUNCTION_WORDS else terms(word)


def stems(text: str) -> Stems:
    """The words of `text` that carry meaning. "Two" and "2" are one word."""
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
    is_callers: bool = False
    """Whether the caller said it. It then shares the question's words without bearing on the answer."""

    @property
    def passage_id(self) -> str | None:
        return self.passage.id if self.passage else None


def _sentences(text: str) -> Iterator[str]:
    for line in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        for sentence in [line] if TABLE_ROW.match(line) else sentences(line):
            words = sentence.split()
            size = math.ceil(len(words) / math.ceil(len(words) / _LONGEST_STATEMENT_WORDS)) if words else 1
            yield from (" ".join(words[at : at + size]) for at in range(0, len(words), size))


def statements_of(text: str, path: str = "", passage: Passage | None = None) -> Iterator[Statement]:
    """`path` is the headings above `text`."""
    heading, context, previous = path.rpartition(" > ")[2], stems(path), ""
    for sentence in _sentences(text):
        lead_in = previous if _LEANS_BACK.match(sentence) else ""
        yield Statement(sentence, stems(sentence), heading, context | stems(lead_in), lead_in, passage)
        previous = sentence


def _fields(value: object, name: str = "") -> Iterator[str]:
    match value:
        case dict():
            plain = {key: inner for key, inner in value.items() if not isinstance(inner, dict | list)}
            # The models take "cancelled: False" to say that something was cancelled.
            cells = (f"not {key}" if inner is False else f"{key}: {inner}" for key, inner in plain.items())
            row = "; ".join(f"{name} {cell}".strip() for cell in cells)
            yield row and re.sub(r"(?<=[a-z])_(?=[a-z]+(?![\w.]*@))", " ", row).rstrip(".") + "."
            for key in [key for key in value if key not in plain]:
                yield from _fields(value[key], key)
        case list():
            for inner in value:
                yield from _fields(inner, name)
        case _:
            yield f"{name}: {value}" if name else str(value)


def as_prose(tool_result: str) -> str:
    """A tool's JSON, or the Python dictionary that LiveKit prints, as rows of "name: value"."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if tool_result.lstrip().startswith(("{", "[")):
                return "\n".join(_fields(read(tool_result)))
    return tool_result


def _is_worth_adding(statement: Statement, new_words: Stems, nearest: Statement, claim: Stems) -> bool:
    """The model finds anything entailed by scraps of several passages, so another one must add more."""
    if statement.passage is nearest.passage or statement.is_callers:
        return bool(new_words)
    has_figure = any(isinstance(word, str) for word in new_words)
    return has_figure or (len(new_words) >= _NEW_WORDS and len(claim) >= LONG_CLAIM_WORDS)


def _without_other_rows(statements: list[Statement], claim: Stems) -> list[Statement]:
    """Given two rows of a table, the model lends one row's cells to the other."""
    labels = {each: stems(row.label) for each in statements if (row := Row.parse(each.text))}
    if len(labels) < 2:
        return statements
    common = frozenset.intersection(*labels.values())
    unnamed = {each for each, label in labels.items() if claim.isdisjoint(label - common)}
    return statements if len(unnamed) == len(labels) else [each for each in statements if each not in unnamed]


class Statements:
    """Statements, searched by their words. A word that few of them hold counts for more."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.all = statements
        self._holders = Counter(word for each in statements for word in each.words | each.context)
        self.words: Stems = frozenset(self._holders)
        self._words_of_passage: dict[str | None, set[int | str]] = defaultdict(set)
        for each in statements:
            self._words_of_passage[each.passage_id] |= each.words | each.context

    def weight(self, words: Iterable[int | str]) -> float:
        return sum(math.log(1 + (len(self.all) + 1) / (self._holders[word] + 1)) for word in words)

    def _share(self, statement: Statement, words: Stems) -> float:
        in_heading = (words & statement.context) - statement.words
        held = self.weight(words & statement.words) + _WORD_IN_HEADING * self.weight(in_heading)
        return held and held / self.weight(words)

    def topicality(self, statement: Statement, question: Stems) -> float:
        """How much of the question the statement's passage holds."""
        return self.weight(question & self._words_of_passage[statement.passage_id])

    def ranked(self, claim: Stems, question: Stems) -> list[Statement]:
        """Those that share a word with the claim or the question, the nearest first."""
        bearing = [
            each
            for each in self.all
            if not (claim | question).isdisjoint(each.words | each.context) and not each.text.endswith("?")
        ]
        return sorted(bearing, key=lambda each: -self._nearness(each, claim, question))

    def _nearness(self, statement: Statement, claim: Stems, question: Stems) -> float:
        nearness = _FOR_SHARE_OF_CLAIM * self._share(statement, claim)
        nearness += _FOR_LOG_LENGTH * math.log(len(statement.words) + 1)
        if not statement.is_callers:
            nearness += _FOR_SHARE_OF_QUESTION * self._share(statement, question)
            nearness += _FOR_LEADING_SOURCE * (statement.passage is self.all[0].passage)
        return nearness

    def covering(self, claim: Stems, ranked: Sequence[Statement]) -> list[Statement]:
        """The nearest statement, then each that adds most of the claim's words still missing."""
        chosen = [ranked[0]]
        while len(chosen) < _MOST_STATEMENTS:
            missing = claim.difference(*(each.words | each.context for each in chosen))
            gains = {
                each: self.weight(missing & each.words)
                for each in ranked
                if _is_worth_adding(each, missing & each.words, ranked[0], claim)
            }
            if not gains:
                break
            chosen.append(max(gains, key=gains.__getitem__))
        return chosen

    def around(self, statement: Statement) -> list[Statement]:
        """`statement`, then its neighbours in the same passage."""
        at = self.all.index(statement)
        beside = (*self.all[at + 1 : at + 2], *self.all[max(0, at - 1) : at])
        return [statement, *(each for each in beside if each.passage is statement.passage)]

    def premise(self, statements: Iterable[Statement], claim: Stems) -> str:
        """As many of the statements as the model reads quickly, in order, each with its context."""
        first, *rest = _without_other_rows(list(dict.fromkeys(statements)), claim)
        room = _LONGEST_PREMISE_WORDS - len(first.text.split())
        parts = []
        for each in sorted(
            [first, *fitting(rest, room, lambda one: len(one.text.split()))], key=self.all.index
        ):
            # Each word costs half a millisecond, so a heading is read only if it adds one of the claim's.
            needs_heading = each.heading and not (claim - each.words).isdisjoint(each.context)
            parts += [each.heading.rstrip(".?:") + ":" if needs_heading else "", each.lead_in, each.text]
        return " ".join(dict.fromkeys(filter(None, parts)))
