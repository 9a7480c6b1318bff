"""Cuts an LLM's token stream into pieces that can be checked and spoken on their own."""

import re

from voice_agent.english.figures import UNIT
from voice_agent.english.lexicon import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    MONTH,
    PREPOSITIONS,
    QUESTION_WORDS,
    WEEKDAYS,
    word_set,
)
from voice_agent.english.numerals import NUMBER_WORDS

# Lengths in words. The first piece settles for a worse place to pause the longer it has waited:
# each word costs some 15 ms in benchmarks.latency.
_FIRST_AT_PHRASE = 3
_FIRST_AT_ANY_WORD, _HURRIED_AT_ANY_WORD = 5, 4
_LATER_AT_MARK = 24
_LATER_AT_PHRASE = 45
# Past this many characters the text is not prose, and any space will do.
_LONGEST = 600

_OPENS_PHRASE = (PREPOSITIONS | CONJUNCTIONS | AUXILIARIES | QUESTION_WORDS | {"that"}) - {
    "of",
    "per",
    "than",
}
_LEANS_FORWARD = (FUNCTION_WORDS - {"it", "them", "us", "me"}) | word_set(
    """up such due according able more less least most long well soon much many only even just rather instead
    prior very usually generally typically often never always still both either cannot"""
)
_STOCK_OPENINGS = word_set("sure well okay ok so oh alright certainly absolutely great actually now")
_TITLES = word_set("mr mrs ms dr prof st mt vs e.g i.e cf approx")
_ABBREVIATION = rf"(?:[a-z]\.)*[a-z]|{MONTH}|etc|inc|ltd|co|corp|jr|sr|dept|ave|blvd|ph\.d|sq|ft"
_BEFORE_NUMBER = word_set("no nos sec fig art ch vol pp ext tel apt ste pub reg")
_CLOSERS = "\"'”’)]*_`"
_STOP = rf"[.!?…。！？][{re.escape(_CLOSERS)}]*(?:\[\d+\])*$"
_PLACE = r"(?<=\S)(?=\s)|(?<=[a-z][,;])|(?<=[a-z]—)|(?<=[。！？])"


def _bare(token: str) -> str:
    return token.strip(f"{_CLOSERS}“‘([.,;:!?—").casefold()


def _is_figure(word: str) -> bool:
    return (
        bool(re.search(rf"[\d$€£§#½¼¾]|^(?:{MONTH}|usd|eur|gbp)$", word))
        or word in WEEKDAYS
        or not NUMBER_WORDS.isdisjoint(word.removesuffix("s").split("-"))
    )


def _is_unit(word: str) -> bool:
    return bool(re.fullmatch(rf"{UNIT}|[ap]\.?m|business|working|calendar|basis|percentage|old", word))


def ends_sentence(text: str) -> bool:
    """Whether `text` stops where a sentence may stop; "ask Dr." and a list's "2." do not."""
    line = text.rstrip().rpartition("\n")[2]
    if not re.search(_STOP, line[-40:]) or (re.fullmatch(r"\W*\d\d?\.", line) and "\n" in text.rstrip()):
        return False
    return _bare(line.split()[-1]) not in _TITLES


class ClauseSplitter:
    """Releases a reply's first piece as early as is natural to say, and whole sentences after it.

    The pieces, joined, are the input. The space between two pieces starts the second, so the last piece may
    be nothing but space. They depend on how the input was chunked only when `hurried`: the first phrase
    then ends on sight of the next word's first token, since a word that opens a phrase is one token.
    """

    def __init__(self, *, hurried: bool = False) -> None:
        self._hurried = hurried
        self._held = ""
        self._searched = 0
        self._first = True

    @property
    def held(self) -> str:
        return self._held

    def push(self, chunk: str) -> list[str]:
        pieces, places = [], re.compile(_PLACE)
        text, start = self._held + chunk, 0
        position = self._searched
        while place := places.search(text, position) if position <= len(text) else None:
            end = place.start()
            cut = end > start and self._cuts(text[start:end], text[end : end + 40])
            if cut is None:
                position = end
                break
            if cut:
                pieces.append(text[start:end])
                start, self._first = end, False
            position = end + 1
        else:
            position = max(position, len(text))
        self._held, self._searched = text[start:], position - start
        return pieces

    def flush(self) -> list[str]:
        """What is still held, at the end of a reply. The splitter is then ready for another reply."""
        held, self._held, self._searched, self._first = self._held, "", 0, True
        return [held] if held else []

    def _cuts(self, piece: str, ahead: str) -> bool | None:
        """Whether `piece` ends here, or None if that depends on text still to come."""
        if len(piece) > _LONGEST:
            return True
        tokens = piece.split()
        token, word = tokens[-1], _bare(tokens[-1])
        line = piece.rpartition("\n")[2]
        if not re.search(r"[^\W\d]|[$%]", piece) or re.fullmatch(r"\W*\d\d?[.)]", line):
            return False
        if re.search(r"\([^()]{0,120}$|\[[^\[\]]{0,120}$", line):
            return False
        next_word = re.match(r"\s*(\S+)\s|\s*(\S*)(?<=.{40})", ahead, re.DOTALL)
        following = (next_word[1] or next_word[2]) if next_word else None
        if re.search(_STOP, token):
            return _stops_sentence(token, following)
        if ahead.startswith(("\n", "\r")):
            return not _is_figure(word) or (None if following is None else not following[:1].islower())
        length = len(tokens)
        if not self._first and length < _LATER_AT_MARK:
            return False
        if token.rstrip(_CLOSERS).endswith((",", ";", ":", "—")):
            if (length == 1 and word in _STOCK_OPENINGS) or (
                "/" in token and not ahead[:1].isspace() and "//" in token
            ):
                return False
            if not _is_figure(word):
                return True
            if following is None:
                return None
            return not (_is_figure(_bare(following)) or following in ("and", "or"))
        if length < (_FIRST_AT_PHRASE if self._first else _LATER_AT_PHRASE):
            return False
        if (
            word in _LEANS_FORWARD
            or "'" in word
            or "’" in word
            or not word[-1:].isalpha()
            or _is_figure(word)
        ):
            return False
        if following is not None:
            return _opens_phrase(word, following, length >= _FIRST_AT_ANY_WORD)
        if self._hurried and self._first:
            return _opens_phrase(word, ahead.strip(), length >= _HURRIED_AT_ANY_WORD) or None
        return None


def _stops_sentence(token: str, following: str | None) -> bool | None:
    word = _bare(token)
    if not token.endswith("."):
        return True
    if word in _TITLES:
        return False
    if word in _BEFORE_NUMBER:
        return None if following is None else not following[:1].isdigit()
    if re.fullmatch(_ABBREVIATION, word):
        return None if following is None else following[:1].isupper() and _bare(following) in FUNCTION_WORDS
    return True


def _opens_phrase(word: str, following: str, any_word: bool) -> bool:
    opener = _bare(following)
    if _is_unit(word) and opener in ("and", "or", "to", "through", "a", "an", "each", "every", "per", "of"):
        return False
    if opener in _OPENS_PHRASE or opener in DETERMINERS:
        return True
    is_plain = following.islower() and not (_is_figure(opener) or _is_unit(opener) or _is_unit(word))
    return any_word and is_plain and len(opener) > 2
