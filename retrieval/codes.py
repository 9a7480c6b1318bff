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
_ACRONYM = re.compile(r"\b[A-Z]{2,}\b")
# In lower case, the article of "a v a loan" is joined to the letters.
_ARTICLE = re.compile(r"\bA([A-Z]{2,})\b")
_SPELLED_OUT_IF_UNKNOWN = re.compile(r"\b([A-Z]{4,6})s?\b")
LONGEST_CODE_PARTS = 6


def digit_groups(text: str) -> str:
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
        elif not code.isalpha() and re.fullmatch(r"\d{3,}|[\d-]{6,}", code):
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
    guesses = [bare for bare, _, _ in _runs(digit_groups(question)) if len(bare) > 1]
    guesses += _ARTICLE.findall(join_letters(question))
    return " ".join([with_code_terms(question), *guesses])


def as_written(question: str, texts: Iterable[str]) -> str:
    """The question with its codes and acronyms as the texts write them, so that the models match them."""
    written = "\n".join(texts)
    return _with_long_forms(_with_acronyms(_with_codes(question, written), written), written)


def _with_codes(question: str, written: str) -> str:
    text = digit_groups(question)
    runs = list(_runs(text))
    codes = written_codes(written) if runs else {}
    result, done, respelled = "", 0, False
    for bare, start, end in runs:
        if start >= done and bare in codes:
            respelled |= codes[bare].lower() not in question.lower()
            result += text[done:start] + codes[bare]
            done = end + ("(" in text[start:end] and text[end : end + 1] == ")")
    return result + text[done:] if respelled else question


def _with_acronyms(question: str, written: str) -> str:
    """A document defines "PMI" once and uses it from then on, so a caller's long form gains the short one."""
    known = set(_ACRONYM.findall(written))
    question = _ARTICLE.sub(lambda m: f"a {m[1]}" if m[1] in known and m[0] not in known else m[0], question)
    words = list(re.finditer(r"[A-Za-z]+", question))
    for count in (4, 3):
        for run in zip(*(words[n:] for n in range(count)), strict=False):
            short = "".join(word[0][0] for word in run).upper()
            if short in known and short not in question.upper():
                long = r"\W".join(word[0] for word in run)
                if re.search(
                    rf"{long}\W+(?:or )?{short}\b|\b{short}\W+(?:or )?{long}", written, re.IGNORECASE
                ):
                    return f"{question[: run[-1].end()]} ({short}){question[run[-1].end() :]}"
    return question


def _with_long_forms(question: str, written: str) -> str:
    """An acronym that the texts never use gains the words that they have with those initials.

    Three initials would match by chance.
    """

    def explained(acronym: re.Match[str]) -> str:
        if acronym[1] in written or question.isupper():
            return acronym[0]
        initials = r"[ -](?:(?:of|and|for) )?".join(rf"{letter}[a-z]+" for letter in acronym[1])
        long = re.search(rf"\b{initials}", written, re.IGNORECASE)
        return f"{acronym[0]} ({long[0]})" if long and long[0] not in question else acronym[0]

    return _SPELLED_OUT_IF_UNKNOWN.sub(explained, question)
