"""Stores the pinned answers."""

import time
import uuid
from collections.abc import Sequence

from sqlalchemy import delete, insert, select, update

from voice_agent.desk.database import Database
from voice_agent.desk.pins import Pin, Pins
from voice_agent.desk.schema import misses, pins


class Pinboard:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, known: Pins) -> Pins:
        """Returns `known` itself, cheaply, if nothing has changed."""
        order = (pins.c.updated.desc(), pins.c.id)
        with self._database.transaction() as db:
            stamps = db.execute(select(pins.c.id, pins.c.updated).order_by(*order))
            if [tuple(stamp) for stamp in stamps] == [(pin.id, pin.updated) for pin in known.items]:
                return known
            rows = db.execute(select(pins).order_by(*order))
            return Pins(tuple(Pin(row.id, tuple(row.questions), row.say, row.updated) for row in rows))

    def add(self, questions: Sequence[str], say: str) -> str:
        pin_id = uuid.uuid4().hex
        with self._database.transaction() as db:
            db.execute(insert(pins).values(id=pin_id, questions=questions, say=say, updated=time.time()))
        return pin_id

    def change(self, pin_id: str, questions: Sequence[str], say: str) -> bool:
        """False if there is no such pin."""
        changed = update(pins).values(questions=questions, say=say, updated=time.time())
        with self._database.transaction() as db:
            return db.execute(changed.where(pins.c.id == pin_id)).rowcount > 0

    def remove(self, pin_id: str) -> None:
        """The missed questions that the pin answered are open again."""
        with self._database.transaction() as db:
            db.execute(delete(pins).where(pins.c.id == pin_id))
            db.execute(update(misses).where(misses.c.pin_id == pin_id).values(state="open", pin_id=None))
