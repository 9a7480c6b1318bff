"""Telling a question that the documents might answer from a remark that they never will."""

import re

from voice_agent.english.grammar import asks
from voice_agent.english.lexicon import FUNCTION_WORDS, word_set

_CONVERSATIONAL = word_set(
    """hello hi hey bye yes yeah yep no nope okay ok um uh hmm huh oh well wow right sure sorry thanks thank
    please really still here there now go ahead mean say said know think hear fine good great never mind
    name neither either none"""
)
_OF_THE_CALLER = word_set("i i'm i've i'd my we we're we've our")
# A statement that opens with one of these is about the agent or the conversation: "That's no help".
_OF_ANYONE_ELSE = word_set("you you're your this that that's it it's he she they")


def is_question(masked: str) -> bool:
    """True of a question, a request, a caller's own trouble or a few keywords, if it names some subject."""
    words = re.findall(r"[^\W\d_]+(?:'\w+)?", re.sub(r"\[[A-Z]+\]", " ", masked).lower().replace("’", "'"))
    subject = {word.partition("'")[0] for word in words} - FUNCTION_WORDS - _CONVERSATIONAL
    if not subject:
        return False
    if "?" in masked or asks(words) or _OF_THE_CALLER.intersection(words):
        return True
    return not _OF_ANYONE_ELSE.intersection(words[:2])
