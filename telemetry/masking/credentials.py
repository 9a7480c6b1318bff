"""Keys and tokens as programs write them, and passwords as callers give them."""

import re
from collections.abc import Iterator

from telemetry.masking.dates import MONTH
from telemetry.masking.details import FLAGS, Context, Detail
from telemetry.masking.number_words import NUMBER_WORD
from telemetry.masking.numbers import REFERENCE

_KEY = re.compile(
    r"""\b(?P<whole> sk[-_][\w-]{16,} | eyJ[\w-]{8,512}\.[\w-]{8,}\.[\w-]+ )
    | (?: \b(?:Bearer|Basic)\ (?=[\w.~+/=-]{16}) (?![A-Za-z-][a-z-]*\b)
        | (?i:api[-_]?key|secret|password|token)(?:=|["']:\ ?["']|:\ (?=[a-zA-Z_-]{0,64}\d))
      ) (?P<labelled>[\w.~+/=%-]{6,})
    | :// (?P<login>[^\s/@:]{0,200}:[^\s/@]{1,200})(?=@)""",
    re.VERBOSE,
)
_SECRET = r"""\b(?:pass\ ?(?:word|phrase|code)|pwd?|user\ ?(?:name|id)|login(?:\ id)?
    |(?:security|secret|memorable)\ (?:answer|word))\b"""
_SECRET_CUE = re.compile(_SECRET, FLAGS)
_TOKEN = r"[^\s\0]{0,63}[^\s\0,.?;]"
_VALUE = rf"""(?P<value> (?:(?:capital|uppercase|lowercase)\ \w,?\ )? (?P<word>{_TOKEN})
    (?:,?\ (?:\d[^\s,.?]*|{NUMBER_WORD}|(?-i:[A-Z][a-z]++(?=\ \d|[.,?]|$))
        |exclamation(?:\ mark|\ point)?|underscore)){{0,8}})"""
_ANNOUNCED = re.compile(
    rf"""(?: {_SECRET} (?P<link>(?:\ (?:for|on|to)(?:\ \w+){{1,3}}?)?\ (?:is|was)|'s|\ ?[:=]|\ (?:to|as|of))?
        | \b(?:log|sign)(?:ged|ging|ed|ing)?\ ?(?:in|on)\ (?:with|as|using) ) ,?\ (?={_VALUE})""",
    FLAGS,
)
_REPLY = re.compile(rf"(?:(?:sure|yes|yeah|okay|um|uh|it's|it\ is)[ ,.]{{1,2}}){{0,3}}{_VALUE}[.!]?$", FLAGS)
_PHRASE = re.compile(rf"(?:{_SECRET}\ ?[:=]|\bpass\ ?phrase\ is)\ (?P<value>\w++(?:\ \w++){{1,7}})", FLAGS)
_WORD_AND_NUMBER = re.compile(r"(?<=[\w,] )(?P<word>[^\W\d_]{4,}+)[ -]\d{2,3}\b(?![-/:]|[.,]\d)")
_STATE = re.compile(
    r"\w+(?:ed|ing)|wrong|right|(?:in)?(?:correct|valid)|lost|stolen|reset|gone|fine|it|no|what", FLAGS
)
_CLAUSE_END = re.compile(r"[.,!;]|$|\ (?:and|but)\b")


def find_keys(text: str, context: Context) -> Iterator[Detail]:
    for match in _KEY.finditer(text):
        yield Detail(*match.span(match.lastgroup or 0), "KEY")


def find_passwords(text: str, context: Context) -> Iterator[Detail]:
    if (
        context.asked_for(_SECRET_CUE)
        and (reply := _REPLY.match(text))
        and not _STATE.fullmatch(reply["value"])
    ):
        yield Detail(*reply.span("value"), "PASSWORD", announced=True)
    for match in _PHRASE.finditer(text) if context.strict else ():
        yield Detail(*match.span("value"), "MASKED")
    for match in _ANNOUNCED.finditer(text):
        if _is_password(match, context):
            yield Detail(*match.span("value"), "PASSWORD", announced=True)


def find_worded_codes(text: str, context: Context) -> Iterator[Detail]:
    """A recogniser writes the password Tulip77 as "Tulip 77"."""
    if not context.strict:
        return
    is_of_a_secret = _SECRET_CUE.search(text) or context.asked_for(_SECRET_CUE)
    for match in _WORD_AND_NUMBER.finditer(text):
        word = match["word"]
        is_plain = REFERENCE.search(f"{word} ") or re.fullmatch(MONTH, word, FLAGS) or _STATE.fullmatch(word)
        if (is_of_a_secret or word.istitle()) and not is_plain and not context.public.holds(match[0]):
            yield Detail(*match.span(), "PASSWORD" if is_of_a_secret else "MASKED")


def _is_password(match: re.Match[str], context: Context) -> bool:
    """Tells "my password is tulip" from "my password is wrong" and "my password is too short"."""
    word = match["word"]
    if re.search(r"[^\W\d_].*[\d!@#$%*_]|\d[^\W\d_]", word) or (word.isalpha() and match["value"] != word):
        return context.strict or not context.public.holds(match["value"])
    if not context.strict or _STATE.fullmatch(word):
        return False
    is_stated = (match["link"] or "").endswith(("s", ":", "="))
    is_rare = context.names and not context.names.is_common(word.lower())
    ends_clause = _CLAUSE_END.match(match.string, match.end("value"))
    return bool(match["link"] and word.istitle() and len(word) > 1) or bool(
        is_stated and (is_rare or ends_clause)
    )
