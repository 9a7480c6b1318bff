import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.english.choices import Choice, choice_in

REPLIES = {
    Choice.YES: [
        "Yes.",
        "yeah, that's right",
        "Yes please",
        "Uh, yep",
        "That's it",
        "That one",
        "I think so",
    ],
    Choice.NEITHER: ["No.", "Nope", "neither of those", "No, that's not it", "Not really", "not either one"],
    Choice.FIRST: ["The first one", "first", "Number one", "1", "Yes, the former", "Not the second one"],
    Choice.LAST: ["The second one.", "2", "the last one please", "No, the other one", "not the first"],
    Choice.BOTH: ["Both", "both of them, please", "the first and the second"],
    None: [
        "No, it was stolen",
        "The first payment",
        "Is that right?",
        "Do I need one?",
        "What is that?",
        "Yes, and how much is it?",
        "What was the second one?",
        "",
    ],
}


@pytest.mark.parametrize(("words", "choice"), [(w, c) for c, replies in REPLIES.items() for w in replies])
def test_a_reply_to_an_offer_is_understood(words, choice):
    assert choice_in(words) == choice


@given(st.text(), st.sampled_from(["escrow", "card", "refund"]))
def test_words_that_name_a_subject_are_never_a_bare_choice(text, subject):
    assert choice_in(f"{text} {subject}") is None
