"""The store on disk, shared by a home's processes: what waits for delivery, and a summary of past turns."""

import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from telemetry.assessment import THUMB
from telemetry.errors import TelemetryError
from telemetry.summary import Summary

FORMAT = 1
MAX_WAITING_BYTES = 256 * 2**20
MAX_SUMMARIES = 100_000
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

Kind = Literal["trace", "score", "thumb"]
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


class Spool:
    def __init__(self, home: Path, max_bytes: int = MAX_WAITING_BYTES) -> None:
        self.path = home / "traces" / "spool.db"
        self._home = home
        self._max_bytes = max_bytes

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on a connection of its own, so that any thread may call any method."""
        try:
            traces_folder(self._home)
            with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise TelemetryError(f"{self.path} was written by a newer voice-rag. Upgrade this one.")
                if not version:
                    db.executescript(f"PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {_SCHEMA}")
                    db.execute(
                        "INSERT INTO state SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM state)",
                        [secrets.token_bytes(32)],
                    )
                yield db
        except (sqlite3.Error, OSError) as error:
            raise TelemetryError(
                f"Cannot use {self.path}: {error}. Check its disk and permissions, or move the file away."
            ) from error

    def key(self) -> bytes:
        """A random key that stays with this home."""
        with self._open() as db:
            return bytes(db.execute("SELECT key FROM state").fetchone()[0])

    def add_turn(self, summary: Summary, trace: bytes, scores: Mapping[str, float | bool]) -> None:
        with self._open() as db:
            row = summary.trace_id, summary.call_id, summary.time, summary.question, summary.answer
            self._keep(db, "turns", (*row, json.dumps(summary.tags)))
            if trace:
                self._add(db, "trace", summary.trace_id, "", trace)
                for name, score in scores.items():
                    self._add(db, "score", summary.trace_id, name, json.dumps(score).encode())

    def add_thumb(self, trace_id: str, helpful: bool) -> None:
        with self._open() as db:
            self._keep(db, "thumbs", (trace_id, helpful))
            self._add(db, "thumb", trace_id, THUMB, json.dumps(helpful).encode())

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

    def due(self, kind: Kind, limit: int = 20) -> list[Parcel]:
        """The oldest parcels of a kind that may be sent now. An assessment waits for its trace."""
        parcels: list[Parcel] = []
        with self._open() as db:
            rows = db.execute(
                """SELECT id, kind, trace_id, name, created, body FROM waiting AS this
                WHERE kind = ? AND due <= ? AND (kind = 'trace' OR NOT EXISTS (
                    SELECT 1 FROM waiting WHERE trace_id = this.trace_id AND kind = 'trace'))
                ORDER BY id LIMIT ?""",
                [kind, time.time(), limit],
            )
            for row in rows:
                parcels.append(Parcel(*row))
                if sum(len(parcel.body) for parcel in parcels) > _BATCH_BYTES:
                    break
        return parcels

    def remove(self, parcels: Sequence[Parcel]) -> None:
        with self._open() as db:
            db.executemany("DELETE FROM waiting WHERE id = ?", [(parcel.id,) for parcel in parcels])

    def postpone(self, parcel: Parcel, seconds: float) -> None:
        with self._open() as db:
            db.execute("UPDATE waiting SET due = ? WHERE id = ?", [time.time() + seconds, parcel.id])

    def waiting(self) -> int:
        """How many traces wait."""
        with self._open() as db:
            return int(db.execute("SELECT count(*) FROM waiting WHERE kind = 'trace'").fetchone()[0])

    def summaries(self, since: float = 0) -> list[Summary]:
        with self._open() as db:
            rows = db.execute(
                "SELECT * FROM turns LEFT JOIN thumbs USING (trace_id) WHERE time >= ? ORDER BY time", [since]
            )
            return [
                Summary(trace, call, at, question, answer, json.loads(tags), None if up is None else bool(up))
                for trace, call, at, question, answer, tags, up in rows
            ]
