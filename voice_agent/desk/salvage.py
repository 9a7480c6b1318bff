"""Replaces a damaged SQLite file with a new one that holds every row that can still be read."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from voice_agent.desk.pins import Pins
from voice_agent.desk.schema import metadata


def damaged_copies(file: Path) -> list[Path]:
    return sorted(file.parent.glob(f"{file.name}.damaged-*"))


def rebuild(file: Path, create: Callable[[Path], None], pins: Pins) -> str | None:
    """`pins` stand in for any that are lost. Returns a line to log, or None if another process was first."""
    with FileLock(file.with_name(f"{file.name}.lock")):
        if _is_sound(file):
            return None
        fresh = file.with_name(f"{file.name}.new")
        fresh.unlink(missing_ok=True)
        create(fresh)
        saved = _copy_rows(file, fresh, pins)
        kept = file.with_name(f"{file.name}.damaged-{time.time_ns() // 1000}")
        kept.hardlink_to(file)
        fresh.replace(file)
    return f"The desk's database was damaged. Its {saved:,} readable rows were saved; the old file is {kept}."


def _is_sound(file: Path) -> bool:
    with closing(sqlite3.connect(file)) as database:
        try:
            return bool(database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
        except sqlite3.DatabaseError:
            return False


def _copy_rows(damaged: Path, fresh: Path, pins: Pins) -> int:
    with closing(sqlite3.connect(damaged)) as old, closing(sqlite3.connect(fresh)) as new:
        old.execute("PRAGMA writable_schema = ON")  # Lets SQLite read a file that was cut short.
        new.execute("PRAGMA foreign_keys = ON")
        for table in metadata.sorted_tables:
            columns = ", ".join(table.columns.keys())
            marks = ", ".join("?" * len(table.columns))
            for row in _readable_rows(old, f"SELECT {columns} FROM {table.name} ORDER BY rowid"):
                with suppress(sqlite3.IntegrityError):  # Read twice, or its call is lost.
                    new.execute(f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", row)
        new.executemany(
            "INSERT OR IGNORE INTO pins (id, questions, say, updated) VALUES (?, ?, ?, ?)",
            [(pin.id, json.dumps(pin.questions), pin.say, pin.updated) for pin in pins.items],
        )
        new.commit()
        return new.total_changes


def _readable_rows(database: sqlite3.Connection, query: str) -> Iterator[tuple[Any, ...]]:
    """Reads up to the damage from one end of the table, and then from the other."""
    for direction in ("ASC", "DESC"):
        with suppress(sqlite3.DatabaseError):
            yield from database.execute(f"{query} {direction}")
            return
