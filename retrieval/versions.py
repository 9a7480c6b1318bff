"""Which of two dated versions of a document a question is about."""

import re
from collections.abc import Sequence
from functools import lru_cache

from retrieval.types import Passage
from retrieval.words import YEAR, plain, terms

ALIKE = 0.5
DATE_TAGS = ("effective", "date", "year")
_DATE = re.compile(rf"{YEAR.pattern}(?:-\d\d-\d\d)?")
_EDITION = re.compile(
    rf"{_DATE.pattern}|\([^)]*\)|(?<![a-z])(?:v\d+|old|new|current|superseded)(?![a-z])", re.I
)
_ASKS_FOR_OLD = re.compile(
    r"\b(?:last year|used to|(?:old|previous|earlier|former) (?:policy|version|rules?))", re.I
)


def date_of(passage: Passage) -> str:
    """A year, or an ISO date; empty if the passage has none."""
    return _stated_date(passage) or _last_date(passage.source)


def _stated_date(passage: Passage) -> str:
    places = [*(passage.tags[key] for key in DATE_TAGS if key in passage.tags), passage.heading]
    return next(filter(None, map(_last_date, places)), "")


@lru_cache(4096)
def _last_date(text: str) -> str:
    return "".join(_DATE.findall(text)[-1:])


def _undated(text: str) -> str:
    return plain(_EDITION.sub(" ", text))


def _are_versions(one: Passage, other: Passage) -> bool:
    if not (_stated_date(one) and _stated_date(other)):
        # The 2019 of a file's name may be a serial number, so the passages must also say much the same.
        words, other_words = terms(one.text), terms(other.text)
        if len(words & other_words) < ALIKE * min(len(words), len(other_words)):
            return False
    if one.source == other.source:
        return _undated(one.heading) == _undated(other.heading)
    title, other_title = (_undated(each.heading.partition(" > ")[0]) for each in (one, other))
    return _undated(one.source) == _undated(other.source) or (bool(title) and title == other_title)


def outdated(question: str, passages: Sequence[Passage]) -> list[bool]:
    """For each passage, whether another is its newer version, or the version that the question names."""
    dates = [date_of(passage) for passage in passages]
    named = set(YEAR.findall(question))
    wants_old = bool(_ASKS_FOR_OLD.search(question))

    def loses(date: str, rival: str) -> bool:
        if date == rival or date[:4] in named:
            return False
        return rival[:4] in named or (rival < date if wants_old else rival > date)

    dated = [(passage, date) for passage, date in zip(passages, dates, strict=True) if date]
    return [
        bool(date) and any(loses(date, rival) and _are_versions(one, other) for other, rival in dated)
        for one, date in zip(passages, dates, strict=True)
    ]
