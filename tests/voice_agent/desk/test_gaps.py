"""Grouping, ranking and settling missed questions. A question's meaning here is its first word."""

import numpy as np

from telemetry.turn import Check, ToolCall
from tests.voice_agent.desk.calls import turn

SEARCHED = (ToolCall(0, 0, "query_info", {}, "no_match"),)


def by_first_word(questions):
    return np.eye(26)[[ord(question[0].lower()) - ord("a") for question in questions]]


def listed(machine, state="open", model="first word"):
    machine.desk.flush()
    while machine.store.gaps.group_some(by_first_word, model):
        pass
    return machine.store.gaps.ranked(state, 10)["gaps"]


def missed(*questions):
    return [turn(question, "declined") for question in questions]


def test_each_kind_of_miss_is_grouped_and_ranked_by_calls(machine):
    disliked = turn("App for phones?")
    stopped = turn("App please", checks=(Check(0, 0, "It costs $5.", objection="no such figure"),))
    machine.call(
        *missed("Boats?", "Boats?", "Boats!", "Boats, I said"), turn("Cars?"), turn("Down?", "unavailable")
    )
    machine.call(*missed("App?"))
    assert [gap["question"] for gap in listed(machine)] == ["Boats?", "App?"]

    machine.call(disliked)
    machine.call(stopped)
    machine.desk.rate(disliked.trace_id, False)
    app, boats = listed(machine)
    assert (app["calls"], app["unanswered"], app["thumbed_down"], app["stopped"]) == (3, 1, 1, 1)
    assert (boats["calls"], boats["times"]) == (1, 4)

    machine.desk.rate(disliked.trace_id, True)
    assert listed(machine)[0]["thumbed_down"] == 0


def test_an_offer_is_a_miss_only_if_no_topic_was_taken(machine):
    machine.call(turn("Apples?", "offered"), turn("Yes", took_offer=True))
    machine.call(turn("Boats?", "offered"), turn("No", "declined", took_offer=False))
    machine.call(turn("Cars?", "offered"))
    machine.call(turn("Dogs?", "offered"), turn("Eels?", "declined", took_offer=False, tool_calls=SEARCHED))
    assert {gap["question"] for gap in listed(machine)} == {"Boats?", "Cars?", "Dogs?", "Eels?"}


def test_a_pin_settles_a_gap_until_it_comes_back_or_is_removed(machine):
    machine.call(*missed("App?", "Application fee?"))
    (gap,) = listed(machine)
    pin_id = machine.store.pinboard.add(["App?"], "Not yet.")
    machine.store.gaps.settle(gap["id"], pin_id, left_open=["Application fee?"])
    assert [(gap["question"], gap["came_back"]) for gap in listed(machine)] == [("Application fee?", False)]
    assert machine.store.gaps.detail(gap["id"], "open")["pin_id"] is None

    machine.store.gaps.move(gap["id"], "open", "dismissed")
    assert (len(listed(machine)), len(listed(machine, "dismissed"))) == (0, 1)

    machine.call(*missed("Android?"))
    assert [(gap["question"], gap["came_back"]) for gap in listed(machine)] == [("Android?", True)]
    assert machine.store.gaps.detail(gap["id"], "open")["pin_id"] == pin_id

    machine.store.pinboard.remove(pin_id)
    assert listed(machine)[0]["times"] == 2


def test_another_embedding_model_groups_everything_again(machine):
    machine.call(*missed("App?"))
    listed(machine)
    machine.call(*missed("Android?"))
    assert [gap["times"] for gap in listed(machine, model="another")] == [2]
