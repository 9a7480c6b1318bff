"""The questions inside what a caller says: two in one breath, or one at the end of a story."""

import re

from retrieval.words import ASKING_WORD, AUXILIARY, terms

STORY_WORDS = 22
SHORTEST_HALF_WORDS = 3

# Where a clause starts to ask. "What" alone may only start a relative clause, as in "and what you owe".
_ASKS = (
    rf"(?:(?:what|when|where|who|why|which|how)(?:['’]s|(?: \w+){{0,2}} {AUXILIARY})"
    rf"|{AUXILIARY} (?:I|we|you|it|they|there|that|this|my|the|an?)\b)"
)
_ASKING_CLAUSE = re.compile(rf"(?:^|[.?!,;] (?:so |and |but |like )?| so )({_ASKS})", re.IGNORECASE)
_SECOND_QUESTION = re.compile(
    rf"(?:[?.,]? (?:oh,? )?(?:and also|and|also|plus),? |\? )(?={_ASKS})", re.IGNORECASE
)
_CLAUSE_BREAK = re.compile(rf"(?<=[.?!;,]) | (?=(?:so|but|anyway|because) )|(?<!\w) (?={ASKING_WORD})", re.I)


def halves(text: str) -> tuple[str, ...]:
    """The two questions of "What is escrow, and can I waive it?"; anything else stays whole."""
    for joint in _SECOND_QUESTION.finditer(text):
        first, second = text[: joint.start()], text[joint.end() :]
        are_whole = all(terms(half) and len(half.split()) >= SHORTEST_HALF_WORDS for half in (first, second))
        if are_whole and _ASKING_CLAUSE.search(first):
            return first.rstrip("?") + "?", second
    return (text,)


def shorter_readings(text: str) -> list[str]:
    """Where a long story's question may lie: its asking clause, alone or with one other clause."""
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(text) if clause.strip()]
    if len(text.split()) < STORY_WORDS or len(clauses) < 2:
        return []
    asking = [n for n, clause in enumerate(clauses) if _ASKING_CLAUSE.search(clause)]
    at = asking[-1] if asking else len(clauses) - 1
    found = _ASKING_CLAUSE.search(clauses[at])
    question = clauses[at][found.start(1) :] if found else clauses[at]
    others = [n for n, clause in enumerate(clauses) if n != at and terms(clause)]
    nearest = sorted(others, key=lambda n: abs(n - at))[:3]
    paired = [f"{clauses[n]} {question}" if n < at else f"{question} {clauses[n]}" for n in nearest]
    return [question, *paired] if terms(question) else paired
