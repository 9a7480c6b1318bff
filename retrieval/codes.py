"""Codes as they are said and as they are written: "two twenty three F", "223F" and "223(f)" are one."""

import re
from collections.abc import Iterable, Iterator

from text_to_num import alpha2digit

_DIGIT = r"(?:one|two|three|four|five|six|seven|eight|nine|\d+)"
_OH = re.compile(rf"\b({_DIGIT}[ -])oh?(?=[ -]{_DIGIT}\b)", re.IGNORECASE)
_SPELLED = re.compile(r"(?<![\w'’.-])[A-Za-z](?:(?:\. ?|[ -])[A-Za-z](?![\w'’]))+")
_WRITTEN = re.compile(r"(?<![\w$])[A-Za-z\d]+(?:(?:[-–.]|(?<=\)))[A-Za-z\d]+| ?\([A-Za-z\d]{1,3}\))*")
_PART = re.compile(r"[^\W\d_]+|\d+")
_PIECE = re.compile(r"(?<![\w'’])(?:\d+(?:[.,]\d+)+|[^\W_]+(?:['’]\w+)?)")
LONGEST_CODE_PARTS = 6


def in_digits(text: str) -> str:
    """Number words as digits, group by group: "four oh one" is "4 0 1"."""
    return str(alpha2digit(_OH.sub(r"\1zero", text), "en", threshold=0))


def join_letters(text: str) -> str:
    """ "F H A" and "F.H.A." as "FHA". An article or "I" beside the letters stays a word."""

    def join(match: re.Match[str]) -> str:
        letters = re.findall(r"[A-Za-z]", match[0])
        lead = letters.pop(0) + " " if letters[0] == "a" and letters[1].isupper() else ""
        if len(letters) < 2 or letters in (["I", "a"], ["i", "a"], ["e", "g"], ["i", "e"]):
            return match[0]
        return lead + "".join(letters).upper()

    return _SPELLED.sub(join, text)


def written_codes(text: str) -> dict[str, str]:
    """Each code in a document's text, by its bare letters and digits."""
    codes = {}
    for code in _WRITTEN.findall(text):
        if not code.isalpha() and any(map(str.isdigit, code)) and any(map(str.isalpha, code)):
            codes["".join(_PART.findall(code)).lower()] = code
        elif not code.isalpha() and re.fullmatch(r"\d{3,}(?:-\d+)*|\d+(?:-\d+)+", code):
            codes[code.replace("-", "")] = code
    return codes


def with_code_terms(text: str) -> str:
    """A passage's text for BM25, with each code also as one term and as its parts."""
    extra = []
    for bare, code in written_codes(text).items():
        if bare != code.lower():
            extra.append(bare)
        elif not bare.isdigit():
            extra += _PART.findall(code)
    return " ".join([join_letters(text), *extra])


def _runs(text: str) -> Iterator[tuple[str, int, int]]:
    """Every short run of words that could be one code, as its bare form and its place; longest first."""
    pieces = list(_PIECE.finditer(text))
    for first in range(len(pieces)):
        for last in reversed(range(first, min(first + LONGEST_CODE_PARTS, len(pieces)))):
            words = [piece[0] for piece in pieces[first : last + 1]]
            bare = "".join(words).lower()
            names = [word for word in words if word.isalpha()]
            if (
                bare.isalnum()
                and not bare.isalpha()
                and len(names) <= 2
                and all(len(name) <= 6 for name in names)
            ):
                yield bare, pieces[first].start(), pieces[last].end()


def with_heard_codes(question: str) -> str:
    """A question for BM25, with every code that it might be saying. Wrong guesses match nothing."""
    guesses = [bare for bare, _, _ in _runs(in_digits(question)) if len(bare) > 1]
    # In lower case, the article of "a v a loan" cannot be told from the letters.
    guesses += re.findall(r"\bA([A-Z]{2,})\b", join_letters(question))
    return " ".join([with_code_terms(question), *guesses])


def as_written(question: str, texts: Iterable[str]) -> str:
    """The question with its codes spelled as the texts spell them, which is how the models can match them."""
    text = in_digits(question)
    runs = list(_runs(text))
    codes = written_codes("\n".join(texts)) if runs else {}
    result, done = "", 0
    for bare, start, end in runs:
        if start >= done and bare in codes:
            result += text[done:start] + codes[bare]
            done = end + (codes[bare].endswith(")") and text[end : end + 1] == ")")
    return result + text[done:] if done else question
