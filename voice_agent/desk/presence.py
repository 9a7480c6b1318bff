"""Which desk pages are open, with someone available to take a call."""

import time

from sqlalchemy import delete, exists, select

from voice_agent.desk.database import Database, insert
from voice_agent.desk.schema import staff

SILENT_SECONDS = 20
"""A page's server that has not vouched for it in this long is taken to be gone."""


class Presence:
    def __init__(self, database: Database) -> None:
        self._database = database

    def report(self, page_id: str, available: bool) -> None:
        now = time.time()
        with self._database.transaction() as db:
            db.execute(
                delete(staff).where((staff.c.page_id == page_id) | (staff.c.heartbeat < now - SILENT_SECONDS))
            )
            if available:
                db.execute(insert(db, staff).values(page_id=page_id, heartbeat=now).on_conflict_do_nothing())

    def anyone(self) -> bool:
        with self._database.transaction() as db:
            return bool(db.scalar(select(exists().where(staff.c.heartbeat >= time.time() - SILENT_SECONDS))))
