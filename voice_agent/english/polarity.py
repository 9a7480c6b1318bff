"""The small words that turn a statement round: negations, bounds and opposites."""

import re
from typing import Literal

from voice_agent.english.lexicon import word_set, words_of

Bound = Literal["floor", "ceiling"]

NEGATIONS = word_set("not no never none nor neither without nothing")
_HEDGES = word_set(
    """if unless provided long when whenever once after until only can could may might should usually
    generally often sometimes some certain possible possibly depending depends"""
)

_MORE = r"(?:more|greater|higher|larger|longer|older|later|bigger)"
_LESS = r"(?:less|fewer|lower|smaller|shorter|younger|earlier|sooner)"
_FILL = r"(?: (?:of|is|are|an?|the|about|age))*"
# A comparison turns round after "not": "cannot be more than" is a ceiling.
_COMPARISONS: dict[Bound, str] = {
    "floor": rf"\b(?:{_MORE} than|over|above|exceeds?|exceeding|in excess of){_FILL}$",
    "ceiling": rf"\b(?:{_LESS} than|under|below){_FILL}$",
}
_LIMITS: dict[Bound, str] = {
    "floor": rf"\b(?:at least|as (?:little|low|few) as|starts? at){_FILL}$",
    "ceiling": r"\b(?:at most|up to|within|as (?:much|high|long|many) as|(?:limited|capped) (?:to|at))"
    rf"{_FILL}$",
}
_COMPARED: dict[Bound, str] = {
    "floor": rf"\b(?:is (?:\w+ )?(?:{_MORE} than|over|above)|exceeds|clears)(?: \S+){{0,4}}$",
    "ceiling": rf"\b(?:is|falls) (?:\w+ )?(?:{_LESS} than|under|below|short of)(?: \S+){{0,4}}$",
}
_NOUNS: dict[Bound, str] = {
    "floor": r"\b(?:minimum|smallest|lowest|shortest)\b",
    "ceiling": r"\b(?:maximum|largest|highest|longest|biggest|cap)\b",
}
_AFTER: dict[Bound, str] = {
    "floor": rf"(?:\w+ )?(?:(?:or|and) (?:{_MORE}|above|over|up|better)|at least|minimum)\b",
    "ceiling": rf"(?:\w+ )?(?:(?:or|and) (?:{_LESS}|below|under)|at most|maximum)\b",
}
BOUND_WORDS = "least most minimum maximum higher lower less fewer greater"
_REVERSE: dict[Bound, Bound] = {"floor": "ceiling", "ceiling": "floor"}

# Each side lists words that mean much the same.
_OPPOSITES = """
    before beforehand prior / after afterwards afterward
    higher highest raise raises increase increases rise rises \
        / lower lowest lowers reduce reduces decrease decreases
    more / less fewer
    longer longest / shorter shortest
    larger largest bigger / smaller smallest
    minimum / maximum
    first / second / third / fourth / last
    gross / net
    hard / soft
    credit / debit
    fixed / variable adjustable
    same / different separate
    required mandatory / optional voluntary
    include includes included / exclude excludes excluded
    open / closed
    active / inactive
    temporary temporarily / permanent permanently
    automatic automatically / manual manually
    buyer buyers / seller sellers
    lender lenders / borrower borrowers
    landlord / tenant
    employer / employee
    sender / recipient
    public federal / private
    domestic / international
    cheaper / expensive
    always / sometimes usually
    daily / weekly / monthly / quarterly / yearly annual annually
"""
_SIDES = [[word_set(side) for side in line.split("/")] for line in _OPPOSITES.strip().splitlines()]


def _first_of(patterns: dict[Bound, str], words: str) -> Bound | None:
    return next((bound for bound, pattern in patterns.items() if re.search(pattern, words)), None)


def is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words_of(text))


def is_restrictive(text: str) -> bool:
    return not (NEGATIONS | {"only", "free", "except", "unless"}).isdisjoint(words_of(text))


def bound_between(before: str, after: str) -> Bound | None:
    """Whether the figure between these two stretches of one clause is the least or the most that may be."""
    leading = " ".join(word for word in words_of(before) if word.isalnum())
    trailing = " ".join(words_of(after))
    if compared := _first_of(_COMPARISONS, leading):
        return _REVERSE[compared] if is_negated(" ".join(leading.split()[-7:])) else compared
    following = next((bound for bound, pattern in _AFTER.items() if re.match(pattern, trailing)), None)
    return _first_of(_LIMITS, leading) or following or _first_of(_NOUNS, leading)


def comparison_in(between: str) -> Bound | None:
    """What the second of two figures is to the first, given the words between: a floor after "is above"."""
    words = " ".join(words_of(between))
    if re.search(r"[,;]", between) or is_negated(between):
        return None
    return _first_of(_COMPARED, words)


def condition_in(statement: str) -> tuple[str, str] | None:
    """What "It is refunded if you withdraw" states, and on what condition."""
    parts = re.fullmatch(
        r"(?!If )([^,;:]+?),? (?:only )?(?:if|unless|provided|as long as) ([^;]+)", statement
    )
    is_indirect = parts and re.search(r"\b(?:even|see|check|ask|know|out|determine)\w*$", parts[1])
    return (parts[1], parts[2]) if parts and not is_indirect else None


def is_hedged(claim: str) -> bool:
    return not _HEDGES.isdisjoint(words_of(claim))


def opposed(claim: str, statement: str) -> tuple[str, str] | None:
    """A word of `claim` that stands where `statement` has its opposite, and that opposite."""
    said, stated = words_of(claim), words_of(statement)
    charge = re.search(r"(?i)\ban? (?:\w+ )?(fee|charge)\b", claim)
    if charge and "free" in stated and not re.search(r"(?i)[$€£%]|\b(?:fees?|costs?|charges)\b", statement):
        return charge[1], "free"
    for sides in _SIDES:
        for ours, theirs in ((one, other) for one in sides for other in sides if one is not other):
            if not theirs.isdisjoint(said):
                continue
            for at, word in enumerate(said):
                places = [n for n, other in enumerate(stated) if word in ours and other in theirs]
                agreeing = [n for n, other in enumerate(stated) if places and other in ours]
                fit = {n: _shared_neighbours(said, at, stated, n) for n in places + agreeing}
                best = max(places, key=fit.__getitem__, default=None)
                if best is not None and fit[best] > max(map(fit.__getitem__, agreeing), default=0):
                    return word, stated[best]
    return None


def _shared_neighbours(one: list[str], at: int, other: list[str], other_at: int) -> int:
    """How many of the two words on each side of a place are alike in both texts."""
    left = set(one[max(0, at - 2) : at]) & set(other[max(0, other_at - 2) : other_at])
    right = set(one[at + 1 : at + 3]) & set(other[other_at + 1 : other_at + 3])
    return len((left | right) - {"a", "an", "the"})
