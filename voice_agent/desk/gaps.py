"""Missed questions, grouped by meaning. Each is grouped once, so listing them needs no model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal, get_args

import numpy as np
from sqlalchemy import Connection, Row, Select, case, delete, exists, func, select, update

from telemetry.gaps import SAME_TOPIC, Embed, group_by_topic
from voice_agent.desk.database import Database, insert
from voice_agent.desk.schema import gaps, misses, pins, turns

State = Literal["open", "pinned", "dismissed"]
MissKind = Literal["unanswered", "thumbed_down", "stopped"]

GROUPED_AT_ONCE = 64
MOST_WORDINGS = 12
MOST_EXAMPLES = 3


def ungroup(db: Connection, trace_ids: Select[Any] | Sequence[str]) -> None:
    """A gap has the id and the vector of its first question, so it cannot outlive that question's words."""
    db.execute(update(misses).where(misses.c.gap_id.in_(trace_ids)).values(gap_id=None))
    db.execute(delete(gaps).where(gaps.c.id.in_(trace_ids)))


class Gaps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ranked(self, state: State, limit: int) -> dict[str, Any]:
        """Ranked by calls, so that one insistent caller does not outweigh several."""
        in_state = misses.c.state == state
        callers, times, last = func.count(misses.c.call_id.distinct()), func.count(), func.max(misses.c.time)
        by_kind = [func.count(case((misses.c.kind == kind, 1))).label(kind) for kind in get_args(MissKind)]
        query = (
            select(
                misses.c.gap_id.label("id"),
                callers.label("calls"),
                times.label("times"),
                last.label("last"),
                *by_kind,
            )
            .where(in_state, misses.c.gap_id.is_not(None))
            .group_by(misses.c.gap_id)
            .order_by(callers.desc(), times.desc(), last.desc())
        )
        with self._database.transaction() as db:
            rows = db.execute(query).all()
            shown = [row.id for row in rows[:limit]]
            wordings = _wordings(db, shown, state)
            pinned = _pins_of(db, shown)
            ungrouped = db.scalar(select(func.count()).where(in_state, misses.c.gap_id.is_(None)))
        listed = [
            {
                **row._asdict(),
                "question": wordings[row.id].most_common(1)[0][0],
                "came_back": row.id in pinned and pinned[row.id].updated < row.last,
            }
            for row in rows[:limit]
            if wordings[row.id]
        ]
        return {
            "gaps": listed,
            "total": len(rows),
            "times": sum(row.times for row in rows),
            "ungrouped": ungrouped,
        }

    def detail(self, gap_id: str, state: State) -> dict[str, Any] | None:
        this = (misses.c.gap_id == gap_id) & (misses.c.state == state)
        heard = select(
            misses.c.call_id, misses.c.time, misses.c.kind, misses.c.question, turns.c.answer, turns.c.details
        )
        with self._database.transaction() as db:
            if not (wordings := _wordings(db, [gap_id], state)[gap_id]):
                return None
            latest = heard.join(turns).where(this).order_by(misses.c.time.desc()).limit(MOST_EXAMPLES)
            examples = db.execute(latest).all()
            pin = _pins_of(db, [gap_id]).get(gap_id)
            return {
                "id": gap_id,
                "examples": [example._asdict() for example in examples],
                "times": wordings.total(),
                "calls": db.scalar(select(func.count(misses.c.call_id.distinct())).where(this)),
                "wordings": [
                    {"text": text, "times": times} for text, times in wordings.most_common(MOST_WORDINGS)
                ],
                "pin_id": pin.id if pin and pin.updated < examples[0].time else None,
            }

    def move(self, gap_id: str, old: State, new: State) -> None:
        with self._database.transaction() as db:
            db.execute(
                update(misses).where(misses.c.gap_id == gap_id, misses.c.state == old).values(state=new)
            )

    def settle(self, gap_id: str, pin_id: str, left_open: Collection[str]) -> None:
        """A pin answers the gap, but for the wordings that staff left out of it."""
        answered = (
            (misses.c.gap_id == gap_id) & (misses.c.state == "open") & misses.c.question.not_in(left_open)
        )
        with self._database.transaction() as db:
            db.execute(update(misses).where(answered).values(state="pinned", pin_id=pin_id))

    def group_some(self, embed: Embed, model: str) -> bool:
        """Puts the newest ungrouped misses in gaps. False if there were none."""
        waiting = select(misses.c.trace_id, misses.c.question).where(misses.c.gap_id.is_(None))
        with self._database.transaction() as db:
            new = db.execute(waiting.order_by(misses.c.time.desc()).limit(GROUPED_AT_ONCE)).all()
            if not new:
                return False
            if db.scalar(select(exists().where(gaps.c.model != model))):
                ungroup(db, select(gaps.c.id).where(gaps.c.model != model))
            known = db.execute(select(gaps.c.id, gaps.c.vector)).all()
        founders = {miss.question: miss.trace_id for miss in new}
        vectors = np.asarray(embed(list(founders)), dtype=np.float32)
        centres = np.frombuffer(b"".join(gap.vector for gap in known), np.float32).reshape(
            -1, vectors.shape[1]
        )
        homes = _place(vectors, list(founders.values()), centres, [gap.id for gap in known])
        with self._database.transaction() as db:
            for (question, trace_id), home, vector in zip(founders.items(), homes, vectors, strict=True):
                same = misses.c.gap_id.is_(None) & (misses.c.question == question)
                # None is left if its call was erased, or another machine got there first.
                if db.execute(update(misses).where(same).values(gap_id=home)).rowcount and home == trace_id:
                    gap = {"id": home, "model": model, "vector": vector.tobytes()}
                    db.execute(insert(db, gaps).values(gap).on_conflict_do_nothing())
        return True


def _place(vectors: Any, ids: Sequence[str], centres: Any, gap_ids: Sequence[str]) -> list[str]:
    """For each vector, the nearest gap on its topic, or else the id of the question that starts a new one."""
    homes: dict[int, str] = {}
    if gap_ids:
        likeness = vectors @ centres.T
        homes = {n: gap_ids[row.argmax()] for n, row in enumerate(likeness) if row.max() >= SAME_TOPIC}
    if homeless := [n for n in range(len(ids)) if n not in homes]:
        for group in group_by_topic(vectors[homeless], np.ones(len(homeless)), SAME_TOPIC):
            homes |= {homeless[member]: ids[homeless[group[0]]] for member in group}
    return [homes[n] for n in range(len(ids))]


def _pins_of(db: Connection, gap_ids: Sequence[str]) -> dict[str, Row[Any]]:
    """The latest pin written for each gap. A miss that is later still shows that it did not suffice."""
    written = select(misses.c.gap_id, pins.c.id, pins.c.updated).join(pins, pins.c.id == misses.c.pin_id)
    rows = db.execute(written.where(misses.c.gap_id.in_(gap_ids)).distinct().order_by(pins.c.updated))
    return {row.gap_id: row for row in rows}


def _wordings(db: Connection, gap_ids: Sequence[str], state: State) -> dict[str, Counter[str]]:
    """How often each gap was asked in each wording. Among equals, the shortest comes first."""
    rows = db.execute(
        select(misses.c.gap_id, misses.c.question, func.count())
        .where(misses.c.gap_id.in_(gap_ids), misses.c.state == state)
        .group_by(misses.c.gap_id, misses.c.question)
        .order_by(func.length(misses.c.question))
    )
    wordings: dict[str, Counter[str]] = defaultdict(Counter)
    for gap_id, question, times in rows:
        wordings[gap_id][question] = times
    return wordings
