"""Rows as sentences, what is never read aloud, excerpts and the names of topics."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.excerpts import excerpt
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.similarity import Similarity
from retrieval.rows import Row
from retrieval.sentences import MAX_WORDS, speakable, statements
from retrieval.settings import DEFAULT_EMBEDDING_MODEL
from retrieval.topic_names import topic_name
from retrieval.types import Passage
from retrieval.words import terms


def passage(text, heading=""):
    return Passage("id", "a.md", None, heading, text)


def said(text, heading="", asked=""):
    return [each.text for each in speakable(passage(text, heading), terms(asked))]


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("Plan: Basic; Price: $5; Seats: 2.", "For plan Basic, the price is $5, and the seats are 2."),
        ("Fee: Late fee; When it is paid: At once.", "For the late fee, it is paid at once."),
        ("Name: Denver; APR: 5%.", "For Denver, the APR is 5%."),
        ("PLAN: Basic; MONTHLY PRICE: $5.", "For plan Basic, the monthly price is $5."),
        (
            "Problem: My card was taken.; What to do: Call us. We will stop it.",
            "Problem: My card was taken. What to do: Call us. We will stop it.",
        ),
    ],
)
def test_a_row_is_a_sentence_with_its_headers(line, sentence):
    assert said(line) == [sentence]


def test_a_wide_row_gives_the_column_that_was_asked_for():
    line = "Plan: Basic; " + "; ".join(f"Price in {1990 + n}: ${n}" for n in range(40)) + "."
    assert said(line, asked="the price of Basic in 2027") == ["For plan Basic, the price in 2027 is $37."]


@pytest.mark.parametrize(
    "line",
    [
        "Your initial rate is: %.",
        "Name of borrower ________",
        "☐ will allow assumption",
        "(ticked) will not allow it.",
        "Daily charges $ /day",
        "Choosing a loan . . . . . . 12",
        "100.",
        "YOUR CHOICE",
        "SECTION 2: YOUR CLOSING",
    ],
)
def test_blanks_boxes_and_contents_lines_are_never_said(line):
    assert said(f"The fee is $5, or 2% of the sum.\n{line}") == ["The fee is $5, or 2% of the sum."]


@pytest.mark.parametrize("text", ["SPRING SALE", "The code is:\nSPRING SALE", "Which code?\nSPRING SALE"])
def test_capitals_that_are_the_answer_are_said(text):
    assert said(text)[-1] == "SPRING SALE"


def test_a_worksheets_questions_are_not_taken_for_what_it_says():
    prompts = "Who will attend?\nWhere is it?\nWhat do I bring?"
    assert statements(passage(f"Plan ahead.\n{prompts}")) == ["Plan ahead."]
    assert statements(passage("Where is it?\nUpstairs.")) == ["Where is it?", "Upstairs."]
    assert statements(passage(prompts)) == prompts.splitlines()


LINES = st.lists(st.sampled_from(["Fee: ", "; ", "A: 1", ". ", "\n", "- ", "late fee ", "?"]) | st.text())


@given(LINES.map("".join))
def test_any_text_gives_sentences_that_can_be_said(text):
    for each in speakable(passage(text), terms("late fee")):
        assert 0 < each.words <= MAX_WORDS


@given(LINES.map("".join), st.integers(-5, 20))
def test_an_excerpt_is_an_unbroken_stretch_of_its_passage(text, most_words):
    assert " ".join(excerpt("late fee", passage(text), most_words).text.split()) in " ".join(text.split())


def test_an_excerpt_keeps_the_likeliest_row_whole():
    rows = "\n".join(f"Fee: {name}; Amount: $1; Paid: Monthly." for name in ("Wire", "Late", "Paper", "Card"))
    assert Row.parse(excerpt("the paper fee", passage(rows), 8).text).label == "Paper"


@pytest.fixture(scope="module")
def similarity():
    return Similarity(LocalEmbedder(DEFAULT_EMBEDDING_MODEL))


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Help > Declined Card Payments", "declined card payments"),
        ("How do I cancel PMI?", "how to cancel PMI"),
        ("Can I pay off my loan early?", "whether you can pay off your loan early"),
        ("When is my payment due?", "when your payment is due"),
        ("What if I cannot pay?", "what happens if you cannot pay"),
        ("Guide > 4. Choose the right plan", "how to choose the right plan"),
        ("Guide > Reset your password", "how to reset your password"),
        ("Guide > After surgery", "what to do after surgery"),
        ("Guide > Closing an account", "closing an account"),
        ("Guide > PARKING PERMITS", "parking permits"),
    ],
)
def test_a_heading_is_made_to_follow_is_that_about(similarity, heading, name):
    assert topic_name(similarity, passage("Some text.", heading)) == name


@pytest.mark.parametrize("heading", ["", "Congratulations!", "Guide > Overview"])
def test_a_passage_with_no_useful_heading_is_named_by_its_own_words(similarity, heading):
    text = "A parking permit costs $40 a year. Residents can renew the parking permit online."
    assert topic_name(similarity, passage(text, heading)) == "the parking permit"
