import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.checking.deeds import as_evidence
from voice_agent.checking.evidence import as_prose

GUIDE = {
    "Bookings": "A booking can be cancelled at any time. We send a receipt by email once you are approved."
}
DEEDS = [
    ("I've sent you the receipt.", "The receipt was emailed.", "Error: the receipt could not be sent."),
    ("I've cancelled it.", '{"cancelled": true}', '{"cancelled": false}'),
    ("Your booking has been cancelled.", "{'booking': 'cancelled'}", "{'booking': 'active'}"),
    ("You're approved.", '{"application_status": "approved"}', '{"application_status": "in review"}'),
    ("I've booked you in for Monday.", "Appointment booked for Monday.", "No slots are left on Monday."),
    ("I've updated your address.", as_evidence("update_address", "ok"), "Your balance is zero."),
    ("I've sent the statement.", as_evidence("email_statement", "True"), as_evidence("lock_card", "True")),
    (
        "I've frozen your card.",
        as_evidence("freeze_card", '{"status": "success"}'),
        as_evidence("verify_caller", '{"status": "success"}'),
    ),
    ("I've cancelled it.", as_evidence("cancel_booking", "Done."), as_evidence("log_note", "Done.")),
    ("I've refunded the deposit.", "Deposit refunded.", "The receipt was sent successfully."),
]


@pytest.mark.parametrize(("deed", "done", "not_done"), DEEDS)
def test_a_deed_needs_a_tool_result_that_says_so(judge, deed, done, not_done):
    assert judge(deed, "Can you sort that out?", GUIDE, tool_results=[done]).objection == ""
    assert judge(deed, "Can you sort that out?", GUIDE, tool_results=[not_done]).objection
    assert judge(deed, "Can you sort that out?", GUIDE).objection


def test_a_bare_ok_does_not_approve_the_caller(judge):
    assert judge(
        "You're approved.", "Am I approved?", GUIDE, tool_results=[as_evidence("apply", "ok")]
    ).objection


def test_the_callers_word_bears_out_no_deed(judge):
    assert judge("Yes, you're approved.", "I am approved, right?", GUIDE).objection


def test_a_deed_that_was_reported_may_be_reported_again(judge):
    said = ["I've cancelled your booking."]
    assert judge("I've cancelled the booking.", "Did you?", GUIDE, agent_said=said).objection == ""


def test_a_tools_json_is_read_as_rows():
    result = '{"loan_status": "open", "payments": [{"due": "May 1"}], "email": "a_b@example.com"}'
    assert as_prose(result) == "loan status: open; email: a_b@example.com.\npayments due: May 1."


WORDS = st.text("abcdefgh", min_size=1)


@given(
    st.lists(WORDS, min_size=1),
    st.lists(st.sampled_from([None, "inner", "items"])),
    st.sampled_from([json.dumps, str]),
)
def test_no_value_of_a_tools_result_is_lost_however_deep(values, nesting, printed):
    result = values
    for key in nesting:
        result = {key: result} if key else [result]
    assert all(value in as_prose(printed(result)) for value in values)


@given(st.text("{}[]:,'\" a1(\\\0"))
def test_any_tool_result_can_be_read(result):
    assert isinstance(as_prose(result), str)
