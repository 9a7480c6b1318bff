"""The websites added at the desk, and when each is due to be read again."""

import time
from typing import Any

from sqlalchemy import delete, select, update

from voice_agent.desk.database import Database, insert
from voice_agent.desk.schema import sites

_HOUR = 3600


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[dict[str, Any]]:
        with self._database.transaction() as db:
            return [site._asdict() for site in db.execute(select(sites).order_by(sites.c.url))]

    def add(self, url: str, every_hours: int | None) -> None:
        """For a site that is already there, only the schedule changes."""
        with self._database.transaction() as db:
            new = insert(db, sites).values(url=url, every_hours=every_hours, last_read=time.time())
            db.execute(new.on_conflict_do_update(index_elements=["url"], set_={"every_hours": every_hours}))

    def record_reading(self, url: str, error: str) -> None:
        with self._database.transaction() as db:
            db.execute(update(sites).where(sites.c.url == url).values(last_read=time.time(), error=error))

    def remove(self, url: str) -> None:
        with self._database.transaction() as db:
            db.execute(delete(sites).where(sites.c.url == url))

    def claim_due(self) -> list[str]:
        """The sites to read now. Each goes to one process only."""
        now = time.time()
        due = sites.c.last_read + sites.c.every_hours * _HOUR <= now
        with self._database.transaction() as db:
            return list(db.scalars(update(sites).where(due).values(last_read=now).returning(sites.c.url)))
