"""How many calls the public may place through the widget, since each one costs money."""

import logging
from collections.abc import Callable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, ValidationError

from voice_agent.serving.guards import RateLimit
from voice_agent.settings.web import WebSettings

logger = logging.getLogger(__name__)

TOO_MANY = "That is as many calls as we can take from you for now. Please try again later."
CLOSED = "We can't take any more calls here today."


class Day(BaseModel):
    version: Literal[1] = 1
    day: date
    calls: int = 0


class Quota:
    """The day's count is kept in `file`, so that a restart does not renew it."""

    def __init__(
        self, settings: WebSettings, file: Path, today: Callable[[], date] = lambda: datetime.now(UTC).date()
    ) -> None:
        self._each_address = RateLimit(settings.widget_calls_an_hour, seconds=3600, refusal=TOO_MANY)
        self._a_day, self._file, self._today = settings.widget_calls_a_day, file, today
        try:
            self._count = Day.model_validate_json(file.read_bytes())
        except OSError, ValidationError:
            self._count = Day(day=today())

    def check(self, client: str) -> None:
        if self._count.day != self._today():
            self._count = Day(day=self._today())
        if self._count.calls >= self._a_day:
            raise web.HTTPTooManyRequests(text=CLOSED)
        self._each_address.check(client)

    def spend(self, client: str) -> None:
        self.check(client)
        self._each_address.spend(client)
        self._count.calls += 1
        if self._count.calls == self._a_day:
            logger.error("The widget is closed until midnight UTC: see VOICE_RAG_WIDGET_CALLS_A_DAY.")
        try:
            draft = self._file.with_suffix(".new")
            draft.write_text(self._count.model_dump_json())
            draft.replace(self._file)
        except OSError as error:
            logger.warning("The widget's count of calls will not survive a restart: %s", error)
