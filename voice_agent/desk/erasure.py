"""Erases calls from the desk's database and from their traces, and says what it could not reach."""

import logging
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, select, union

from telemetry.tracing import Tracing
from voice_agent.desk import salvage
from voice_agent.desk.database import IDS_AT_ONCE, Database, insert
from voice_agent.desk.errors import DeskError
from voice_agent.desk.gaps import ungroup
from voice_agent.desk.recorder import LOST_SECONDS
from voice_agent.desk.schema import answers, calls, deliveries, erasures, messages, misses, turns
from voice_agent.settings.desk import DeskSettings

DAY = 86_400
_NATIONAL_DIGITS = 10
"""A number is the same with or without its country code."""
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Erased:
    calls: int = 0
    messages: int = 0
    traces: int = 0
    unreached: tuple[str, ...] = ()
    """What is left because something failed. Trying again can mend it."""
    elsewhere: tuple[str, ...] = ()
    """Copies that are not ours to erase."""

    def __add__(self, other: Erased) -> Erased:
        return Erased(
            self.calls + other.calls,
            self.messages + other.messages,
            self.traces + other.traces,
            tuple(dict.fromkeys(self.unreached + other.unreached)),
            tuple(dict.fromkeys(self.elsewhere + other.elsewhere)),
        )


class Erasure:
    def __init__(self, database: Database, settings: DeskSettings, tracing: Tracing, folder: Path) -> None:
        self._database, self._settings, self._tracing = database, settings, tracing
        self._caught_up = folder / "erased-until"

    def forget(self, call_id: str) -> Erased:
        """Takes the id as the call had it, or as it is stored."""
        names = list({call_id, self._tracing.stored_name(call_id)})
        try:
            with self._database.transaction() as db:
                if db.scalar(select(exists().where(calls.c.id.in_(names), _is_live()))):
                    return Erased(unreached=(f"Call {call_id} is still live. Erase it once it has ended.",))
                erased = self._erase_rows(db, names)
                if erased.calls:
                    now = time.time()
                    notices = [{"call_id": self._tracing.stored_name(call_id), "time": now}]
                    db.execute(insert(db, erasures).on_conflict_do_nothing(), notices)
        except DeskError as error:
            erased = Erased(unreached=(str(error),))
        traces = self._tracing.forget(call_id)
        return erased + Erased(traces=traces.turns, unreached=traces.unreached)

    def forget_before(self, cutoff: float) -> Erased:
        old = union(
            select(calls.c.id).where(calls.c.started < cutoff, ~_is_live()),
            select(messages.c.call_id).where(
                messages.c.time < cutoff, ~exists().where(calls.c.id == messages.c.call_id)
            ),
        )
        erased = Erased()
        try:
            with self._database.transaction() as db:
                call_ids = db.scalars(old).all()
                db.execute(delete(answers).where(answers.c.time < cutoff))
            # A transaction for each batch, so that calls in progress are still written down meanwhile.
            for some in batched(call_ids, IDS_AT_ONCE, strict=False):
                with self._database.transaction() as db:
                    erased += self._erase_rows(db, some)
        except DeskError as error:
            erased += Erased(unreached=(str(error),))
        traces = self._tracing.forget_before(cutoff)
        return erased + Erased(traces=traces.turns, unreached=traces.unreached)

    def calls_of(self, caller: str) -> list[str]:
        """The calls made under this caller id, and those that left it as their number."""
        number = _digits(caller)
        # LiveKit names a telephone caller `sip_` and their number, as the carrier writes it.
        dialled = {number, f"1{number}", re.sub(r"\D", "", caller)} if number else set()
        ids = {caller, *(prefix + digits for digits in dialled for prefix in ("", "+", "sip_", "sip_+"))}
        known = ids | set(map(self._tracing.stored_name, ids))
        with self._database.transaction() as db:
            found = set(db.scalars(select(calls.c.id).where(calls.c.caller.in_(known))))
            if number:
                left = db.execute(select(messages.c.call_id, messages.c.number))
                found |= {message.call_id for message in left if _digits(message.number) == number}
        return sorted(found)

    def apply_retention(self) -> None:
        assert self._settings.retention_days
        erased = self.forget_before(time.time() - self._settings.retention_days * DAY)
        for line in erased.unreached:
            logger.warning("Old calls are not all erased yet. %s", line)

    def catch_up(self) -> None:
        """Erases this machine's traces of calls that were forgotten from another."""
        try:
            since = float(self._caught_up.read_text())
        except OSError, ValueError:
            since = 0.0
        with self._database.transaction() as db:
            notices = db.execute(
                select(erasures).where(erasures.c.time > since).order_by(erasures.c.time)
            ).all()
        for notice in notices:
            if self._tracing.forget(notice.call_id).unreached:
                return
            self._caught_up.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._caught_up.write_text(repr(notice.time))

    def _erase_rows(self, db: Connection, call_ids: Sequence[str]) -> Erased:
        theirs = misses.c.call_id.in_(call_ids)
        was_pinned = db.scalar(select(exists().where(theirs, misses.c.pin_id.is_not(None))))
        ungroup(db, select(misses.c.trace_id).where(theirs))
        for table in (misses, turns, answers, deliveries):
            db.execute(delete(table).where(table.c.call_id.in_(call_ids)))
        left = db.execute(delete(messages).where(messages.c.call_id.in_(call_ids))).rowcount
        count = db.execute(delete(calls).where(calls.c.id.in_(call_ids))).rowcount
        elsewhere = self._copies_elsewhere(bool(was_pinned)) if count or left else ()
        return Erased(count, left, elsewhere=elsewhere)

    def _copies_elsewhere(self, was_pinned: bool) -> tuple[str, ...]:
        damaged = salvage.damaged_copies(self._database.file) if self._database.file else []
        copies = [
            f"A damaged database may hold a copy. Delete {file} when you no longer need it."
            for file in damaged
        ]
        if self._settings.webhook_url:
            copies.append("Whatever receives your webhook keeps what it was sent. Erase that there.")
        if was_pinned:
            copies.append("A pinned answer may keep the wording of a question. Edit it at the desk.")
        return tuple(copies)


def _is_live() -> ColumnElement[bool]:
    return calls.c.ended.is_(None) & (calls.c.heartbeat >= time.time() - LOST_SECONDS)


def _digits(number: str) -> str:
    """Empty unless the text is a telephone number."""
    written = re.fullmatch(r"(?:tel:)?([\d\s()+.\-]{7,})(?:ext\.? ?\d+)?", number)
    return re.sub(r"\D", "", written[1])[-_NATIONAL_DIGITS:] if written else ""
