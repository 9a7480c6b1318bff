"""Transactions on SQLite or PostgreSQL: connecting, migrating, and turning failures into one line."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, Table, create_engine, event, exc, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite

from voice_agent.desk import salvage
from voice_agent.desk.errors import DeskError, UnavailableError
from voice_agent.desk.pins import read_copy
from voice_agent.desk.schema import REVISION

WAIT_SECONDS = 5
"""For a connection or a lock. A caller who is leaving a message may be waiting too."""
IDS_AT_ONCE = 500
"""Both databases limit how many values one statement may hold."""
_MIGRATION_LOCK = 0x6465736B
"""Names our PostgreSQL advisory lock: "desk" in ASCII."""
_ONE_MIGRATION = threading.Lock()
logger = logging.getLogger(__name__)


class Database:
    """Safe to share among threads. Nothing connects until the first transaction."""

    def __init__(self, url: str | None, folder: Path) -> None:
        try:
            address = make_url(url) if url else URL.create("sqlite", database=str(folder / "desk.db"))
        except exc.ArgumentError, ValueError:
            raise DeskError("VOICE_RAG_DATABASE_URL is not a URL: check its port and its password.") from None
        is_file = address.get_backend_name() == "sqlite"
        self.file = Path(address.database or folder / "desk.db").resolve() if is_file else None
        self.name = str(self.file or f"{address.database} at {address.host or 'the local PostgreSQL'}")
        self._engine = _sqlite_engine(self.file) if self.file else _postgresql_engine(address)
        self._folder = folder
        self._migrated = False

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commits when the block ends. Any failure of the database is a `DeskError`."""
        try:
            self._prepare()
            with self._engine.begin() as connection:
                yield connection
        except (exc.SQLAlchemyError, OSError) as error:
            self._migrated = False  # The database may have been dropped, or its file replaced.
            raise self._explain(error) from None

    def close(self) -> None:
        self._engine.dispose()

    def _prepare(self) -> None:
        if self._migrated:
            return
        if self.file:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._migrate(self._engine)
        except exc.DatabaseError as error:
            if not self._repair(error):
                raise
        self._migrated = True

    def _migrate(self, engine: Engine) -> None:
        with engine.connect() as connection:
            if _revision(connection) == REVISION:
                return
        from alembic import command, config, util

        # Alembic keeps its context in a global, and other processes may be starting too.
        with _ONE_MIGRATION, engine.begin() as connection:
            lock = "BEGIN IMMEDIATE" if self.file else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            scripts = config.Config(attributes={"connection": connection})
            scripts.set_main_option("script_location", "voice_agent.desk:migrations")
            try:
                command.upgrade(scripts, "head")
            except util.CommandError:
                raise DeskError(
                    f"The desk's database ({self.name}) was written by a newer voice-rag: upgrade this one."
                ) from None

    def _repair(self, error: Exception) -> bool:
        """Whether the error was damage to an SQLite file, which is now replaced by what could be read."""
        code = getattr(getattr(error, "orig", None), "sqlite_errorcode", 0) & 0xFF
        if not self.file or code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        if note := salvage.rebuild(
            self.file, lambda path: self._migrate(_sqlite_engine(path)), read_copy(self._folder)
        ):
            logger.warning("%s", note)
        return True

    def _explain(self, error: Exception) -> DeskError:
        try:
            repaired = self._repair(error)
        except (exc.SQLAlchemyError, sqlite3.Error, OSError) as second:
            error, repaired = second, False
        # Later lines, and SQLAlchemy's own text, can quote what was being stored.
        cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
        passing = exc.OperationalError | exc.InterfaceError | exc.TimeoutError | OSError
        if not (repaired or isinstance(error, passing)):
            return DeskError(f"The desk's database ({self.name}) refused a request: {cause}.")
        fix = (
            "check the disk, its free space and what has the file open"
            if self.file
            else "check VOICE_RAG_DATABASE_URL"
        )
        return UnavailableError(
            f"The desk's database ({self.name}) is unavailable: {cause}; {'try again' if repaired else fix}."
        )


def insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes ON CONFLICT, which both databases spell alike."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("desk_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM desk_version").scalar()


def _sqlite_engine(file: Path) -> Engine:
    """No pool and no write-ahead log: nothing holds on to a replaced file, or to erased rows."""
    address = URL.create("sqlite", database=str(file))
    engine = create_engine(address, poolclass=NullPool, connect_args={"timeout": WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgresql_engine(address: URL) -> Engine:
    patience = {"connect_timeout": str(WAIT_SECONDS), "tcp_user_timeout": str(2 * WAIT_SECONDS * 1000)}
    address = address.set(drivername="postgresql+psycopg", query={**patience, **address.query})
    return create_engine(address, pool_pre_ping=True, pool_timeout=WAIT_SECONDS)
