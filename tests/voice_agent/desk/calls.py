"""Puts calls through a desk, as a worker does."""

import secrets
import time
from contextlib import closing, contextmanager
from dataclasses import replace

from sqlalchemy import select

from telemetry.tracing import Tracing
from telemetry.turn import Turn
from voice_agent.desk.desk import Desk
from voice_agent.desk.schema import metadata

REPLIES = {"answered": "Here is the answer.", "declined": "I don't have that."}


def turn(question="What is escrow?", status="answered", **changes):
    now = time.time()
    answer = REPLIES.get(status, "Of course.")
    made = Turn(secrets.token_hex(16), "", 1, now, now, question, answer, status, {"first_audio": 900.0})
    return replace(made, **changes)


class Machine:
    def __init__(self, settings, tracing, desk):
        self.settings, self.tracing, self.desk = settings, tracing, desk
        self.store = desk.store

    def call(self, *turns, call_id=None, caller="", room="", hang_up=True):
        call_id = call_id or "call-" + "".join(secrets.choice("abcdefghijklmnop") for _ in range(10))
        self.desk.call_started(call_id, caller, room)
        for each in turns:
            self.tracing.record(replace(each, call_id=call_id))
        if hang_up:
            self.desk.call_ended(call_id, "hung_up")
        self.desk.flush()
        return call_id

    def seen(self, call_id):
        self.desk.flush()
        return self.store.call_log.detail(call_id)

    def run(self, statement):
        with self.store.database.transaction() as db:
            db.execute(statement)

    def tables_holding(self, words):
        with self.store.database.transaction() as db:
            return {
                t.name for t in metadata.sorted_tables if words in str([*map(tuple, db.execute(select(t)))])
            }


@contextmanager
def running(settings):
    with (
        closing(Tracing.open(settings, settings.home)) as tracing,
        closing(Desk.open(settings, tracing)) as desk,
    ):
        yield Machine(settings, tracing, desk)
