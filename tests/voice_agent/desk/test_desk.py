"""What a worker tells the desk, on both databases."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from sqlalchemy import update

from telemetry.turn import Document, ToolCall
from tests.voice_agent.desk.calls import turn
from tests.voice_agent.serving.browser.product import eventually
from voice_agent.desk import schema
from voice_agent.desk.week import week


def test_a_call_is_kept_with_its_masked_transcript_source_and_outcome(machine):
    passages = tuple(Document(id, "fees.md", 2, "Fees", f"Passage {id}.", 1.0) for id in "ab")
    search = ToolCall(0, 0, "query_info", {}, "found", passages)
    first = turn("What are the fees?", tool_calls=(search,), cited=("b",))
    call = machine.seen(machine.call(first, turn("Is 4111 1111 1111 1111 on file?\0", "declined"), room="r"))

    assert (call["outcome"], call["end_reason"], call["joinable"]) == ("unanswered", "hung_up", False)
    assert "What are the fees?" in call["summary"]
    assert [source["text"] for source in call["turns"][0]["details"]["sources"]] == ["Passage b."]
    assert machine.tables_holding("on file") == {"calls", "turns", "misses"}
    assert machine.tables_holding("1111 1111") == set()


def test_turns_of_a_call_that_was_never_announced_are_not_kept(machine):
    machine.tracing.record(turn("From an evaluation", call_id="eval-1"))
    machine.desk.flush()
    assert machine.tables_holding("From an evaluation") == set()


def test_a_turn_that_comes_again_masked_further_replaces_its_words_everywhere(machine):
    first = turn("Is Zebedee's loan ready?", "declined")
    call_id = machine.call(first)
    machine.store.recorder.add_turn(replace(first, call_id=call_id, question="Is [NAME]'s loan ready?"), 0)
    assert machine.tables_holding("Zebedee") == set()
    assert len(machine.seen(call_id)["turns"]) == 1


def test_flagged_calls_come_first_until_reviewed_and_then_live_ones(machine):
    flagged = machine.call(turn(status="scripted", flag="danger"))
    live = machine.call(turn(), hang_up=False)
    newest = machine.call(turn("Is 100% of it due?"))

    def order(shown="all", search=""):
        return [call["id"] for call in machine.store.call_log.listed(shown, search, 10)["calls"]]

    assert order() == [flagged, live, newest]
    machine.store.call_log.set_reviewed(flagged, True)
    assert order() == [live, newest, flagged]
    assert order("flagged") == [flagged]
    assert order(search="%") == order(search="IS 100") == [newest]


def test_a_call_whose_worker_died_ends_but_one_that_still_beats_comes_back(database_url, start):
    worker, other = start(database_url=database_url), start(database_url=database_url)
    call_id = worker.call(turn(), hang_up=False)
    worker.desk.ask_for_staff(call_id)
    other.store.recorder.end_lost_calls()
    assert other.store.call_log.status()["live"] == 1

    other.run(update(schema.calls).values(heartbeat=time.time() - 100))
    other.store.recorder.end_lost_calls()
    assert other.seen(call_id)["end_reason"] == "lost"
    assert other.store.call_log.status()["waiting"] == []

    worker.store.recorder.heartbeat([call_id])
    assert other.seen(call_id)["ended"] is None


def test_a_message_is_stored_on_return_and_its_number_is_nowhere_else(machine):
    machine.desk.call_started("call-a", "", "")
    machine.tracing.record(turn("It is 303-555-0187", "handed_over", call_id="call-a", confidential=True))
    machine.desk.leave_message("call-a", "Ann Lee", "303-555-0187", "A late fee")

    (message,) = machine.store.inbox.listed(done=False, limit=10)["messages"]
    assert (message["name"], message["number"], message["reason"]) == (
        "Ann Lee",
        "303-555-0187",
        "A late fee",
    )
    assert machine.seen("call-a")["outcome"] == "message"
    assert machine.tables_holding("555-0187") == {"messages"}

    machine.store.inbox.mark(message["id"], done=True)
    assert machine.store.inbox.listed(done=False, limit=10)["messages"] == []


def test_of_several_staff_who_answer_a_waiting_caller_at_once_one_gets_the_call(machine):
    call_id = machine.call(room="room-1", hang_up=False)
    machine.desk.ask_for_staff(call_id)
    log = machine.store.call_log
    assert [call["id"] for call in log.status()["waiting"]] == [call_id]

    with ThreadPoolExecutor() as pool:
        claims = list(pool.map(lambda name: log.claim(call_id, name), ["Ann", "Bo", "Cy"]))
    assert len({claim.staff_name for claim in claims}) == 1

    machine.desk.staff_joined(call_id)
    assert machine.seen(call_id)["outcome"] == "taken_over"
    assert log.status()["waiting"] == []
    machine.desk.call_ended(call_id, "hung_up")
    machine.desk.flush()
    assert log.claim(call_id, "Ann") is None
    assert machine.tables_holding("room-1") == set()


def test_a_caller_stops_waiting_and_can_wait_again(machine):
    call_id = machine.call(hang_up=False)
    machine.desk.ask_for_staff(call_id)
    machine.desk.stop_waiting(call_id)
    assert machine.seen(call_id)["waiting_since"] is None

    before = time.time()
    machine.desk.ask_for_staff(call_id)
    machine.store.recorder.stop_waiting(call_id, before)
    assert machine.seen(call_id)["waiting_since"]


def test_staff_are_present_while_a_page_is_vouched_for(machine):
    assert not machine.desk.staff_present()
    machine.store.presence.report("page", available=True)
    assert machine.desk.staff_present()
    machine.run(update(schema.staff).values(heartbeat=time.time() - 100))
    assert not machine.desk.staff_present()


def test_a_pin_reaches_other_processes_and_is_there_when_the_next_one_starts(database_url, start):
    here, there = (
        start(database_url=database_url),
        start("far" if database_url else "home", database_url=database_url),
    )
    pin_id = here.store.pinboard.add(["Is there an app?"], "Not yet.")
    (pin,) = eventually(lambda: there.desk.pins.items)
    assert (pin.questions, pin.say) == (("Is there an app?",), "Not yet.")

    version = there.desk.pins.version
    here.store.pinboard.change(pin_id, ["Is there an app?"], "Yes.")
    here.desk.refresh_pins()
    assert here.desk.pins.version not in (version, "")
    assert start(database_url=database_url).desk.pins == here.desk.pins


def test_a_thumbs_down_deletes_the_answer_that_the_turn_used(machine):
    answers = machine.desk.answers
    for name in ("liked", "disliked"):
        answers.add(name, "call-a", b"record", b"\0audio")
    liked, disliked = turn(answer_id="liked"), turn(answer_id="disliked")
    machine.call(liked, disliked)
    machine.desk.rate(liked.trace_id, True)
    machine.desk.rate(disliked.trace_id, False)
    machine.desk.flush()

    assert answers.ids() == ["liked"]
    assert (answers.get("liked"), answers.get("disliked")) == ((b"record", b"\0audio"), None)
    answers.remove(["liked", *map(str, range(600))])
    assert answers.ids() == []


def test_the_week_is_split_at_the_midnights_given(machine):
    now = time.time()
    yesterday = machine.call(turn(start=now - 150, timings_ms={"first_audio": 400}))
    machine.run(update(schema.calls).where(schema.calls.c.id == yesterday).values(started=now - 150))
    machine.call(turn(status="declined"), turn(status="small_talk", timings_ms={"first_audio": 1}))
    machine.call(turn(status="handed_over"))

    figures = week(machine.store.database, [now - 200, now - 100, now + 100])
    assert [(day["calls"], day["answered"], day["reply_p50_ms"]) for day in figures["days"]] == [
        (1, 1, 400),
        (2, 0, 900),
    ]
    assert (figures["total"]["calls"], figures["total"]["handed_over"]) == (3, 1)


def test_importing_the_desk_loads_no_database_library():
    check = "import sys, voice_agent.desk.desk; sys.exit(bool({'sqlalchemy', 'alembic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
