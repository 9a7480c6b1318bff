"""Replies to "Is that about this, or that?" that name no topic."""

import re
from enum import Enum, auto

from voice_agent.english.lexicon import is_filler, word_set, words_of


class Choice(Enum):
    YES = auto()
    NEITHER = auto()
    FIRST = auto()
    LAST = auto()
    BOTH = auto()


_PLACES = {
    Choice.BOTH: word_set("both either"),
    Choice.LAST: word_set("second 2nd two 2 last latter other"),
    Choice.FIRST: word_set("first 1st 1 former"),
}
_YES = word_set(
    """yes yeah yea yep yup ya sure correct right exactly indeed absolutely definitely certainly precisely
    okay ok alright please so ahead it one do course good mhm huh"""
)
_NO = word_set("no nope nah not neither none nor wrong incorrect")
_AROUND = word_set(
    """the that this those these them is was are am i my me you we about of mean meant said say asked asking
    want wanted need looking for think guess believe would like will take go with option number choice topic
    thing thanks thank what oh well actually really quite just sorry at all on sounds tell us let and"""
)
_KNOWN = _YES | _NO | _AROUND | frozenset().union(*_PLACES.values())


def choice_in(text: str) -> Choice | None:
    """None where the words hold anything else, such as a topic or a new question."""
    words = [word for word in words_of(text) if not is_filler(word)]
    if not _KNOWN.issuperset(words):
        return None
    said = " ".join(words)
    if re.match(r"(?:what|is|was|are|do|would|will) (?:is|was|do|that|it|this|the|i|you|about)\b", said):
        return None  # A question about the offer.
    places = [choice for choice, names in _PLACES.items() if not names.isdisjoint(words)]
    if ruled_out := re.search(r"\bnot (?:the )?(\w+)", said):
        # "Not the first one" chooses the other, and "not either" chooses none.
        for place, other in ((Choice.FIRST, Choice.LAST), (Choice.LAST, Choice.FIRST)):
            if ruled_out[1] in _PLACES[place]:
                return other
    if places and not {"not", "neither", "nor"} & set(words):
        return Choice.BOTH if len(places) > 1 else places[0]
    if not _NO.isdisjoint(words):
        return Choice.NEITHER
    if re.fullmatch(r"(?:(?:number|option) )?one(?: please)?", said):
        return Choice.FIRST
    return Choice.YES if not _YES.isdisjoint(words) else None
