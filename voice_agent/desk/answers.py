"""Stores answers for later calls to reuse. What a record holds is the turn's business."""

import time
from collections.abc import Callable, Iterable
from itertools import batched

from sqlalchemy import delete, select

from voice_agent.desk.database import IDS_AT_ONCE, Database, insert
from voice_agent.desk.schema import answers


class Answers:
    def __init__(self, database: Database, stored_name: Callable[[str], str]) -> None:
        self._database, self._stored_name = database, stored_name

    def add(self, id: str, call_id: str, record: bytes, audio: bytes) -> None:
        """Replaces an answer of the same id."""
        row = {"call_id": self._stored_name(call_id), "time": time.time(), "record": record, "audio": audio}
        with self._database.transaction() as db:
            db.execute(
                insert(db, answers)
                .values(id=id, **row)
                .on_conflict_do_update(index_elements=["id"], set_=row)
            )

    def ids(self) -> list[str]:
        """Oldest first."""
        with self._database.transaction() as db:
            return list(db.scalars(select(answers.c.id).order_by(answers.c.time)))

    def get(self, id: str) -> tuple[bytes, bytes] | None:
        """The record and the audio."""
        with self._database.transaction() as db:
            row = db.execute(select(answers.c.record, answers.c.audio).where(answers.c.id == id)).first()
        return (row.record, row.audio) if row else None

    def remove(self, ids: Iterable[str]) -> None:
        with self._database.transaction() as db:
            for some in batched(ids, IDS_AT_ONCE, strict=False):
                db.execute(delete(answers).where(answers.c.id.in_(some)))
