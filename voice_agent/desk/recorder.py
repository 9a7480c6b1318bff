"""Writes a call down as it happens. Ids and words arrive masked, except a message's name and number."""

import time
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, exists, select, update

from telemetry.turn import Turn
from voice_agent.desk.database import Database, insert
from voice_agent.desk.gaps import MissKind, ungroup
from voice_agent.desk.schema import answers, calls, messages, misses, turns
from voice_agent.desk.summary import Exchange, outcome_of, questions_of, summary_of
from voice_agent.desk.webhook import Outbox, timestamp

LOST_SECONDS = 60
"""A live call whose worker has sent no heartbeat for this long has ended with that worker."""
_SOURCES = 3
_EXCERPT_CHARACTERS = 1200


@dataclass(frozen=True)
class Message:
    name: str
    number: str
    reason: str


class Recorder:
    """Each write can be repeated, since a commit whose reply was lost is tried again."""

    def __init__(self, database: Database, outbox: Outbox) -> None:
        self._database, self._outbox = database, outbox

    def start(self, call_id: str, caller: str, room: str, started: float) -> None:
        row = {"id": call_id, "caller": caller, "room": room, "started": started, "heartbeat": time.time()}
        with self._database.transaction() as db:
            db.execute(insert(db, calls).values(row).on_conflict_do_nothing())

    def add_turn(self, turn: Turn, cost: float) -> None:
        row = {
            "trace_id": turn.trace_id,
            "call_id": turn.call_id,
            "time": turn.start,
            "status": turn.status,
            "reply_ms": turn.timings_ms.get("first_audio"),
            "cost": cost,
            "answer_id": turn.answer_id,
            "question": turn.question,
            "answer": turn.answer,
            "details": _details(turn),
        }
        with self._database.transaction() as db:
            if not _lock(db, turn.call_id):
                return
            if _mask_further(db, turn):
                _summarise(db, turn.call_id)
                return
            db.execute(insert(db, turns).values(row))
            if any(check.objection for check in turn.checks):
                _add_miss(db, turn.trace_id, "stopped")
            if turn.flag:
                _change(db, turn.call_id, flag=turn.flag, needs_review=True)
            _summarise(db, turn.call_id)

    def rate(self, trace_id: str, positive: bool) -> None:
        this = turns.c.trace_id == trace_id
        with self._database.transaction() as db:
            db.execute(update(turns).where(this).values(helpful=positive))
            if positive:
                db.execute(
                    delete(misses).where(misses.c.trace_id == trace_id, misses.c.kind == "thumbed_down")
                )
            else:
                _add_miss(db, trace_id, "thumbed_down")
                db.execute(delete(answers).where(answers.c.id.in_(select(turns.c.answer_id).where(this))))

    def add_message(self, call_id: str, message: Message) -> None:
        """A message that the caller confirms twice is kept once."""
        message_id = uuid.uuid5(uuid.NAMESPACE_OID, f"{call_id} {message}").hex
        row = {"id": message_id, "call_id": call_id, **vars(message)}
        now = time.time()
        with self._database.transaction() as db:
            _lock(db, call_id)
            if db.scalar(select(exists().where(messages.c.id == message_id))):
                return
            db.execute(insert(db, messages).values(time=now, **row))
            summary = _summarise(db, call_id)
            self._outbox.add(db, "message.left", call_id, {**row, "summary": summary})

    def start_waiting(self, call_id: str, when: float) -> None:
        with self._database.transaction() as db:
            _change(db, call_id, waiting_since=when, staff_name="")

    def stop_waiting(self, call_id: str, when: float) -> None:
        """This write is queued, so it must not end a wait that began after it."""
        waiting = (calls.c.id == call_id) & (calls.c.waiting_since <= when)
        with self._database.transaction() as db:
            db.execute(update(calls).where(waiting).values(waiting_since=None))

    def staff_joined(self, call_id: str, when: float) -> None:
        with self._database.transaction() as db:
            _change(db, call_id, waiting_since=None, staff_joined=when)
            _summarise(db, call_id)

    def end(self, call_id: str, reason: str, when: float) -> None:
        """The worker's own word replaces a guess that it was lost."""
        still_open = calls.c.ended.is_(None) | (calls.c.end_reason == "lost")
        with self._database.transaction() as db:
            self._end(db, call_id, reason, when, still_open)

    def heartbeat(self, call_ids: Collection[str]) -> None:
        """These calls are live, even if an outage of the database made them look lost."""
        not_over = calls.c.ended.is_(None) | (calls.c.end_reason == "lost")
        live = update(calls).values(heartbeat=time.time(), ended=None, end_reason="")
        with self._database.transaction() as db:
            db.execute(live.where(calls.c.id.in_(call_ids), not_over))

    def end_lost_calls(self) -> None:
        lost = calls.c.ended.is_(None) & (calls.c.heartbeat < time.time() - LOST_SECONDS)
        with self._database.transaction() as db:
            for call in db.execute(select(calls.c.id, calls.c.heartbeat).where(lost)).all():
                self._end(db, call.id, "lost", call.heartbeat, lost)

    def _end(self, db: Connection, call_id: str, reason: str, when: float, condition: Any) -> None:
        ending = update(calls).values(ended=when, end_reason=reason, room="", waiting_since=None)
        call = db.execute(ending.where(calls.c.id == call_id, condition).returning(calls)).first()
        if call is None:
            return
        summary = _summarise(db, call_id)
        data = {
            "call_id": call_id,
            "caller": call.caller,
            "started": timestamp(call.started),
            "ended": timestamp(when),
            "end_reason": reason,
            "outcome": db.scalar(select(calls.c.outcome).where(calls.c.id == call_id)),
            "summary": summary,
            "flag": call.flag,
        }
        self._outbox.add(db, "call.ended", call_id, data)


def sources_of(turn: Turn) -> list[dict[str, Any]]:
    """The passages that the caller's answer, or the topics offered, came from."""
    cited = [document for document in turn.documents if document.id in turn.cited]
    shown = cited or (turn.documents[:1] if turn.status == "answered" else ())
    return [
        {"source": d.source, "page": d.page, "heading": d.heading, "text": d.text[:_EXCERPT_CHARACTERS]}
        for d in shown[:_SOURCES]
    ]


def _details(turn: Turn) -> dict[str, Any]:
    return {
        "sources": sources_of(turn),
        "stopped": [
            {"sentence": check.clause, "objection": check.objection}
            for check in turn.checks
            if check.objection
        ],
        "took_offer": turn.took_offer,
        "searched": bool(turn.tool_calls),
        "interrupted": turn.interrupted,
        "confidential": turn.confidential,
        "flag": turn.flag,
    }


def _change(db: Connection, call_id: str, **values: Any) -> bool:
    return db.execute(update(calls).where(calls.c.id == call_id).values(values)).rowcount > 0


def _lock(db: Connection, call_id: str) -> bool:
    """Holds the call's row until the commit. False if the call was never announced, or has been erased."""
    return _change(db, call_id, heartbeat=calls.c.heartbeat)


def _mask_further(db: Connection, turn: Turn) -> bool:
    """A turn comes again when a later one shows that it held a private detail. False if this one is new."""
    words = {"question": turn.question, "answer": turn.answer, "details": _details(turn)}
    if not db.execute(update(turns).where(turns.c.trace_id == turn.trace_id).values(words)).rowcount:
        return False
    db.execute(update(misses).where(misses.c.trace_id == turn.trace_id).values(question=turn.question))
    ungroup(db, [turn.trace_id])
    return True


def _add_miss(db: Connection, trace_id: str, kind: MissKind) -> None:
    columns = turns.c.trace_id, turns.c.call_id, turns.c.time, turns.c.question
    turn = db.execute(select(*columns).where(turns.c.trace_id == trace_id)).first()
    if turn and turn.question.strip():
        db.execute(insert(db, misses).values(kind=kind, **turn._asdict()).on_conflict_do_nothing())


def _summarise(db: Connection, call_id: str) -> str:
    """Brings the call's outcome, summary and unanswered questions up to date with its turns."""
    call = db.execute(select(calls.c.ended, calls.c.staff_joined).where(calls.c.id == call_id)).first()
    if call is None:
        return ""
    took_offer, searched = (turns.c.details[name].as_boolean() for name in ("took_offer", "searched"))
    flag = turns.c.details["flag"].as_string()
    said = select(turns.c.question, turns.c.status, took_offer, searched, turns.c.trace_id, flag)
    exchanges = [
        Exchange(*row) for row in db.execute(said.where(turns.c.call_id == call_id).order_by(turns.c.time))
    ]

    listed = set(db.scalars(select(misses.c.trace_id).where(misses.c.call_id == call_id)))
    # An outage is not listed, since writing an answer does not mend it.
    missed = ("declined", "offered") if call.ended else ("declined",)
    for question in questions_of(exchanges):
        if question.status in missed and question.question and question.trace_id not in listed:
            _add_miss(db, question.trace_id, "unanswered")

    left_message = bool(db.scalar(select(exists().where(messages.c.call_id == call_id))))
    outcome = outcome_of(exchanges, staff_joined=call.staff_joined is not None, left_message=left_message)
    summary = summary_of(exchanges, outcome)
    _change(db, call_id, outcome=outcome, summary=summary)
    return summary
