import pytest

from voice_agent.desk.summary import Exchange, outcome_of, summary_of

OFFER = Exchange("What about points?", "offered")


@pytest.mark.parametrize(
    ("exchanges", "outcome", "summary"),
    [
        ([], "no_questions", "Asked nothing."),
        ([Exchange("Hello", "small_talk")], "no_questions", "Asked nothing."),
        (
            [OFFER, Exchange("The first", "answered", took_offer=True)],
            "answered",
            "Answered: “What about points?”",
        ),
        (
            [OFFER, Exchange("No", "declined", False, searched=False)],
            "unanswered",
            "Not answered: “What about points?”",
        ),
        (
            [
                OFFER,
                Exchange("Yes", "offered", searched=False),
                Exchange("Hold on", "small_talk"),
                Exchange("Both", "answered", True),
            ],
            "answered",
            "Answered: “What about points?”",
        ),
        ([Exchange("Help me", "scripted", flag="danger")], "no_questions", "Flagged: “Help me”"),
        ([OFFER], "unanswered", "Not answered: “What about points?”"),
        (
            [OFFER, Exchange("What is escrow?", "answered")],
            "unanswered",
            "Not answered: “What about points?” Answered: “What is escrow?”",
        ),
        ([Exchange(word, "answered") for word in "ABCDE"], "answered", "Answered: “A” “B” “C” and 2 more."),
        (
            [Exchange("", "answered"), Exchange("", "handed_over")],
            "handed_over",
            "Answered: 1. Wanted a person.",
        ),
    ],
)
def test_a_call_is_summed_up_by_what_came_of_its_questions(exchanges, outcome, summary):
    assert outcome_of(exchanges, staff_joined=False, left_message=False) == outcome
    assert summary_of(exchanges, outcome) == summary
