"""Migrations, outages and damage."""

import logging
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text

from tests.voice_agent.desk.calls import turn
from tests.voice_agent.serving.browser.product import eventually
from voice_agent.desk.database import Database
from voice_agent.desk.errors import DeskError, UnavailableError
from voice_agent.desk.schema import REVISION, metadata

FIRST_START = """
import pathlib, sys
from voice_agent.desk.database import Database
from voice_agent.desk.pinboard import Pinboard
Pinboard(Database(sys.argv[1] or None, pathlib.Path("home/desk"))).add(["Why?"], "Because.")
"""


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def test_the_migrations_make_the_schema_that_the_code_expects(machine):
    with machine.store.database.transaction() as db:
        context = MigrationContext.configure(db, opts={"version_table": "desk_version"})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISION


def test_processes_that_start_together_all_get_the_one_schema(database_url, start):
    processes = [subprocess.Popen([sys.executable, "-c", FIRST_START, database_url or ""]) for _ in range(2)]
    machine = start(database_url=database_url)
    assert [process.wait() for process in processes] == [0, 0]
    machine.desk.refresh_pins()
    assert len(machine.desk.pins.items) == 2


def test_a_database_from_a_newer_release_is_refused_and_left_alone(machine, database_url):
    machine.run(text("UPDATE desk_version SET version_num = '9999'"))
    database = Database(database_url, machine.desk.folder)
    with closing(database), pytest.raises(DeskError, match="newer voice-rag"), database.transaction():
        pass


def test_an_outage_is_one_line_keeps_the_pins_and_loses_no_call(postgresql, start, caplog):
    url = postgresql.new_database().replace("desk@", "desk:hunter2@")
    before = start(database_url=url)
    before.store.pinboard.add(["Why?"], "Because.")
    before.desk.refresh_pins()
    before.desk.close()

    postgresql.stop()
    try:
        machine = start(database_url=url)
        machine.desk.call_started("call-a", "", "")
        machine.tracing.record(turn(call_id="call-a"))
        assert [pin.say for pin in machine.desk.pins.items] == ["Because."]
        assert not machine.desk.staff_present()
        with pytest.raises(UnavailableError, match="check VOICE_RAG_DATABASE_URL"):
            machine.desk.leave_message("call-a", "Ann", "303-555-0187", "")
        (line,) = eventually(lambda: errors(caplog))
        assert "\n" not in line and "hunter2" not in line
    finally:
        postgresql.start()
    assert len(machine.seen("call-a")["turns"]) == 1


def test_a_full_disk_refuses_a_message_and_holds_calls_until_there_is_room(start):
    machine = start()
    machine.call(call_id="call-a", hang_up=False)

    def no_room(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    engine = machine.store.database._engine
    event.listen(engine, "connect", no_room)
    machine.tracing.record(turn("Why? " * 3000, call_id="call-a"))
    with pytest.raises(UnavailableError, match="disk is full"):
        machine.desk.leave_message("call-a", "Ann", "303-555-0187", "Because. " * 3000)
    event.remove(engine, "connect", no_room)
    assert len(machine.seen("call-a")["turns"]) == 1


def overwrite_all(file):
    file.write_bytes(b"not a database " * 500)


def cut_short(file):
    file.write_bytes(file.read_bytes()[:-8192])


def overwrite_the_turns(file):
    with closing(sqlite3.connect(file)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'turns'").fetchone()
    with file.open("r+b") as damaged:
        damaged.seek((page - 1) * 4096)
        damaged.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("damage", "messages_left"), [(overwrite_all, 0), (cut_short, 1), (overwrite_the_turns, 1)]
)
def test_a_damaged_file_is_rebuilt_from_what_can_be_read(start, caplog, damage, messages_left):
    before = start()
    before.desk.leave_message(before.call(turn()), "Ann", "303-555-0187", "")
    before.store.pinboard.add(["Why?"], "Because.")
    before.desk.refresh_pins()
    before.desk.close()
    damage(before.store.database.file)

    machine = start()
    assert len(machine.seen(machine.call(turn()))["turns"]) == 1
    assert len(machine.store.inbox.listed(done=False, limit=10)["messages"]) == messages_left
    machine.desk.refresh_pins()
    assert [pin.say for pin in machine.desk.pins.items] == ["Because."]
    assert len(list(machine.desk.folder.glob("desk.db.damaged-*"))) == 1
    assert len([line for line in errors(caplog) if "was damaged" in line]) == 1
