"""The signs that a search's first passage answers the question."""

import re
from collections.abc import Sequence
from math import exp, log

from retrieval.ranking import Candidate, Found, is_about
from retrieval.types import Passage
from retrieval.weights import Signals
from retrieval.words import carries_meaning, plain, terms

# A lead, in log odds, beyond which a second passage is no competition.
CLEAR_LEAD = 5.0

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
    rivals = [each.passage for each in ranked if not is_same_section(each.passage, best)]
    if question.sides:  # The passage on a comparison's other side is a partner.
        rivals = [
            each for each in rivals if not any(is_about(side, each.titled_text) for side in question.sides)
        ]
    asked = terms(question.text)
    missing = len(asked - terms(best.titled_text)) / max(len(asked), 1)
    return {
        **ranked[0].signals,
        "base": 1.0,
        "lead": -log(exp(-CLEAR_LEAD) + sum(exp(rival.score - best.score) for rival in rivals)),
        "reranker_best": max(each.signals.get("reranker", 0) for each in ranked),
        "collection_size": log(1 + found.collection_size),
        "length": log(1 + len(asked)),
        "unknown_words": len(found.unknown_terms) / max(len(asked), 1),
        "another_kind": float(_asks_for_another_kind(question.whole, best)),
        "follow_up": float(question.is_follow_up),
        # Words borrowed from the last question would make anything look covered.
        "follow_up_words_missing": missing * question.is_follow_up,
    }


def _asks_for_another_kind(question: str, passage: Passage) -> bool:
    """ "A termite inspection", of a passage that is headed "Home inspection" and has no termites."""
    heading, everything = terms(passage.heading.rpartition(" > ")[2]), terms(passage.titled_text)
    return any(
        carries_meaning(noun) and terms(noun) <= heading and not terms(kind) <= everything
        for kind, noun in _TWO_WORD_NOUN.findall(plain(question))
    )
