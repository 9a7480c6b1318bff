import time
from contextlib import suppress

from sqlalchemy import update

from tests.voice_agent.desk.calls import turn
from tests.voice_agent.desk.test_gaps import listed
from tests.voice_agent.desk.test_webhook import SECRET
from tests.voice_agent.serving.browser.product import eventually
from voice_agent.desk import schema
from voice_agent.desk.erasure import DAY
from voice_agent.serving.up.livekit_server import free_port


def files_holding(home, words):
    found = []
    for file in home.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):  # Journals come and go.
            found += [file.name] * (words.encode() in file.read_bytes())
    return found


def test_a_forgotten_call_leaves_nothing_behind_and_others_are_untouched(database_url, start):
    nobody_listens = f"http://127.0.0.1:{free_port()}"
    machine = start(database_url=database_url, webhook_url=nobody_listens, webhook_secret=SECRET)
    call_id = machine.call(turn("an aardvark question", "declined"), hang_up=False)
    machine.desk.leave_message(call_id, "aardvark", "303-555-0187", "")
    machine.desk.answers.add("answer", call_id, b"aardvark", b"")
    listed(machine)
    assert "still live" in machine.store.erasure.forget(call_id).unreached[0]
    machine.desk.call_ended(call_id, "hung_up")
    other = machine.call(turn("an antelope question", "declined"))
    assert [gap["times"] for gap in listed(machine)] == [2]
    assert len(machine.tables_holding("aardvark")) == 6

    erased = machine.store.erasure.forget(call_id)

    assert (erased.calls, erased.messages, erased.traces, erased.unreached) == (1, 1, 1, ())
    assert "webhook" in erased.elsewhere[0]
    assert machine.tables_holding(call_id) == {"erasures"}
    assert files_holding(machine.settings.home, "aardvark") == []
    kept = machine.seen(other)["turns"][0]
    assert [(gap["id"], gap["times"]) for gap in listed(machine)] == [(kept["trace_id"], 1)]


def test_a_call_forgotten_on_one_machine_loses_its_traces_on_another(postgresql, start):
    url = postgresql.new_database()
    worker, office = start("worker", database_url=url), start("office", database_url=url)
    call_id = worker.call(turn("an aardvark question"))
    assert files_holding(worker.settings.home, "aardvark")
    worker.store.erasure.catch_up()

    assert office.store.erasure.forget(call_id).calls == 1
    worker.store.erasure.catch_up()
    assert files_holding(worker.settings.home, "aardvark") == []


def test_a_caller_is_found_by_id_or_by_the_number_they_left_however_it_is_written(machine):
    phoned = machine.call(caller="sip_+13035550187")
    wrote = machine.call(caller="caller-web")
    machine.desk.leave_message(wrote, "Ann", "303-555-0187 ext. 12", "")
    machine.desk.leave_message(machine.call(), "Bo", "303-555-0188", "")

    assert machine.store.erasure.calls_of("+13035550187") == sorted([phoned, wrote])
    assert machine.store.erasure.calls_of("(303) 555 0187") == sorted([phoned, wrote])
    assert machine.store.erasure.calls_of("caller-web") == [wrote]
    assert machine.store.erasure.calls_of("0187") == []


def test_old_calls_are_erased_only_once_retention_is_set(database_url, start):
    before = start(database_url=database_url)
    long_ago = time.time() - 31 * DAY
    old, recent = before.call(turn("an aardvark question", start=long_ago, end=long_ago)), before.call(turn())
    before.run(update(schema.calls).where(schema.calls.c.id == old).values(started=long_ago))
    assert start(database_url=database_url).seen(old)

    after = start(database_url=database_url, retention_days=30)
    eventually(lambda: not after.seen(old))
    eventually(lambda: not files_holding(after.settings.home, "aardvark"))
    assert after.seen(recent)
