"""Numbers read from text, in digits or in words.

text2num is not used because it misreads what answers are full of: "one point two million",
"between one hundred and two hundred" and "thirty-day".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from num2words import num2words

_SMALL = (*range(20), *range(20, 100, 10))
_CARDINAL: dict[str, int] = {num2words(number): number for number in _SMALL}
_ORDINAL: dict[str, int] = {num2words(number, to="ordinal"): number for number in _SMALL}
_VALUE = _CARDINAL | _ORDINAL | {"oh": 0}
_SCALE = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_SUFFIX = {"k": 1000, "m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9, "grand": 1000, "dozen": 12}
_MULTIPLIER = _SCALE | _SUFFIX | {"hundred": 100}
FRACTION_GLYPHS = {"½": "1/2", "¼": "1/4", "¾": "3/4", "⅓": "1/3", "⅔": "2/3", "⅛": "1/8"}

NUMBER_WORDS = frozenset({*_VALUE, *_SCALE, *_PARTS, "hundred", "dozen", "point"})
DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,24})(?:\.\d{1,24})?|(?<![\w.])\.\d{1,24}"
"""A pattern for a number in digits."""


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: Decimal
    ordinal: bool = False
    dictated: str = ""
    """The digits, leading zeros included, when they were said one at a time."""

    @property
    def digits(self) -> str:
        return self.dictated or f"{self.value.normalize():f}"


@cache
def _grammar() -> re.Pattern[str]:
    def among(low: int, high: int, words: dict[str, int] = _CARDINAL) -> str:
        return rf"(?:{'|'.join(word for word, value in words.items() if low <= value <= high)})\b"

    gap, scale = r"[ \xa0‑-]", rf"(?:{'|'.join(_SCALE)})\b"
    digit = rf"(?:{among(0, 9)}|oh\b)"
    two_digits = rf"(?>{among(20, 90)}(?:{gap}{among(1, 9)})?|{among(10, 19)})"
    small = rf"(?:{two_digits}|{among(0, 9)})"
    # In "one hundred and two hundred" the second number must not lose its first word to the first.
    group = rf"(?>(?:{small}|a){gap}hundred\b(?:{gap}(?:and )?{small}(?!{gap}hundred))?|{small})"
    whole = rf"{group}(?!{gap}{scale})"
    for name in reversed(_SCALE):
        whole = (
            rf"(?:(?:{group}|a){gap}{name}\b(?:(?:,? (?=\w+ hundred|[\w -]{{1,30}}{scale})| and "
            rf"|{gap}){whole})?|{whole})"
        )
    part = rf"(?:{'|'.join(_PARTS)})s?\b"
    and_part = rf"{gap}and{gap}(?:a|an|{among(1, 9)}){gap}{part}"
    times = rf"{gap}(?:{scale}|(?:hundred|dozen|grand)\b)"
    # Trying every branch at every word is most of the cost, so first look at how the word begins.
    beginnings = "|".join(sorted({word[:3] for word in NUMBER_WORDS - {"oh"}}))
    return re.compile(
        rf"(?=[\d.{''.join(FRACTION_GLYPHS)}])(?P<figures>(?:\d{{1,3}}(?:[ -]| and ))?(?<![\d/])[1-7]/[2348]"
        rf"(?![\d/])|(?:\d{{1,3}} ?)?[{''.join(FRACTION_GLYPHS)}]"
        rf"|(?:{DIGITS})(?:{and_part})?)"
        rf"(?:(?P<nth>st|nd|rd|th)\b|(?P<by>(?:{times}){{1,2}}|k\b))?"
        rf"|\b(?={beginnings}|a[ -])(?:(?P<dictated>(?:(?:one{gap})?{among(8, 9)} hundred,? )?{digit}"
        rf"(?:(?:, |{gap}){digit}){{6,23}}"
        rf"|{among(0, 9)}(?:{gap}{digit}){{2,5}}(?!{times}|-))"
        rf"|(?P<paired>{small} (?:{two_digits}|oh{gap}{among(1, 9)}))(?!{times}|-| point)"
        rf"|(?P<fraction>(?:{among(1, 9)}"
        rf"|a(?= (?:half|quarter (?:of a )?(?:percent|million|point)))){gap}{part}(?!{gap}part[yi])"
        rf"|half(?= (?:of )?an? ))(?:(?: of)? an?\b(?={times}| percent| year| hour| month| day| point))?"
        rf"(?P<fraction_by>{times})?"
        rf"|(?P<ordinal>(?:{group}(?<=hundred){gap}(?:and )?)?"
        rf"(?:{among(20, 90)}{gap}{among(1, 9, _ORDINAL)}|{among(1, 90, _ORDINAL)}))"
        rf"|(?P<mixed>(?:{whole}{gap})?point(?:{gap}{two_digits}|(?:{gap}{digit}){{1,12}})"
        rf"|{whole}{and_part}|(?:a|{small})(?= dozen| grand\b))"
        rf"(?P<mixed_by>{times})?"
        rf"|(?P<whole>{whole}))",
        re.IGNORECASE,
    )


def _whole(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word in _SCALE:
            total, group = total + (group or 1) * _SCALE[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _VALUE.get(word, 0)
    return total + group


def _amount(said: str) -> Decimal:
    """A number with or without a fractional part: "6.5", "3 1/2", "six point five", "3 and a half"."""
    for glyph, fraction in FRACTION_GLYPHS.items():
        said = said.replace(glyph, f" {fraction}")
    words = re.findall(r"[a-z]+|[\d./]+", said.replace(",", ""))
    if not words:
        return Decimal(0)
    if "/" in words[-1]:
        above, below = words[-1].split("/")
        return _amount(" ".join(words[:-1])) + Decimal(above) / Decimal(below)
    if parts := _PARTS.get(words[-1].removesuffix("s")):
        return _amount(" ".join(words[:-2])) + Decimal(_whole(words[-2:-1]) or 1) / parts
    if "point" in words:
        point = words.index("point")
        tail = words[point + 1 :]
        decimals = _whole(tail) if _VALUE[tail[0]] > 9 else "".join(str(_VALUE[word]) for word in tail)
        return Decimal(f"{_whole(words[:point])}.{decimals}")
    if words == ["a"]:
        return Decimal(1)
    return Decimal(_whole(words)) if words[0].isalpha() else Decimal(words[0])


def multiplier(word: str) -> int:
    """What "million", "k" or "bn" multiplies by."""
    return _MULTIPLIER[word.casefold()]


def _numeral(match: re.Match[str]) -> Numeral:
    said = {name: text.casefold() for name, text in match.groupdict().items() if text}
    words = re.findall(r"[a-z]+", match[0].casefold())
    if "dictated" in said:
        digits = "".join("00" if word == "hundred" else str(_VALUE[word]) for word in words)
        return Numeral(*match.span(), Decimal(digits), dictated=digits)
    if "paired" in said:  # "twenty twenty-six", "six forty", "twenty oh eight"
        split = 2 if _VALUE[words[0]] >= 20 and 0 < _VALUE[words[1]] < 10 else 1
        return Numeral(*match.span(), Decimal(_whole(words[:split]) * 100 + _whole(words[split:])))
    if "ordinal" in said:
        return Numeral(*match.span(), Decimal(_whole(words)), ordinal=True)
    value = _amount(said.get("figures") or said.get("fraction") or said.get("mixed") or said["whole"])
    for word in re.findall(r"[a-z]+", said.get("by") or said.get("fraction_by") or said.get("mixed_by", "")):
        value *= multiplier(word)
    return Numeral(*match.span(), value, ordinal="nth" in said)


def read_numerals(text: str) -> Iterator[Numeral]:
    """Every number in `text`, in order."""
    # Unicode case folding would let "fıve" match a word that the tables lack.
    return map(_numeral, _grammar().finditer(re.sub("[ıİſK]", "?", text)))


def in_digits(text: str) -> str:
    """`text` with each number in one form: "two thousand" and "2,000" both become "2000"."""
    pieces, done = [], 0
    for numeral in read_numerals(text):
        written = text[numeral.start : numeral.end]
        # "02134" is not "2134", and section "4.10" is not "4.1".
        digits = written.replace(",", "") if re.fullmatch(r"[\d,.]+", written) else numeral.digits
        pieces += [text[done : numeral.start], digits, "th" * numeral.ordinal]
        done = numeral.end
    return "".join(pieces) + text[done:]
