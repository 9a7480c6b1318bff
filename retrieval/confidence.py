"""The signs that a search's first passage answers the question."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import exp, log

from retrieval.ranking import LARGE_COLLECTION, SMALL_COLLECTION, Candidate, Found, is_about
from retrieval.types import Passage
from retrieval.weights import Signals
from retrieval.words import carries_meaning, plain, terms

# A lead, in log odds, beyond which a second passage is no competition.
CLEAR_LEAD = 5.0

_COMPARED = ("heading", "gist", "reranker", "second_opinion")
# "What is my balance?", "Am I approved?": facts about the caller, which no document holds.
_OWN_RECORD = re.compile(
    r"(?:(?:what|who|how much) (?:is|are|was)|what's|who's) (?:the \w+ (?:of|on) )?(?:my|our)(?: \w+){1,3}"
    r"|(?:am i|are we|(?:is|are|was) (?:my|our)(?: \w+){1,2}|has (?:my|our)(?: \w+){1,2} been) \w+ed(?: yet)?"
)
_TWO_WORD_NOUN = re.compile(r"\b(?:an?|the|my|your|any|for|of|with|need) (?=(\w+) (\w+))")


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def is_same_section(one: Passage, other: Passage) -> bool:
    return (one.source, one.heading) == (other.source, other.heading)


def runner_up(ranked: Sequence[Candidate]) -> Candidate | None:
    """The best passage on another topic than the first."""
    return next((each for each in ranked if not is_same_section(each.passage, ranked[0].passage)), None)


def measure(found: Found, ranked: Sequence[Candidate]) -> Signals:
    """The first passage's own signals, and those of the search as a whole."""
    question, best = found.question, ranked[0].passage
    rivals = [
        each
        for each in ranked
        if not is_same_section(each.passage, best)
        # The passage on a comparison's other side is a partner.
        if not any(is_about(side, each.passage.titled_text) for side in question.sides)
    ]
    asked = terms(question.text)
    missing = len(asked - terms(best.titled_text)) / max(len(asked), 1)
    return {
        **ranked[0].signals,
        "base": 1.0,
        "lead": -log(exp(-CLEAR_LEAD) + sum(exp(rival.passage.score - best.score) for rival in rivals)),
        **{f"{name}_best": max(each.signals.get(name, 0) for each in ranked) for name in _COMPARED},
        **{f"{name}_lead": _lead_in(name, ranked[0], rivals) for name in _COMPARED},
        "own_record": float(bool(_OWN_RECORD.fullmatch(plain(question.text)))),
        "collection_size": log(min(max(found.collection_size, SMALL_COLLECTION), LARGE_COLLECTION)),
        "length": log(1 + len(asked)),
        "unknown_words": len(found.unknown_terms) / max(len(asked), 1),
        "another_kind": float(_asks_for_another_kind(question.whole, best)),
        "follow_up": float(question.is_follow_up),
        # Words borrowed from the last question would make anything look covered.
        "follow_up_words_missing": missing * question.is_follow_up,
    }


def alone_has_a_phrase(question: str, ranked: Sequence[Candidate]) -> bool:
    """Whether two of the caller's words stand together in the first passage, and on no other topic."""
    best = ranked[0].passage
    others = (each.passage for each in ranked if not is_same_section(each.passage, best))
    shared = _phrases(question) & _phrases(best.titled_text)
    return bool(shared and shared.difference(*(_phrases(each.titled_text) for each in others)))


def _phrases(text: str) -> set[tuple[frozenset[int], frozenset[int]]]:
    return {pair for pair in pairwise(map(terms, plain(text).split())) if all(pair)}


def _lead_in(signal: str, first: Candidate, rivals: Sequence[Candidate]) -> float:
    """Whether one measure alone would also put the first passage first, and by how much."""
    return first.signals.get(signal, 0) - max((each.signals.get(signal, 0) for each in rivals), default=0)


def _asks_for_another_kind(question: str, passage: Passage) -> bool:
    """ "A termite inspection", of a passage that is headed "Home inspection" and has no termites."""
    heading, everything = terms(passage.heading.rpartition(" > ")[2]), terms(passage.titled_text)
    return any(
        carries_meaning(noun) and terms(noun) <= heading and not terms(kind) <= everything
        for kind, noun in _TWO_WORD_NOUN.findall(plain(question))
    )
