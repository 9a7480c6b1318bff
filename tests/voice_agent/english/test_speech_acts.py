import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.english.polarity import bound_between, opposed
from voice_agent.english.sentence_parts import about_the_speaker, affirmed, claim_in, parts_of, unframed

FREE = [
    "Of course.",
    "Thanks for waiting, Maria.",
    "I'm really sorry to hear about your mother.",
    "That must be a lot to deal with.",
    "Congratulations on the new house!",
    "I understand how frustrating that is.",
    "Let me look that up for you.",
    "One moment, please.",
    "You're welcome, and have a lovely day.",
    "If there's anything else, just let me know.",
    "I'd be glad to go over it again.",
    "Could you read me your policy number?",
    "To narrow it down, is this a purchase or a refinance?",
    "Just to confirm, you want the large unit?",
    "I'll need your order number to look that up.",
    "That's alarming.",
    "There could be a few reasons for that.",
    "It depends on your income and how much you want to borrow.",
    "I don't know.",
    "I'm not sure about that one.",
    "I couldn't find anything about pet insurance.",
    "The documents don't mention student discounts.",
    "I'm not able to give legal advice.",
    "Unfortunately, I don't have access to your account.",
    "A tax adviser can help with that.",
    "You may want to check with your insurer.",
]
CLAIMS = [
    "Parking is free.",
    "We can do that.",
    "You need to call first.",
    "There's no penalty.",
    "Don't worry, it won't affect your credit.",
    "I'm sorry, but we don't ship abroad.",
    "I'm happy to say that the fee is waived.",
    "I can confirm that pets are allowed.",
    "I think the office opens on Sundays.",
    "I'm not sure, but it is usually refundable.",
    "Did you know that delivery is free?",
    "Delivery is free, isn't it?",
    "Shall I sign you up for our free trial?",
]
DEEDS = [
    "I've sent that.",
    "I have gone ahead and cancelled it.",
    "I just emailed you the form.",
    "I'm transferring you now.",
    "I'll send you a copy.",
    "We've refunded the charge.",
    "You're approved.",
    "Your card has been blocked.",
    "All done.",
    "Don't worry, we'll take care of it.",
]


def acts(sentence):
    return {part.act for part in parts_of(sentence)}


@pytest.mark.parametrize("sentence", FREE)
def test_a_question_a_courtesy_or_an_admission_states_nothing(sentence):
    assert acts(sentence) <= {"question", "courtesy", "admission"}


@pytest.mark.parametrize("sentence", CLAIMS)
def test_a_claim_is_found_in_any_wrapping(sentence):
    assert "claim" in acts(sentence)


@pytest.mark.parametrize("sentence", DEEDS)
def test_a_deed_is_told_from_a_claim(sentence):
    assert "deed" in acts(sentence)


@pytest.mark.parametrize(
    "sentence", ["Once you're approved, the card is posted.", "I can send it if you like."]
)
def test_what_is_yet_to_happen_is_no_deed(sentence):
    assert "deed" not in acts(sentence)


@given(
    st.sampled_from([each for each in FREE if each.endswith(".")]),
    st.sampled_from([", but ", ", and ", "; ", " — "]),
    st.sampled_from(["the deposit is refundable", "we deliver on Sundays", "there is no late fee"]),
)
def test_no_polite_opening_hides_a_claim(opening, joint, claim):
    assert claim in claim_in(parts_of(f"{opening[:-1]}{joint}{claim}.")).replace("The", "the").replace(
        "We", "we"
    )


@given(st.text() | st.lists(st.sampled_from([*FREE, *CLAIMS, *DEEDS, *",;:?— ", " but "])).map("".join))
def test_a_statements_parts_are_the_whole_of_it(text):
    sentence = f"{text}."
    assert "".join(part.text for part in parts_of(sentence)) == sentence


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Can I pay by check?", "You can pay by check."),
        ("Hi. Do you accept cash?", "We accept cash."),
        ("I heard that my deposit is refundable, is that right?", "Your deposit is refundable."),
        ("Is the late fee refundable?", "The late fee is refundable."),
        ("How do I pay?", ""),
    ],
)
def test_what_a_yes_would_state(question, statement):
    assert affirmed(question) == statement


@pytest.mark.parametrize(
    ("claim", "bare"),
    [
        ("Keep in mind that the fee is due today.", "The fee is due today."),
        ("According to the documents, we accept checks at the moment.", "We accept checks."),
        ("It is not true that the fee is waived.", "It is not true that the fee is waived."),
    ],
)
def test_a_claim_is_read_without_its_frame(claim, bare):
    assert unframed(claim) == bare


def test_callers_are_believed_only_about_themselves():
    assert list(about_the_speaker("I'm a veteran, can I apply?")) == ["You are a veteran."]
    assert list(about_the_speaker("I was told my fee is zero. The office never closes.")) == []


@pytest.mark.parametrize(
    ("before", "after", "bound"),
    [
        ("you need at least", "days", "floor"),
        ("a score of", "or higher", "floor"),
        ("it cannot be more than", "", "ceiling"),
        ("no less than", "", "floor"),
        ("the maximum loan is", "", "ceiling"),
        ("the fee is", "a month", None),
    ],
)
def test_bounds(before, after, bound):
    assert bound_between(before, after) == bound


def test_an_opposite_counts_only_in_the_same_place():
    assert opposed("Pay after the move.", "Pay before the move.") == ("after", "before")
    assert opposed("Keys come after closing.", "Sign before noon, and keys come after closing.") is None
