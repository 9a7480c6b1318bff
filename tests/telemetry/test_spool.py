"""A damaged file, a full disk or a killed process ends in a repair or in one clear line."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from telemetry.history import own_turns
from telemetry.spool import Spool, traces_folder
from tests.telemetry.collector import attributes, spans_of
from tests.telemetry.turns import usual_turn
from tests.voice_agent.serving.browser.product import eventually

OPEN = """
import pathlib, sys, threading
from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from telemetry.turn import Turn
tracing = Tracing.open(TelemetrySettings(), pathlib.Path(sys.argv[1]))
turn = Turn("a" * 32, "call", 1, 1, 2, "Is loan 4821344 late?", "", "answered", {})
"""


def test_a_spool_of_the_first_release_is_delivered_and_reported(collector, open_tracing, home):
    with closing(sqlite3.connect(traces_folder(home) / "spool.db")) as db:
        db.executescript((Path(__file__).parent / "format_1" / "spool.sql").read_text())
    (stored,) = Spool(home).due("trace")
    tracing = open_tracing(collector.url)
    tracing.flush()
    assert spans_of(collector.accepted[0]) == spans_of(stored.body)
    (turn,) = own_turns(home, 0)
    assert (turn.question, turn.helpful) == ("Do you lend on boats?", False)
    assert tracing.stored_name("call-+14155550132") == turn.call_id


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:50], lambda data: b"x" * len(data)]
)
def test_a_damaged_spool_is_set_aside_and_a_new_one_begun(open_tracing, home, caplog, damage):
    first = open_tracing()
    first.record(usual_turn())
    first.close()
    Spool(home).path.write_bytes(damaged := damage(Spool(home).path.read_bytes()))
    second, turn = open_tracing(), usual_turn()
    second.record(turn)
    second.close()
    assert [parcel.trace_id for parcel in Spool(home).due("trace")] == [turn.trace_id]
    assert [path.read_bytes() for path in Spool(home).damaged_copies()] == [damaged]
    assert caplog.text.count("was damaged") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_said_once_and_subscribers_still_get_their_turns(home):
    script = f"""
import resource
from telemetry.masking.name_model import load_name_model
from telemetry.settings import TelemetrySettings
load_name_model(TelemetrySettings().name_model)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
{OPEN}
tracing.subscribe(lambda turn: print(turn.question))
for _ in range(2):
    tracing.begin(turn), tracing.record(turn), tracing.trace_url(turn.trace_id)
"""
    done = subprocess.run([sys.executable, "-c", script, home], capture_output=True, text=True, check=True)
    assert done.stdout == "Is loan [NUMBER] late?\n" * 2
    assert done.stderr.startswith("Traces cannot be kept.") and done.stderr.count("\n") == 1


def test_the_question_outlives_a_process_killed_during_the_answer(collector, open_tracing, home):
    script = f"{OPEN}\ntracing.begin(turn), tracing.after_recorded(lambda: print(flush=True)), input()"
    with subprocess.Popen(
        [sys.executable, "-c", script, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as call:
        call.stdout.readline()
        other = open_tracing(collector.url)
        other.flush()
        assert not collector.accepted
        call.kill()
        call.wait()
    eventually(lambda: (other.flush(), collector.accepted)[1])
    root = attributes(spans_of(collector.accepted[0])[0])
    assert (
        root["mlflow.traceTag.status"] == "unfinished" and "loan [NUMBER] late" in root["mlflow.spanInputs"]
    )


def test_a_turn_that_begins_and_ends_is_one_finished_trace(collector, open_tracing, home):
    tracing, turn = open_tracing(collector.url), usual_turn()
    tracing.begin(turn)
    tracing.record(turn)
    tracing.close()
    open_tracing(collector.url).flush()
    assert collector.trace_ids == [turn.trace_id]
    assert [turn.tags["status"] for turn in own_turns(home, 0)] == ["answered"]
