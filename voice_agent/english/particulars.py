"""What two questions must share to be the same question, however alike they otherwise read."""

import re

from voice_agent.english.figures import read_figures
from voice_agent.english.lexicon import words_of

# An embedding barely moves for these, though each changes the answer.
_MARKS = {
    "not": r"not|no|never|without|neither|nor|none|unable|except|non\w*",
    "least": r"min|minimum|least|lowest|smallest|shortest|earliest|cheapest|fewest|soonest",
    "most": r"max|maximum|most|highest|largest|biggest|longest|latest|up to",
    "below": r"less|fewer|below|under|lower|smaller|shorter|decrease|reduce",
    "above": r"more|above|over|higher|larger|bigger|longer|increase|raise|exceed",
    "before": r"before|prior|until|early",
    "after": r"after|late",
    "amount": r"how (?:much|many)",
    "time": r"how (?:long|soon|fast|quickly|often)|^(?:(?:and|so|but) )?when|what time",
    "place": r"where",
    "person": r"who|whom|whose",
}


def particulars(question: str) -> frozenset[str]:
    """Its figures, capitalised names, negation and bounds, and the kind of answer that it asks for."""
    said = " ".join(words_of(question))
    marks = {name for name, pattern in _MARKS.items() if re.search(rf"\b(?:{pattern})\b", said)}
    figures = (figure for figure in read_figures(question) if not figure.casual)
    names = re.findall(r"(?<=[\w,] )(?!I\b)[A-Z]\w*|\b[A-Z]{2,}\b", question)
    return frozenset({*marks, *(f"{f.value} {f.unit}" for f in figures), *map(str.lower, names)})


def is_yes_or_no(answer: str) -> bool:
    """Such an answer fits only its own wording: "Can I waive it?" and "Must I keep it?" get opposite ones."""
    return words_of(answer)[:1] in (["yes"], ["no"])
