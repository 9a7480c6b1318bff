import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.english.utterance import (
    completeness,
    content_key,
    has_caller_detail,
    is_backchannel,
    joined,
    looks_finished,
    same_words,
)


@pytest.mark.parametrize(
    "text",
    [
        "what is escrow",
        "What documents do I need?",
        "what should i do",
        "who do i talk to",
        "How much is it?",
        "What about a condo?",
        "And for a condo?",
        "tell me what the fee is",
        "what is part a",
        "can you hear me",
    ],
)
def test_a_whole_request_looks_finished(text):
    assert looks_finished(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "What is the?",
        "Can I pay my.",
        "what is escrow and",
        "what is escrow, um",
        "What is the fee for",
        "what is the minimum",
        "how do i get",
        "can my lender",
        "what happens if my lender",
        "if i miss a payment",
        "what is the difference between a rate",
        "What is escrow...",
        "hi can you",
        "hi can you tell me",
        "okay so",
        "what",
        "mortgage",
    ],
)
def test_a_cut_off_request_does_not(text):
    assert not looks_finished(text)


def test_background_scores_below_the_question_that_follows_it():
    assert (
        0 < completeness("I bought a house last year.") < completeness("I bought a house. Can I refinance?")
    )


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("um is it thirty days", "Is it 30 days?"),
        ("two hundred and fifty dollars at six point five percent", "$250 at 6.5%"),
        ("what is an f h a two twenty three f loan", "What's an F.H.A. 223(f) loan?"),
        ("my cosigner", "My co-signer"),
    ],
)
def test_same_words(a, b):
    assert same_words(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("the FHA limit", "the VA limit"),
        ("the minimum", "the maximum"),
        ("can I pay", "can't I pay"),
        ("when do I pay", "where do I pay"),
        ("a transfer to savings", "a transfer from savings"),
        ("from checking to savings", "from savings to checking"),
        ("is it 6.5", "is it 65"),
        ("is it $5", "is it 5%"),
        ("is it -5", "is it 5"),
        ("section 4.10", "section 4.1"),
        ("is the ER covered", "is the covered"),
        ("what is UM coverage", "what is coverage"),
        ("well water rules", "water rules"),
        ("is vitamin A covered", "is vitamin covered"),
        ("什么是托管", "什么是利率"),
    ],
)
def test_different_questions_are_never_alike(a, b):
    assert not same_words(a, b)
    assert content_key(a) != content_key(b)


def test_the_key_drops_only_articles_fillers_and_courtesies():
    assert content_key("Hi, um, what's the escrow fee, please?") == ("what", "is", "escrow", "fee")
    assert content_key("Can you tell me what an escrow fee is? Thanks.") == ("what", "escrow", "fee", "is")


@pytest.mark.parametrize(
    "text",
    [
        "My name is Ana, what is escrow?",
        "hi this is ana what is escrow",
        "I earn 80,000, can I borrow?",
        "my score is six forty",
        "Can I qualify with a 640 score?",
        "I'm a veteran. What can I get?",
        "As a veteran, what loans are there?",
        "what can i do i lost my job",
        "What can I do, since my husband died?",
        "Is 12 Elm Street in a flood zone?",
        "What is the balance on account 12345678?",
        "Send it to ana@example.com",
    ],
)
def test_a_statement_about_the_caller_is_a_detail(text):
    assert has_caller_detail(text)


@pytest.mark.parametrize(
    "text",
    [
        "How do I pay my mortgage?",
        "Can I use my 401(k)?",
        "What happens if I miss a payment?",
        "I'd like to know what escrow is.",
        "Can I get a 30-year loan?",
        "What is a 30-year loan?",
        "Tell me about my options.",
    ],
)
def test_a_generic_question_has_none(text):
    assert not has_caller_detail(text)


@given(
    st.text()
    | st.lists(st.sampled_from(["a", "um", "so", "is", "what", "if", "my", "5", ".", "hi"])).map(" ".join)
)
def test_any_transcript_can_be_judged(text):
    assert 0 <= completeness(text) <= 1
    assert same_words(text, f"um, {text}")
    assert has_caller_detail(f"I earn $80,000. {text}")


@pytest.mark.parametrize(
    "text", ["Mm-hm.", "Mhmm", "mm hmm", "Uh-huh.", "Yeah, yeah.", "OK", "O.K.", "Oh, I see.", "Right"]
)
def test_a_listening_noise_is_a_backchannel(text):
    assert is_backchannel(text)


@pytest.mark.parametrize(
    "text", ["", "No.", "Wait", "Stop", "Uh-uh", "Huh?", "Yeah, but", "Okay, what about VA?"]
)
def test_an_objection_is_not_a_backchannel(text):
    assert not is_backchannel(text)


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        (["What is the down payment on A? Jumbo loan?"], "What is the down payment on a Jumbo loan?"),
        (["What score do I need for?", "An FHA loan?"], "What score do I need for an FHA loan?"),
        (["Do I pay a fee?", "If I close early."], "Do I pay a fee if I close early?"),
        (["Can I change my...", "due date?"], "Can I change my due date?"),
        (["Can my?", "parents help?"], "Can my parents help?"),
        (["Is the?", "Fee refundable?"], "Is the Fee refundable?"),
    ],
)
def test_a_sentence_that_a_pause_split_is_one_again(parts, whole):
    assert joined(*parts) == whole


@pytest.mark.parametrize(
    "text",
    [
        "Hello. What is escrow?",
        "I have a loan. In March it resets.",
        "What is escrow for? How much is it?",
        "What is Part A? My mother has it.",
        "What is escrow for? Is it required?",
        "Who do I talk to? I need a payoff letter.",
        "Is it paid to the U.S. Treasury?",
    ],
)
def test_separate_sentences_stay_apart(text):
    assert joined("", text) == text
