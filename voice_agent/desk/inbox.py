"""The messages that callers left."""

import time
from typing import Any

from sqlalchemy import select, update

from voice_agent.desk.database import Database
from voice_agent.desk.schema import calls, messages


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self, done: bool, limit: int) -> dict[str, Any]:
        """Open messages with the longest wait first, or finished ones with the latest first."""
        query = select(messages, calls.c.summary).outerjoin(calls, calls.c.id == messages.c.call_id)
        if done:
            query = query.where(messages.c.done.is_not(None)).order_by(messages.c.done.desc())
        else:
            query = query.where(messages.c.done.is_(None)).order_by(messages.c.time)
        with self._database.transaction() as db:
            rows = db.execute(query.limit(limit + 1)).all()
        return {"messages": [row._asdict() for row in rows[:limit]], "more": len(rows) > limit}

    def mark(self, message_id: str, done: bool) -> None:
        with self._database.transaction() as db:
            db.execute(
                update(messages).where(messages.c.id == message_id).values(done=time.time() if done else None)
            )
