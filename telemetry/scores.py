"""Scores of one turn that need neither a judge nor a labelled answer."""

import re

from telemetry.turn import Turn

Scores = dict[str, float | bool]

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{4,}")
# Longer words that join a sentence together, and claim nothing.
_GLUE = """about according also because been could does each from have into just more must need only
other said says should some than that their them then there these they this those under were what when
where which while will with would your"""
_STEM = 5


def _claims(text: str) -> set[str]:
    words = set(_WORD.findall(text.casefold())) - set(_GLUE.split())
    return {word.replace(",", "") if word[0].isdigit() else word.removesuffix("s")[:_STEM] for word in words}


def groundedness(turn: Turn) -> float | None:
    """The share of an answer's content words and figures that its passages or tools gave it."""
    if turn.status != "answered" or not (said := _claims(turn.answer)):
        return None
    given = [f"{document.source} {document.heading} {document.text}" for document in turn.documents]
    given += [call.output for call in turn.tool_calls]
    return len(said & _claims(" ".join(given))) / len(said)


def live_scores(turn: Turn) -> Scores:
    scores: Scores = {}
    if turn.status in ("answered", "declined", "unavailable"):
        scores["answered"] = turn.status == "answered"
    if (grounded := groundedness(turn)) is not None:
        # MLflow's UI takes an assessment called "groundedness" for its own judge's yes or no.
        scores["grounded_share"] = round(grounded, 3)
    if turn.checks:
        scores["figures_supported"] = not any(check.unsupported for check in turn.checks)
    return scores
