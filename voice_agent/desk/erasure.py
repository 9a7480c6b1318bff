"""Erases calls from the desk's database and from their traces, and says what it could not reach."""

import logging
import re
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, union

from telemetry.erasure import Erased as ErasedTraces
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
        self._folder = folder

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
        return erased + _of_traces(self._tracing.forget(call_id))

    def forget_before(self, cutoff: float) -> Erased:
        return self._erase_old_rows(cutoff) + _of_traces(self._tracing.forget_before(cutoff))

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
        """Clearing MLflow can mean starting it, so that is done when calls have expired, and else daily."""
        assert self._settings.retention_days
        now = time.time()
        cutoff = now - self._settings.retention_days * DAY
        erased = self._erase_old_rows(cutoff)
        cleared_before = self._recall("traces-erased-before") or 0.0
        if erased.calls or cutoff - cleared_before > DAY:
            self._remember("traces-erased-before", cutoff)
            erased += _of_traces(self._tracing.forget_before(cutoff))
        for line in erased.unreached:
            logger.warning("Old calls are not all erased. %s", line)

    def catch_up(self) -> None:
        """Erases this machine's traces of calls that were forgotten from another."""
        since = self._recall("erasures-applied-until")
        with self._database.transaction() as db:
            if since is None:  # A machine that is new to this database holds none of its calls.
                self._remember("erasures-applied-until", db.scalar(select(func.max(erasures.c.time))) or 0.0)
                return
            notices = db.execute(
                select(erasures).where(erasures.c.time > since).order_by(erasures.c.time)
            ).all()
        for notice in notices:
            for line in self._tracing.forget(notice.call_id).unreached:
                logger.warning("Call %s is not all erased on this machine. %s", notice.call_id, line)
            self._remember("erasures-applied-until", notice.time)

    def _recall(self, name: str) -> float | None:
        """A time that this machine noted, in a file of that name."""
        try:
            return float((self._folder / name).read_text())
        except OSError, ValueError:
            return None

    def _remember(self, name: str, when: float) -> None:
        with suppress(OSError):  # On a full disk, the work is merely done again.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._folder / f"{name}.{uuid.uuid4().hex}"
            draft.write_text(repr(when))
            draft.replace(self._folder / name)

    def _erase_old_rows(self, cutoff: float) -> Erased:
        has_call = exists().where(calls.c.id == messages.c.call_id)
        old = union(
            select(calls.c.id).where(calls.c.started < cutoff, ~_is_live()),
            select(messages.c.call_id).where(messages.c.time < cutoff, ~has_call),
        )
        for file in self._damaged_copies():
            if file.stat().st_mtime < cutoff:
                file.unlink(missing_ok=True)
        erased = Erased()
        try:
            with self._database.transaction() as db:
                call_ids = db.scalars(old).all()
                for table in (answers, erasures):
                    db.execute(delete(table).where(table.c.time < cutoff))
            # A transaction for each batch, so that calls in progress are still written down meanwhile.
            for some in batched(call_ids, IDS_AT_ONCE, strict=False):
                with self._database.transaction() as db:
                    erased += self._erase_rows(db, some)
        except DeskError as error:
            erased += Erased(unreached=(str(error),))
        return erased

    def _damaged_copies(self) -> list[Path]:
        return salvage.damaged_copies(self._database.file) if self._database.file else []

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
        copies = [
            f"A damaged database may hold a copy. Delete {file} when you no longer need it."
            for file in self._damaged_copies()
        ]
        if self._settings.webhook_url:
            copies.append("Whatever receives your webhook keeps what it was sent. Erase that there.")
        if was_pinned:
            copies.append("A pinned answer may keep the wording of a question. Edit it at the desk.")
        return tuple(copies)


def _of_traces(erased: ErasedTraces) -> Erased:
    return Erased(traces=erased.turns, unreached=erased.unreached)


def _is_live() -> ColumnElement[bool]:
    return calls.c.ended.is_(None) & (calls.c.heartbeat >= time.time() - LOST_SECONDS)


def _digits(number: str) -> str:
    """Empty unless the text is a telephone number."""
    written = re.fullmatch(r"(?:tel:)?([\d\s()+.\-]{7,})(?:ext\.? ?\d+)?", number)
    return re.sub(r"\D", "", written[1])[-_NATIONAL_DIGITS:] if written else ""
