"""Posts events as Standard Webhooks specifies. An event is stored with the change that it tells of."""

import json
import logging
import random
import time
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import httpx
from sqlalchemy import Connection, Row, delete, func, insert, select, update
from standardwebhooks import Webhook

from voice_agent.desk.database import Database
from voice_agent.desk.schema import deliveries
from voice_agent.settings.desk import DeskSettings

_MINUTE, _HOUR = 60, 3600
RETRY_SECONDS = (5, 30, 5 * _MINUTE, 30 * _MINUTE, *(hours * _HOUR for hours in (2, 5, 10, 14, 20, 24)))
"""The wait after each failure: about three days in all. After that, staff can send it again."""
TIMEOUT_SECONDS = 15
LEASE_SECONDS = 60
"""How long an event belongs to the process that is posting it, in case that process dies."""
_JITTER = 0.1
logger = logging.getLogger(__name__)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Outbox:
    def __init__(self, database: Database, settings: DeskSettings) -> None:
        self._database = database
        self._url, self._secret = settings.webhook_url, settings.webhook_secret

    def add(self, db: Connection, kind: str, call_id: str, data: Mapping[str, object]) -> None:
        if self._url:
            now = time.time()
            body = json.dumps({"type": kind, "timestamp": timestamp(now), "data": data})
            event_id = f"msg_{uuid.uuid4().hex}"
            db.execute(insert(deliveries).values(id=event_id, call_id=call_id, time=now, body=body, due=now))

    def send_next(self) -> bool:
        """Posts the event that has been due longest. False if none is due."""
        if not (event := self._claim()):
            return False
        error = self._post(event.id, event.body)
        this = deliveries.c.id == event.id
        with self._database.transaction() as db:
            if error:
                db.execute(update(deliveries).where(this).values(due=_next_try(event.attempts), error=error))
            else:
                db.execute(delete(deliveries).where(this))
        if error and event.attempts == 1:
            logger.warning("The webhook %s. The event is kept, and will be tried again.", error)
        return True

    def failing(self) -> dict[str, Any] | None:
        """How many events have failed at least once, and why the latest did."""
        failed = deliveries.c.error != ""
        with self._database.transaction() as db:
            error = db.scalar(
                select(deliveries.c.error).where(failed).order_by(deliveries.c.time.desc()).limit(1)
            )
            return (
                {"events": db.scalar(select(func.count()).where(failed)), "error": error} if error else None
            )

    def retry_now(self) -> None:
        with self._database.transaction() as db:
            db.execute(update(deliveries).where(deliveries.c.error != "").values(due=time.time()))

    def _claim(self) -> Row[Any] | None:
        now = time.time()
        due = deliveries.c.due <= now
        lease = update(deliveries).values(due=now + LEASE_SECONDS, attempts=deliveries.c.attempts + 1)
        with self._database.transaction() as db:
            oldest = db.scalar(select(deliveries.c.id).where(due).order_by(deliveries.c.due).limit(1))
            if oldest is None:
                return None
            return db.execute(lease.where(deliveries.c.id == oldest, due).returning(deliveries)).first()

    def _post(self, event_id: str, body: str) -> str:
        """What went wrong, or nothing. It never quotes the URL, which often holds a token."""
        assert self._url and self._secret
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self._secret.get_secret_value()).sign(event_id, now, body),
        }
        url = self._url.get_secret_value()
        try:
            with httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as reply:
                return "" if reply.is_success else f"answered {reply.status_code}"
        except httpx.TimeoutException:
            return f"did not answer in {TIMEOUT_SECONDS} s"
        except httpx.HTTPError, httpx.InvalidURL:
            return "could not be reached"


def _next_try(attempts: int) -> float | None:
    if attempts > len(RETRY_SECONDS):
        return None
    return time.time() + RETRY_SECONDS[attempts - 1] * random.uniform(1 - _JITTER, 1 + _JITTER)
