"""The questions that the documents could not answer, grouped by what they ask."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
from numpy.typing import NDArray

from telemetry.summary import Summary

Embed = Callable[[Sequence[str]], NDArray[Any]]
"""Texts to unit vectors."""

# Set for all-MiniLM-L6-v2 by `python -m benchmarks.tracing --grouping`.
SAME_TOPIC = 0.7
# Grouping takes memory by the square of this, so a topic may be listed once for each further batch.
_WORDINGS_A_BATCH = 5000


@dataclass(frozen=True)
class Gap:
    question: str
    """The most typical wording."""
    calls: int
    times: int
    also_asked_as: tuple[str, ...]


def unanswered(turns: Sequence[Summary]) -> list[Summary]:
    """The turns that were declined, and the offers that the caller turned down. An outage is neither."""
    found: list[Summary] = []
    latest: dict[str, Summary] = {}
    for turn in turns:
        earlier, latest[turn.call_id] = latest.get(turn.call_id), turn
        turned_down = turn.tags.get("took_offer") == "false"
        if turned_down and earlier and earlier.tags["status"] == "offered":
            found.append(earlier)
        if turn.tags["status"] == "declined":
            found.append(turn)
    return found


def find_gaps(turns: Sequence[Summary], embed: Embed, same_topic: float = SAME_TOPIC) -> list[Gap]:
    """Groups unanswered turns, and ranks them by calls, so one insistent caller does not outweigh several."""
    wordings: dict[str, list[Summary]] = defaultdict(list)
    for turn in reversed(turns):
        wordings[" ".join(re.findall(r"\w+", turn.question.casefold()))].append(turn)
    by_frequency = sorted(wordings.values(), key=len, reverse=True)
    batches = batched(by_frequency, _WORDINGS_A_BATCH, strict=False)
    gaps = [gap for asked in batches for gap in _grouped(asked, embed, same_topic)]
    return sorted(gaps, key=lambda gap: (-gap.calls, -gap.times))


def _grouped(asked: Sequence[Sequence[Summary]], embed: Embed, same_topic: float) -> list[Gap]:
    vectors = embed([same[0].question for same in asked])
    gaps = []
    for group in group_by_topic(vectors, np.array([len(same) for same in asked]), same_topic):
        questions = [asked[n][0].question for n in group]
        members = [turn for n in group for turn in asked[n]]
        gaps.append(
            Gap(questions[0], len({turn.call_id for turn in members}), len(members), tuple(questions[1:4]))
        )
    return gaps


def group_by_topic(vectors: NDArray[Any], weights: NDArray[Any], same_topic: float) -> list[list[int]]:
    """Each group forms round the free text with the most weight near it, and lists that one first."""
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 1)
    near = likeness >= same_topic
    pull = [likeness[n, row] @ weights[row] for n, row in enumerate(near)]
    free = np.ones(len(vectors), dtype=bool)
    groups = []
    for centre in np.argsort(np.negative(pull), kind="stable"):
        if free[centre]:
            members = np.flatnonzero(near[centre] & free)
            free[members] = False
            groups.append(members[np.argsort(-likeness[centre, members], kind="stable")].tolist())
    return groups
