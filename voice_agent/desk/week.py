"""Figures for each day, and for the days together."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import func, select

from voice_agent.desk.database import Database
from voice_agent.desk.schema import calls, turns
from voice_agent.desk.summary import HANDED_OVER


def week(database: Database, midnights: Sequence[float]) -> dict[str, Any]:
    """A day runs from one of `midnights` to the next, so that days are the reader's own."""
    days, all_outcomes, all_cost = [], Counter[str](), 0.0
    all_replies: list[float] = []
    for start, end in pairwise(midnights):
        begun = (calls.c.started >= start) & (calls.c.started < end)
        spoken = (turns.c.time >= start) & (turns.c.time < end)
        with database.transaction() as db:
            counts = db.execute(select(calls.c.outcome, func.count()).where(begun).group_by(calls.c.outcome))
            outcomes = Counter(dict(counts.all()))
            # Greetings and goodbyes are quick, and would flatter the figure.
            timed = turns.c.reply_ms.is_not(None) & (turns.c.status != "small_talk")
            replies = db.scalars(select(turns.c.reply_ms).where(spoken, timed)).all()
            cost = db.scalar(select(func.sum(turns.c.cost)).where(spoken)) or 0.0
        days.append({"start": start, **_figures(outcomes, replies, cost)})
        all_outcomes += outcomes
        all_replies += replies
        all_cost += cost
    return {"days": days, "total": _figures(all_outcomes, all_replies, all_cost)}


def _figures(outcomes: Counter[str], replies: Sequence[float], cost: float) -> dict[str, Any]:
    typical, slow = np.percentile(replies, [50, 95]).tolist() if replies else (None, None)
    return {
        "calls": outcomes.total(),
        "answered": outcomes["answered"],
        "unanswered": outcomes["unanswered"],
        "handed_over": sum(outcomes[outcome] for outcome in HANDED_OVER),
        "no_questions": outcomes["no_questions"],
        "reply_p50_ms": typical,
        "reply_p95_ms": slow,
        "cost": cost,
    }
