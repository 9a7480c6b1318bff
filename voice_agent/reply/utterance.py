"""Judgements on a caller's words: are they finished, the same as before, about the caller?"""

import re

from voice_agent.reply.lexicon import (
    ARTICLES,
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    is_filler,
    words_of,
)
from voice_agent.reply.numerals import in_digits
from voice_agent.reply.small_talk import intent


def completeness(text: str) -> float:
    words = words_of(text)
    if intent(text):
        return 1.0
    dangling = DETERMINERS | CONJUNCTIONS | PREPOSITIONS | AUXILIARIES | {"i"}
    return float(len(words) >= 3 and words[-1] not in dangling and not is_filler(words[-1]))


def looks_finished(text: str) -> bool:
    return completeness(text) >= 0.5


def _said(text: str) -> list[str]:
    text = re.sub(r"\$ ?([\d.]*\d)", r"\1 dollars", in_digits(text)).replace("%", " percent")
    return [word for word in words_of(text) if not is_filler(word)]


def same_words(a: str, b: str) -> bool:
    return _said(a) == _said(b)


def content_key(text: str) -> tuple[str, ...]:
    return tuple(word for word in _said(text) if word not in ARTICLES and word != "please")


def has_caller_detail(text: str) -> bool:
    return bool(re.search(r"\d|\bmy \w+ is|\bi (?:am|earn|have)", " ".join(_said(text))))
