"""Admission, with the measurements fed in."""

import pytest

from voice_agent.serving.worker import machine
from voice_agent.serving.worker.headroom import (
    EMBEDDED_SPEECH,
    FEWEST_CALLS,
    HOSTED_SPEECH,
    LAG_TICKS,
    READINGS,
    TICK_SECONDS,
    Headroom,
)
from voice_agent.serving.worker.roster import Roster
from voice_agent.serving.worker.switchboard import FIRST_CALLERS, Switchboard


def switchboards(max_calls, processes=1, headroom=None):
    roster, headroom = Roster(processes), headroom or Headroom(HOSTED_SPEECH, 1)
    boards = [Switchboard(max_calls, headroom, roster, lambda _: None, row) for row in range(processes)]
    for board in boards:
        board.report()
    return boards


def fill(board):
    return sum(board.admit(f"{id(board)}-{number}") for number in range(100))


def talk(headroom, calls, cores_a_call, ticks=4000, lag=0.0):
    for _ in range(ticks):
        seconds = TICK_SECONDS + lag
        headroom.observe(seconds=seconds, cpu_seconds=calls * cores_a_call * seconds, calls=calls)


def test_processes_share_the_limit_and_know_each_others_rooms():
    one, two = switchboards(7, processes=2)
    assert one.admit("sales") and "sales" in two.roster and "legal" not in two.roster
    assert [fill(one), fill(two)] == [3, 3]
    assert not two.roster.has_room(0)
    one.release("sales")
    assert two.roster.has_room(0) and "sales" not in two.roster


def test_callers_who_come_at_once_are_counted_before_they_cost_anything():
    assert fill(switchboards(99, headroom=Headroom(EMBEDDED_SPEECH, 2))[0]) == 5


@pytest.mark.parametrize(("cores_a_call", "admitted"), [(0.04, 21), (0.16, 5), (3, FEWEST_CALLS)])
def test_admission_follows_what_calls_turn_out_to_cost(cores_a_call, admitted):
    headroom = Headroom(HOSTED_SPEECH, 1)
    headroom.note_turn()
    talk(headroom, 4, cores_a_call)
    assert fill(switchboards(99, headroom=headroom)[0]) == admitted


def test_silent_calls_do_not_pass_for_cheap_ones():
    headroom = Headroom(EMBEDDED_SPEECH, 2)
    talk(headroom, 4, 0.01)
    assert headroom.cores_a_call == EMBEDDED_SPEECH.first_guess


def test_a_starved_worker_takes_its_first_callers_and_no_more_until_it_recovers():
    headroom = Headroom(HOSTED_SPEECH, 1)
    [board] = switchboards(99, headroom=headroom)
    talk(headroom, 0, 0, LAG_TICKS, lag=0.2)
    assert fill(board) == FIRST_CALLERS
    talk(headroom, 0, 0, LAG_TICKS)
    assert board.has_room


@pytest.mark.parametrize(("readings", "admitted"), [(1, 10), (READINGS, FIRST_CALLERS)])
def test_a_machine_that_stays_full_takes_no_more_calls_though_this_process_keeps_up(readings, admitted):
    headroom = Headroom(HOSTED_SPEECH, 1)
    for _ in range(readings):
        headroom.note_machine(1.0)
    assert fill(switchboards(99, headroom=headroom)[0]) == admitted


def test_a_containers_limits_count(tmp_path):
    unlimited = machine.cores(tmp_path)
    for name, text in {"cpu.max": "max 100000", "memory.max": "max", "memory.current": "300"}.items():
        (tmp_path / name).write_text(text)
    assert machine.cores(tmp_path) == unlimited and machine.free_bytes(tmp_path) > 700
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert (machine.cores(tmp_path), machine.free_bytes(tmp_path)) == (0.5, 700)
