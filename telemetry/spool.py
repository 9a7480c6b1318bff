"""The store on disk, shared by a home's processes: what waits for delivery, and a summary of past turns."""

import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Concatenate, Literal

from filelock import FileLock, Timeout

from telemetry.assessment import THUMB
from telemetry.errors import TelemetryError
from telemetry.summary import Summary

FORMAT = 1
MAX_WAITING_BYTES = 256 * 2**20
MAX_SUMMARIES = 100_000
CORRECTION = "correction"
"""The name of a trace's parcel that replaces one sent before."""
_BATCH_BYTES = 2**20

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS waiting (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, trace_id TEXT, name TEXT, created REAL,
    due REAL DEFAULT 0, size INTEGER, body BLOB, UNIQUE (trace_id, kind, name));
CREATE INDEX IF NOT EXISTS waiting_by_kind ON waiting (kind, id, due);
CREATE TABLE IF NOT EXISTS state (key BLOB, waiting_bytes INTEGER);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON waiting
    BEGIN UPDATE state SET waiting_bytes = waiting_bytes + new.size; END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON waiting
    BEGIN UPDATE state SET waiting_bytes = waiting_bytes - old.size; END;
CREATE TABLE IF NOT EXISTS turns (
    trace_id TEXT UNIQUE, call_id TEXT, time REAL, question TEXT, answer TEXT, tags TEXT);
CREATE TABLE IF NOT EXISTS thumbs (trace_id TEXT UNIQUE, helpful INTEGER);
PRAGMA user_version = {FORMAT};
"""

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

Kind = Literal["trace", "score", "thumb", "begun"]
"""A `begun` parcel is the trace of a turn in progress. Its name is that of its process's lock."""
logger = logging.getLogger(__name__)


def traces_folder(home: Path) -> Path:
    """Made on first use, and readable by its owner alone."""
    folder = home / "traces"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Parcel:
    """An OTLP request, or the JSON value of an assessment called `name`."""

    id: int
    kind: Kind
    trace_id: str
    name: str
    created: float
    body: bytes


def _transaction[**P, R](
    method: Callable[Concatenate[Spool, sqlite3.Connection, P], R],
) -> Callable[Concatenate[Spool, P], R]:
    """Gives a method one transaction on a connection of its own, so that any thread may call it."""

    @wraps(method)
    def run(spool: Spool, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return spool.transact(lambda db: method(spool, db, *args, **kwargs))

    return run


class Spool:
    def __init__(self, home: Path, max_bytes: int = MAX_WAITING_BYTES) -> None:
        self.path = home / "traces" / "spool.db"
        self._home = home
        self._max_bytes = max_bytes
        self._name = secrets.token_hex(8)
        self._running = self._lock(self._name)

    def transact[R](self, work: Callable[[sqlite3.Connection], R]) -> R:
        """A damaged file is set aside, and the work is done again in a new one."""
        try:
            traces_folder(self._home)
            try:
                return self._attempt(work)
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
            with FileLock(self.path.with_name("repair.lock")):
                try:
                    return self._attempt(work)  # Another process may have just replaced it.
                except sqlite3.DatabaseError as error:
                    if not _is_damage(error):
                        raise
                    self._set_aside()
                return self._attempt(work)
        except (sqlite3.Error, OSError) as error:
            raise TelemetryError(
                f"Cannot use {self.path}: {error}. Check its disk's free space and its permissions."
            ) from error

    def _attempt[R](self, work: Callable[[sqlite3.Connection], R]) -> R:
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise TelemetryError(f"{self.path} was written by a newer voice-rag. Upgrade this one.")
            db.execute("PRAGMA secure_delete = ON")
            if not version:
                db.executescript(f"PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {_SCHEMA}")
                db.execute(
                    "INSERT INTO state SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM state)",
                    [secrets.token_bytes(32)],
                )
            return work(db)

    def _set_aside(self) -> None:
        aside = self.path.with_name(f"spool-damaged-{time.strftime('%Y%m%d-%H%M%S')}-{self._name[:4]}.db")
        self.path.replace(aside)
        self.path.with_name(f"{self.path.name}-journal").unlink(missing_ok=True)
        logger.warning("The trace store was damaged, so a new one was begun. The old one is %s", aside)

    def damaged_copies(self) -> list[Path]:
        return sorted(self.path.parent.glob("spool-damaged-*.db"))

    def delivery_lock(self) -> FileLock:
        """Held while parcels are on their way to the backend."""
        return FileLock(self.path.with_name("delivery.lock"))

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.path.with_name(f"running-{name}.lock"), thread_local=False)

    def close(self) -> None:
        """Turns that this process has begun count as unfinished from now on."""
        if self._running.is_locked:
            self._running.release(force=True)
            with suppress(OSError):
                Path(self._running.lock_file).unlink()

    @_transaction
    def key(self, db: sqlite3.Connection) -> bytes:
        """A random key that stays with this home."""
        return bytes(db.execute("SELECT key FROM state").fetchone()[0])

    @_transaction
    def begin_turn(self, db: sqlite3.Connection, summary: Summary, trace: bytes) -> None:
        """Keeps a turn that `add_turn` will replace. It is delivered only if this process ends first."""
        if not self._running.is_locked:
            self._running.acquire()
        self._keep_summary(db, summary)
        if trace:
            self._add(db, "begun", summary.trace_id, self._name, trace)

    @_transaction
    def release_abandoned(self, db: sqlite3.Connection) -> None:
        """Makes due the turns that a process began and did not live to finish."""
        begun = {name for (name,) in db.execute("SELECT name FROM waiting WHERE kind = 'begun'")}
        locks = {path.stem.removeprefix("running-") for path in self.path.parent.glob("running-*.lock")}
        for name in (begun | locks) - {self._name}:
            with suppress(Timeout), self._lock(name).acquire(blocking=False):
                db.execute(
                    "UPDATE OR REPLACE waiting SET kind = 'trace', name = '' "
                    "WHERE kind = 'begun' AND name = ?",
                    [name],
                )
                with suppress(OSError):
                    Path(self._lock(name).lock_file).unlink()

    @_transaction
    def add_turn(
        self,
        db: sqlite3.Connection,
        summary: Summary,
        trace: bytes,
        scores: Mapping[str, float | bool],
        *,
        corrects: bool = False,
    ) -> None:
        """With `corrects`, it takes the place of a trace that may have been delivered already."""
        trace_id = summary.trace_id
        db.execute("DELETE FROM waiting WHERE trace_id = ? AND kind IN ('begun', 'trace')", [trace_id])
        self._keep_summary(db, summary)
        if not trace:
            return
        self._add(db, "trace", trace_id, CORRECTION if corrects else "", trace)
        for name, score in scores.items():
            self._add(db, "score", trace_id, name, json.dumps(score).encode())
        if corrects and (
            thumb := db.execute("SELECT helpful FROM thumbs WHERE trace_id = ?", [trace_id]).fetchone()
        ):
            self._add(db, "thumb", trace_id, THUMB, json.dumps(bool(thumb[0])).encode())

    @_transaction
    def add_thumb(self, db: sqlite3.Connection, trace_id: str, helpful: bool) -> None:
        self._keep(db, "thumbs", (trace_id, helpful))
        self._add(db, "thumb", trace_id, THUMB, json.dumps(helpful).encode())

    def _keep_summary(self, db: sqlite3.Connection, summary: Summary) -> None:
        """Updated in place, so that a turn which is stored twice counts once against the limit."""
        fields = summary.call_id, summary.time, summary.question, summary.answer, json.dumps(summary.tags)
        update = (
            "UPDATE turns SET (call_id, time, question, answer, tags) = (?, ?, ?, ?, ?) WHERE trace_id = ?"
        )
        if not db.execute(update, [*fields, summary.trace_id]).rowcount:
            self._keep(db, "turns", (summary.trace_id, *fields))

    def _keep(self, db: sqlite3.Connection, table: str, row: Sequence[object]) -> None:
        newest = db.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row).lastrowid or 0
        db.execute(f"DELETE FROM {table} WHERE rowid <= ?", [newest - MAX_SUMMARIES])

    def _add(self, db: sqlite3.Connection, kind: Kind, trace_id: str, name: str, body: bytes) -> None:
        db.execute("DELETE FROM waiting WHERE trace_id = ? AND kind = ? AND name = ?", [trace_id, kind, name])
        row_overhead = 200
        db.execute(
            "INSERT INTO waiting (kind, trace_id, name, created, size, body) VALUES (?, ?, ?, ?, ?, ?)",
            [kind, trace_id, name, time.time(), len(body) + row_overhead, body],
        )
        while db.execute("SELECT waiting_bytes FROM state").fetchone()[0] > self._max_bytes:
            db.execute(
                "DELETE FROM waiting WHERE trace_id = (SELECT trace_id FROM waiting ORDER BY id LIMIT 1)"
            )
            logger.warning(
                "The trace store is full, so its oldest trace was dropped. Run `voice-rag traces`."
            )

    @_transaction
    def due(self, db: sqlite3.Connection, kind: Kind, limit: int = 20) -> list[Parcel]:
        """The oldest parcels of a kind that may be sent now. An assessment waits for its trace."""
        parcels: list[Parcel] = []
        rows = db.execute(
            """SELECT id, kind, trace_id, name, created, body FROM waiting AS this
            WHERE kind = ? AND due <= ? AND (kind = 'trace' OR NOT EXISTS (
                SELECT 1 FROM waiting WHERE trace_id = this.trace_id AND kind IN ('trace', 'begun')))
            ORDER BY id LIMIT ?""",
            [kind, time.time(), limit],
        )
        for row in rows:
            parcels.append(Parcel(*row))
            if sum(len(parcel.body) for parcel in parcels) > _BATCH_BYTES:
                break
        return parcels

    @_transaction
    def remove(self, db: sqlite3.Connection, parcels: Sequence[Parcel]) -> None:
        db.executemany("DELETE FROM waiting WHERE id = ?", [(parcel.id,) for parcel in parcels])

    @_transaction
    def postpone(self, db: sqlite3.Connection, parcel: Parcel, seconds: float) -> None:
        db.execute("UPDATE waiting SET due = ? WHERE id = ?", [time.time() + seconds, parcel.id])

    @_transaction
    def waiting(self, db: sqlite3.Connection) -> int:
        """How many traces wait."""
        return int(db.execute("SELECT count(*) FROM waiting WHERE kind = 'trace'").fetchone()[0])

    @_transaction
    def summaries(self, db: sqlite3.Connection, since: float = 0) -> list[Summary]:
        rows = db.execute(
            "SELECT * FROM turns LEFT JOIN thumbs USING (trace_id) WHERE time >= ? ORDER BY time", [since]
        )
        return [
            Summary(trace, call, at, question, answer, json.loads(tags), None if up is None else bool(up))
            for trace, call, at, question, answer, tags, up in rows
        ]

    @_transaction
    def erase(self, db: sqlite3.Connection, call_ids: Sequence[str] = (), before: float = 0) -> list[str]:
        """Deletes these calls' turns and all turns older than `before`, and returns their trace ids."""
        chosen = "call_id IN (SELECT value FROM json_each(?)) OR time < ?"
        rows = db.execute(
            f"DELETE FROM turns WHERE {chosen} RETURNING trace_id", [json.dumps(call_ids), before]
        ).fetchall()
        db.executemany("DELETE FROM waiting WHERE trace_id = ?", rows)
        db.executemany("DELETE FROM thumbs WHERE trace_id = ?", rows)
        db.execute("DELETE FROM waiting WHERE created < ?", [before])
        return [trace_id for (trace_id,) in rows]


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in _DAMAGED
