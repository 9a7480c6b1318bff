"""Which word of a reply "spell that" means, and how it is read out."""

import re

from voice_agent.english.lexicon import ADDRESS, FUNCTION_WORDS, MONTHS, WEEKDAYS, word_set

_SIGNS = {".": "dot", "@": "at", "-": "dash", "_": "underscore", "/": "slash", ":": "colon", "+": "plus"}
_NAMED = re.compile(
    r"\bspell (?:out )?(?:the (?:word|name) )?[\"“']?([^\W\d_]{2,30})[\"”']?(?: please| for me)?\W*$"
)
_NOT_NAMED = FUNCTION_WORDS | word_set("please out again word name")
_WELL_KNOWN = FUNCTION_WORDS | {*MONTHS, *WEEKDAYS}


def named_for_spelling(words: str) -> str:
    """The last word of "How do you spell escrow?" or the like. Empty if the words name none."""
    named = _NAMED.search(words.casefold())
    return named[1] if named and named[1] not in _NOT_NAMED else ""


def worth_spelling(words: str, reply: str) -> str:
    """The word that the caller names, or else the reply's address, its name, or its longest word."""
    if named := named_for_spelling(words):
        return named
    addresses = re.findall(ADDRESS, reply)
    if addresses and "name" not in words.casefold():
        wants_email = "mail" in words.casefold()
        return str(max(addresses, key=lambda address: ("@" in address) == wants_email))
    inner = re.findall(r"(?<=[\w,:] )[A-Z][\w'’-]+", reply)
    names = [word for word in inner if word.casefold() not in _WELL_KNOWN]
    return str(max(names or re.findall(r"[^\W\d_]{4,}", reply), key=len, default=""))


def spelled(word: str) -> str:
    return (
        ", ".join(_SIGNS.get(each, each.upper()) for each in word if each.isalnum() or each in _SIGNS) + "."
    )
