"""Calls as staff see them: the list, one call's transcript, who is waiting, and who takes the call."""

from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, func, select, true, update

from voice_agent.desk.database import Database
from voice_agent.desk.schema import calls, messages, misses, turns
from voice_agent.desk.summary import HANDED_OVER

Shown = Literal["all", "flagged", "unanswered", "handed_over"]

_FILTERS: dict[Shown, ColumnElement[bool]] = {
    "all": true(),
    "flagged": calls.c.flag != "",
    "unanswered": calls.c.outcome == "unanswered",
    "handed_over": calls.c.outcome.in_(HANDED_OVER),
}
_LIVE = calls.c.ended.is_(None)


class CallLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self, shown: Shown, search: str, limit: int) -> dict[str, Any]:
        """Flagged calls that nobody has reviewed come first, then live calls, then the newest."""
        wanted = select(calls).where(_FILTERS[shown])
        if search:
            said = turns.c.question.icontains(search, autoescape=True) | turns.c.answer.icontains(
                search, autoescape=True
            )
            wanted = wanted.where(
                (calls.c.id == search) | calls.c.id.in_(select(turns.c.call_id).where(said))
            )
        order = calls.c.needs_review.desc(), _LIVE.desc(), calls.c.started.desc()
        with self._database.transaction() as db:
            rows = db.execute(wanted.order_by(*order).limit(limit + 1)).all()
        return {"calls": [_public(row) for row in rows[:limit]], "more": len(rows) > limit}

    def detail(self, call_id: str) -> dict[str, Any] | None:
        spoken = (
            select(turns, misses.c.gap_id, misses.c.state).outerjoin(misses).where(turns.c.call_id == call_id)
        )
        with self._database.transaction() as db:
            if not (call := db.execute(select(calls).where(calls.c.id == call_id)).first()):
                return None
            left = select(messages).where(messages.c.call_id == call_id).order_by(messages.c.time)
            return {
                **_public(call),
                "turns": [turn._asdict() for turn in db.execute(spoken.order_by(turns.c.time))],
                "messages": [message._asdict() for message in db.execute(left)],
            }

    def status(self) -> dict[str, Any]:
        """What every view shows: who is waiting, and how much there is to do."""
        open_gaps = select(func.count(misses.c.gap_id.distinct())).where(misses.c.state == "open")
        with self._database.transaction() as db:
            live = db.execute(select(calls).where(_LIVE).order_by(calls.c.waiting_since)).all()
            return {
                "waiting": [_public(call) for call in live if call.waiting_since],
                "live": len(live),
                "flagged": db.scalar(select(func.count()).where(calls.c.needs_review == true())),
                "messages": db.scalar(select(func.count()).where(messages.c.done.is_(None))),
                "gaps": db.scalar(open_gaps),
                # These two change when a view has something new to show.
                "ungrouped": db.scalar(select(func.count()).where(misses.c.gap_id.is_(None))),
                "latest": db.scalar(select(func.max(turns.c.time))),
            }

    def set_reviewed(self, call_id: str, reviewed: bool) -> None:
        flagged = (calls.c.id == call_id) & (calls.c.flag != "")
        with self._database.transaction() as db:
            db.execute(update(calls).where(flagged).values(needs_review=not reviewed))

    def claim(self, call_id: str, name: str) -> Row[str, str] | None:
        """Gives a live call to the first who asks. Returns its room and who has it, or None if it is over."""
        joinable = (calls.c.id == call_id) & _LIVE & (calls.c.room != "")
        with self._database.transaction() as db:
            db.execute(update(calls).where(joinable, calls.c.staff_name == "").values(staff_name=name))
            return db.execute(select(calls.c.room, calls.c.staff_name).where(joinable)).first()

    def release(self, call_id: str, name: str) -> None:
        """Whoever claimed the call could not connect, so a colleague may take it."""
        theirs = (calls.c.id == call_id) & (calls.c.staff_name == name) & calls.c.staff_joined.is_(None)
        with self._database.transaction() as db:
            db.execute(update(calls).where(theirs).values(staff_name=""))


def _public(call: Row[Any]) -> dict[str, Any]:
    fields = call._asdict()
    del fields["heartbeat"]
    fields["joinable"] = bool(fields.pop("room")) and call.ended is None
    return fields
