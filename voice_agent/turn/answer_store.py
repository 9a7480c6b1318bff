"""The answers that may be reused: searched in memory, and kept in the desk's database."""

import asyncio
import base64
import datetime
import json
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from retrieval.models.transformer import Vector
from voice_agent.desk.errors import DeskError
from voice_agent.turn.sameness import ALIKE, Answer, Gist, Key, is_plain, serves

if TYPE_CHECKING:
    from voice_agent.desk.answers import Answers

logger = logging.getLogger(__name__)

FORMAT = 1
MOST_ANSWERS = 5000
_REFRESH_SECONDS = 5
_DATABASE_TIMEOUT = 0.25
"""Seconds that a turn waits for the database. After that, a fresh answer is the surer way."""


class AnswerStore:
    """Shared by the calls of a process and, through the table, with other workers and later runs."""

    def __init__(self, embed: Callable[[str], Vector], table: Callable[[], Answers] | None = None) -> None:
        """Without a `table`, answers last as long as this object."""
        self._embed, self._table = embed, table
        self._lock = threading.Lock()
        self._answers: dict[str, Answer] = {}
        # One thread, so that an answer is written before anything looks for it.
        self._database = ThreadPoolExecutor(1, "answers")
        self._refreshed = time.monotonic()
        self._loading = self._in_database(self._refresh)

    def wait_until_loaded(self) -> None:
        self._loading.result()

    def close(self) -> None:
        self._database.shutdown()

    async def gist(self, question: str) -> Gist | None:
        """None for a question whose answer may be neither stored nor reused."""
        if not is_plain(question):
            return None
        if time.monotonic() > self._refreshed + _REFRESH_SECONDS:
            self._refreshed = time.monotonic()
            self._in_database(self._refresh)
        return await asyncio.to_thread(lambda: Gist.of(question, self._embed(question)))

    def like(self, gist: Gist) -> list[Answer]:
        """Those whose questions may mean the same, the likeliest first. Only a search can tell."""
        with self._lock:
            answers = list(self._answers.values())
        scored = ((answer.key.gist.likeness(gist), answer) for answer in answers)
        alike = [(likeness, answer) for likeness, answer in scored if likeness >= ALIKE]
        return [answer for _, answer in sorted(alike, key=lambda pair: -pair[0])]

    async def first_to_serve(self, candidates: list[Answer], key: Key) -> Answer | None:
        """It asks the database, since a thumbs-down or `forget` on any machine withdraws an answer."""
        answer = next((each for each in candidates if serves(each, key)), None)
        if answer and self._table:
            standing = asyncio.wrap_future(self._in_database(lambda table: self._stands(table, answer)))
            with suppress(TimeoutError):
                return answer if await asyncio.wait_for(standing, _DATABASE_TIMEOUT) else None
            return None
        return answer

    def keep(self, answer: Answer, call_id: str) -> None:
        with self._lock:
            self._answers[answer.id] = answer
            if len(self._answers) > MOST_ANSWERS:
                del self._answers[next(iter(self._answers))]
        self._in_database(lambda table: table.add(answer.id, call_id, _record(answer), b""))

    def _in_database[T](self, job: Callable[[Answers], T]) -> Future[T | None]:
        def run() -> T | None:
            try:
                return job(self._table()) if self._table else None
            except DeskError as error:
                logger.debug("Stored answers are out of reach: %s", error)  # The desk reports it.
                return None

        return self._database.submit(run)

    def _stands(self, table: Answers, answer: Answer) -> bool:
        if table.get(answer.id):
            return True
        with self._lock:
            self._answers.pop(answer.id, None)
        return False

    def _refresh(self, table: Answers) -> None:
        """Reads what other workers have stored, and deletes the oldest answers and yesterday's."""
        ids, today = table.ids(), datetime.date.today()
        spent = ids[:-MOST_ANSWERS]
        for answer_id in ids[-MOST_ANSWERS:]:
            answer = self._answers.get(answer_id)
            if not answer and (row := table.get(answer_id)):
                answer = _answer(answer_id, row[0])
            if answer and answer.day < today:
                spent.append(answer_id)
            elif answer:
                with self._lock:
                    self._answers[answer_id] = answer
        if spent:
            table.remove(spent)
        with self._lock:
            for answer_id in spent:
                self._answers.pop(answer_id, None)


def _record(answer: Answer) -> bytes:
    key = answer.key
    fields = {
        "format": FORMAT,
        "day": answer.day.isoformat(),
        "text": answer.text,
        "source": answer.source,
        "is_quote": answer.is_quote,
        "vector": base64.b64encode(key.gist.vector.astype("<f4").tobytes()).decode(),
        "wording": key.gist.wording,
        "particulars": key.gist.particulars,
        "setting": key.setting,
        "terms": sorted(key.terms),
        "is_sure": key.is_sure,
    }
    return json.dumps(fields).encode()


def _answer(answer_id: str, record: bytes) -> Answer | None:
    """None for another release's format, which is left to the workers that read it."""
    fields = json.loads(record)
    if fields["format"] != FORMAT:
        return None
    vector = np.frombuffer(base64.b64decode(fields["vector"]), "<f4")
    gist = Gist(vector, fields["wording"], fields["particulars"])
    key = Key(gist, fields["setting"], frozenset(fields["terms"]), fields["is_sure"])
    day = datetime.date.fromisoformat(fields["day"])
    return Answer(key, fields["text"], fields["source"], fields["is_quote"], answer_id, day)
