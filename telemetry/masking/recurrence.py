"""Details that have been found once, so that they are masked wherever they come again."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from threading import Lock

from cachetools import FIFOCache

from telemetry.masking.contacts import STREET
from telemetry.masking.details import FLAGS, WORD, Context, Detail
from telemetry.masking.names import SPELT
from telemetry.masking.number_words import digits_of
from telemetry.masking.numbers import RUN, is_amount

_SHORTEST_PART = 4
"""Fewer digits than this match only a whole number, not a part of one."""
_ANY_WORD = re.compile(rf"{SPELT.pattern}|{WORD.pattern}|[^\W_]+")
_OF_ANY_ADDRESS = re.compile(
    rf"{STREET}|apartment|apt|unit|suite|box|north|south|east|west|com|org|net", FLAGS
)
_JOINING = re.compile(r"in|at|dot|capital|the|and|\w")


class _Shows(Enum):
    """When a word of a detail gives that detail away."""

    ALWAYS = auto()
    CAPITALISED = auto()
    """An everyday word, such as "brown": only with a capital, or beside another word of a detail."""
    IN_COMPANY = auto()
    """A word such as "street": only beside another."""


class KnownDetails:
    def __init__(self, most: int = 500) -> None:
        self._lock = Lock()
        self._digits: FIFOCache[str, str] = FIFOCache(most)
        self._words: FIFOCache[str, tuple[str, _Shows]] = FIFOCache(most)
        self.learned = 0
        """Grows with each new detail."""

    def learn(self, text: str, details: Iterable[Detail], context: Context) -> None:
        with self._lock:
            for detail in details:
                said = text[detail.start : detail.end]
                fewest = _SHORTEST_PART - (detail.announced or detail.kind == "ADDRESS")
                for digits in (digits_of(run[0]) for run in RUN.finditer(said)):
                    if len(digits) >= fewest and digits not in self._digits:
                        self._digits[digits] = detail.kind
                        self.learned += 1
                for word in _telling_words(said, detail.kind):
                    if word not in self._words:
                        self._words[word] = detail.kind, _shows(word, detail.kind, context)
                        self.learned += 1

    def find(self, text: str, context: Context) -> list[Detail]:
        with self._lock:
            numbers = self._find_numbers(text, context) if self._digits else ()
            return [*numbers, *(self._find_words(text, context) if self._words else ())]

    def _find_numbers(self, text: str, context: Context) -> Iterator[Detail]:
        for run in RUN.finditer(text):
            kind = self._kind_of(digits_of(run[0]))
            # A fee in the documents is no leak for having the digits of someone's PIN.
            if kind and not (is_amount(run) and context.public.holds(run[0])):
                yield Detail(*run.span(), kind)

    def _kind_of(self, digits: str) -> str | None:
        if digits in self._digits or len(digits) < _SHORTEST_PART:
            return self._digits.get(digits)
        is_year = re.fullmatch(r"20\d\d", digits)
        for known, kind in self._digits.items():
            if (digits in known and not is_year) or (len(known) >= _SHORTEST_PART and known in digits):
                return kind
        return None

    def _find_words(self, text: str, context: Context) -> Iterator[Detail]:
        words = [
            word for word in _ANY_WORD.finditer(text) if _key(word[0]) in self._words and not _is_label(word)
        ]
        starts, ends = {word.start() for word in words}, {word.end() for word in words}
        for word in words:
            kind, shows = self._words[_key(word[0])]
            has_company = word.start() - 1 in ends or word.end() + 1 in starts
            is_clear = shows is _Shows.ALWAYS or (shows is _Shows.CAPITALISED and word[0][0].isupper())
            # The documents may well name the caller's state or mail provider.
            is_public = kind in ("ADDRESS", "EMAIL") and context.public.holds(word[0])
            if has_company or (is_clear and not is_public):
                yield Detail(*word.span(), kind)


def _is_label(word: re.Match[str]) -> bool:
    return word[0].isupper() and word.string.endswith("[", 0, word.start())


def _key(word: str) -> str:
    """The same for "O'Brien", "obrien" and "O-B-R-I-E-N"."""
    return re.sub(r"\W", "", word.casefold())


def _shows(word: str, kind: str, context: Context) -> _Shows:
    if kind != "NAME" and _OF_ANY_ADDRESS.fullmatch(word):
        return _Shows.IN_COMPANY
    is_everyday = word.isalpha() and (not context.names or context.names.is_common(word))
    return _Shows.CAPITALISED if is_everyday and kind != "PASSWORD" else _Shows.ALWAYS


def _telling_words(said: str, kind: str) -> Iterator[str]:
    """The words of a detail that could give it away, apart from its digits."""
    if kind in ("DOB", "EXPIRY", "KEY"):
        return
    for word in map(_key, _ANY_WORD.findall(said)):
        is_number = RUN.fullmatch(word) and (word.isalpha() or word.isdecimal())
        is_wordy = kind in ("NAME", "ADDRESS", "EMAIL", "PASSWORD") or not word.isalpha()
        if is_wordy and not is_number and not _JOINING.fullmatch(word):
            yield word
