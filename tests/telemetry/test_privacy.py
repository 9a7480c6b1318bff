"""A detail is masked wherever it comes again in its call."""

from dataclasses import replace

import pytest

from telemetry.privacy import Privacy
from telemetry.settings import TelemetrySettings
from telemetry.turn import Check, ToolCall
from tests.telemetry.turns import usual_turn


@pytest.fixture
def say():
    privacy = Privacy(TelemetrySettings(), b"key")
    return lambda *words, **changes: privacy.apply(usual_turn(*words, **{"call_id": "c"} | changes)).turn


@pytest.mark.parametrize(
    ("question", "answer", "masked"),
    [
        ("My loan is 48213", "Loan 48213 is current.", "Loan [NUMBER] is current."),
        ("it's four eight two one three nine", "I have 482-139.", "I have [NUMBER]."),
        ("Use 4111 1111 1111 4242", "I used 4242.", "I used [CARD]."),
        ("my name is mark brown", "Hi Mark. Mind the brown door.", "Hi [NAME]. Mind the brown door."),
        ("That's O-K-A-F-O-R", "Thanks, Okafor.", "Thanks, [NAME]."),
        ("I live at 12 Elm Street", "Elm Street is covered.", "[ADDRESS] is covered."),
        ("My password is Tulip77", "Never say tulip77.", "Never say [PASSWORD]."),
    ],
)
def test_a_detail_that_is_said_back_is_masked_now_and_later_in_that_call_alone(say, question, answer, masked):
    assert say(question, answer).answer == masked
    assert say("And then?", answer).answer == masked
    assert say("And then?", answer, call_id="another").answer == answer


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("What is the security code?", "737"),
        ("And the last four digits?", "It's 2019"),
        ("May I take your name?", "sunny day"),
        ("What is your date of birth?", "June 9"),
        ("What is your password?", "yellow"),
    ],
)
def test_the_agents_question_announces_the_reply(say, prompt, reply):
    assert say(reply, "Sorry?").question == reply
    say("Help", prompt)
    assert say(reply).question.removeprefix("It's ").strip("[]").isupper()


def test_what_a_tool_knows_of_the_caller_is_masked_in_the_answer_and_the_check(say):
    tool = ToolCall(
        0, 1, "look_up", {"last_name": "Hope"}, "ok", output='{"holder": "Priya Raman", "id": 55102}'
    )
    answer = "Priya, the Hope loan 55102 is $1,896.20 a month."
    check = Check(0, 1, answer, ("55102",), "55102 is not in the evidence", tool.output)
    turn = say("What do I owe?", answer, tool_calls=(tool,), checks=(check,))
    assert turn.answer == "[NAME], the [NAME] loan [NUMBER] is $1,896.20 a month."
    assert not any(
        private
        in repr(replace(turn, trace_id="", start=0, end=0, listening=None, speech=None, generations=()))
        for private in ("Priya", "Hope", "55102")
    )


def test_the_companys_own_number_stays_readable(say):
    search = usual_turn().tool_calls[0]
    passage = replace(search.documents[0], text="Call 800-555-0142 or write to help@larkspur.example.")
    turn = say("How do I reach you?", passage.text, tool_calls=(replace(search, documents=(passage,)),))
    assert turn.answer == turn.documents[0].text == passage.text
    assert say("A person, please", "Call 800-555-0199.", status="handed_over").answer == "Call 800-555-0199."
