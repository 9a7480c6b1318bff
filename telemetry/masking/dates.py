"""Dates of birth and cards' expiry dates, written or spoken, among the dates of policies and payments."""

import re
from collections.abc import Iterator
from datetime import date

from telemetry.masking.details import FLAGS, HARMLESS, Context, Detail, before
from telemetry.masking.number_words import BELOW_100, ORDINALS, TENS, digits_of

_YOUNGEST_CALLER, _OLDEST_CALLER = 16, 120
_FURTHEST_DUE_DATE_YEARS = 8

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_SMALL = rf"(?:(?:(?:{TENS})[ -])?(?:{ORDINALS})\b|{BELOW_100})"
_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th)?(?!\d)|{_SMALL})"
_YEAR = rf"""(?:(?:19|20)\d\d | '?\d\d | (?:nineteen|twenty|two\ thousand(?:\ and)?)(?:[ -]oh)?[ -]{BELOW_100}
    | two\ thousand | (?=(?:{TENS})){BELOW_100})(?!\w|[-/:.,]\d)"""
_FULL_DATE = re.compile(
    rf"""\b(?<!\d[-/.])(?:
        (?:{MONTH}\.?[ /-]?(?:the\ )?{_DAY} | {_DAY}[ /-]?(?:of\ )?{MONTH})
            [,.]?[ /-]?(?:of\ |in\ )?(?P<year>{_YEAR})
        | (?P<leading>19\d\d|nineteen[ -]{BELOW_100}),?\ {MONTH}\ (?:the\ )?{_DAY}(?!,?\ \d)
        | [0-3]?\d(?P<gap>[/.-])[0-3]?\d(?P=gap)(?P<last>(?:19|20)?\d\d)(?!\w|[-/.]\d)
        | (?P<first>(?:19|20)\d\d)[/.-][01]?\d[/.-][0-3]?\d(?![-/.]?\d) )""",
    FLAGS,
)
_PIECE = rf"(?:{MONTH}|\d{{1,8}}+(?:st|nd|rd|th)?|{_SMALL}|(?:oh|thousand|hundred)\b)"
_ANY_DATE = re.compile(
    rf"\b{_PIECE}(?:[\s,/.'-]{{0,3}}(?:(?:of|the|and|in|to|for)\ )?{_PIECE}){{0,9}}(?!\w)", FLAGS
)
_BIRTH = r"\b(?:born|birth\ ?(?:day|date)|date[ _]of[ _]birth|dob|d\.o\.b)\b"
_BIRTH_CUE = re.compile(_BIRTH, FLAGS)
_BIRTH_AHEAD = re.compile(rf"{_BIRTH}(?:[^\w\0]{{1,4}}[a-z]{{1,12}}\b){{0,6}}\W{{0,4}}$", FLAGS)
_BIRTH_AFTER = re.compile(rf"\W{{1,3}}(?:is|was|that's)(?:\ [a-z]{{1,8}}){{1,4}}\ {_BIRTH}", FLAGS)
_EXPIRY = r"\b(?:exp|expir\w{1,5}|runs\ out|(?:good|valid)\ (?:through|thru|until|till|to))\b"
_EXPIRY_CUE = re.compile(_EXPIRY, FLAGS)
_EXPIRY_AHEAD = re.compile(
    rf"{_EXPIRY}(?:\W{{1,3}}(?:date|is|was|on|in|of|my|the|card)\b){{0,5}}\W{{0,3}}$", FLAGS
)
_OF_A_RULE = re.compile(
    r"""\b(?:effective|since|before|after|dated|until|through|as\ of|prior\ to|from|between
    |issued|published|revised)(?:\ on)?:?\ $""",
    FLAGS,
)
_UNIT_AFTER = re.compile(r"[ -]?(?:%|percent|days?|weeks?|months?|years?)\b", FLAGS)


def find_announced_dates(text: str, context: Context) -> Iterator[Detail]:
    """After a word about birth or a card's expiry, part of a date is enough."""
    asked_birth, asked_expiry = context.asked_for(_BIRTH_CUE), context.asked_for(_EXPIRY_CUE)
    if not (asked_birth or asked_expiry or _BIRTH_CUE.search(text) or _EXPIRY_CUE.search(text)):
        return
    for match in _ANY_DATE.finditer(text):
        ahead = before(text, match.start(), 100)
        is_lone = re.fullmatch(rf"{MONTH}|\d{{1,2}}|{_SMALL}", match[0], FLAGS)
        if is_lone or _UNIT_AFTER.match(text, match.end()):
            continue
        if not context.strict and context.public.holds(match[0]):
            continue
        is_birth = asked_birth or _BIRTH_AHEAD.search(ahead) or _BIRTH_AFTER.match(text, match.end())
        if is_birth and not _OF_A_RULE.search(ahead):
            yield Detail(*match.span(), "DOB", announced=True)
        elif (asked_expiry or _EXPIRY_AHEAD.search(ahead)) and _could_be_expiry(match[0]):
            yield Detail(*match.span(), "EXPIRY", announced=True)


def _could_be_expiry(words: str) -> bool:
    """A card shows a month and a year. A full date or a year alone is some other deadline."""
    has_day = _FULL_DATE.fullmatch(words) and len(digits_of(words)) > len("2031")
    return not (has_day or re.fullmatch(rf"20\d\d|{MONTH}\ \d\d?(?:st|nd|rd|th)", words, FLAGS))


def find_full_dates(text: str, context: Context) -> Iterator[Detail]:
    """With nothing to announce it, a full date is private when an adult could have been born on it."""
    for match in _FULL_DATE.finditer(text):
        year = match["year"] or match["leading"] or match["last"] or match["first"]
        is_birth = _YOUNGEST_CALLER <= _years_ago(year) < _OLDEST_CALLER
        is_public = _OF_A_RULE.search(before(text, match.start(), 20)) or context.public.holds(match[0])
        yield Detail(*match.span(), "DOB" if is_birth and not is_public else HARMLESS)


def _years_ago(year: str) -> int:
    now, digits = date.today().year, digits_of(year)
    if "thousand" in year.lower():
        return now - 2000 - int(digits[1:] or 0)
    if len(digits) <= 2:
        return (now + _FURTHEST_DUE_DATE_YEARS - int(digits or 0)) % 100 - _FURTHEST_DUE_DATE_YEARS
    return now - int(digits)
