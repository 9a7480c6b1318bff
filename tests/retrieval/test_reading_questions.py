"""Codes, follow-ups, comparisons, versions and filters, without a model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words
from pydantic import ValidationError

from retrieval.codes import as_written, join_letters, with_code_terms, with_heard_codes
from retrieval.errors import RetrievalError
from retrieval.filters import Scope, parse_boundary, parse_filters
from retrieval.follow_ups import Context
from retrieval.names import learn
from retrieval.question import in_light_of, understand
from retrieval.settings import RetrievalSettings
from retrieval.types import Passage
from retrieval.versions import outdated
from retrieval.words import terms
from tests.retrieval.documents import call


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("four oh one k", "401(k)"),
        ("W two", "W-2"),
        ("ten ninety nine misc", "1099-MISC"),
        ("223(f)", "223F"),
    ],
)
def test_a_spoken_code_is_respelled(said, written):
    assert as_written(f"what is {said} for", [f"See {written} here."]) == f"what is {written} for"


@given(
    st.integers(1, 9),
    st.integers(10, 99),
    st.sampled_from("bfk"),
    st.sampled_from(["{}({})", "{}{}", "{}-{}"]),
)
def test_every_way_of_saying_a_code_shares_a_term_with_every_way_of_writing_it(head, tail, letter, form):
    number = f"{head}{tail}"
    written = terms(with_code_terms(form.format(number, letter)))
    digits = " ".join(num2words(digit) for digit in number)
    for said in (f"{num2words(head)} {num2words(tail)}", digits, num2words(number), number):
        assert terms(number + letter) <= written & terms(with_heard_codes(f"about {said} {letter} loans"))


def test_numbers_that_are_no_code_are_left_alone():
    question = "can I have a second loan in twenty four months"
    assert as_written(question, ["Buildings of 2-4 units under 223(f)."]) == question


@pytest.mark.parametrize(
    ("said", "written"),
    [("an F H A loan", "an FHA loan"), ("a V A loan", "a VA loan"), ("am I a veteran", "am I a veteran")],
)
def test_spelled_letters_are_joined(said, written):
    assert join_letters(said) == written


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["What is the deposit on a house?", "5%.", "And for a condo?"], "What is the deposit for a condo?"),
        (["What is the FHA limit?", "High.", "Thanks.", "Sure.", "What about VA?"], "What is the VA limit?"),
        (["What was the fee in 2024?", "$1.", "And 2025?", "$2.", "and 2026"], "What was the fee in 2026?"),
        (["What is PMI?", "Insurance.", "How do I cancel it?"], "How do I cancel PMI?"),
        (["What is PMI?", "Cover.", "What does it cost to drop it?"], "What does it cost to drop PMI?"),
        (["What is PMI?", "Cover. Shall I list the fees?", "Yes please."], "Shall I list the fees?"),
        (["What is PMI?", "Insurance.", "What time is it?"], "What time is it?"),
        (["What is PMI?", "Insurance.", "And what is escrow?"], "And what is escrow?"),
        (
            ["What is PMI?", "Insurance.", "Okay, thanks. Is there an application fee?"],
            "Is there an application fee?",
        ),
    ],
)
def test_only_a_bare_question_is_completed_from_the_call(lines, whole):
    assert understand(lines[-1], call(*lines[:-1]))[0].whole == whole


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("FHA or VA, which is cheaper?", ("FHA", "VA")),
        ("How did the fee change between 2024 and 2025?", ("2024", "2025")),
        ("What's the difference between a jumbo loan and a conventional loan?", ("jumbo", "conventional")),
        ("What are the terms and conditions?", ()),
    ],
)
def test_the_sides_of_a_comparison(question, sides):
    assert understand(question)[0].sides == sides


SPEECH = st.lists(
    st.sampled_from(["and", "for", "it", "a", "F", "twenty", "oh", "2025", "vs", "\\1", "?"]) | st.text()
)


@given(st.lists(SPEECH.map(" ".join), min_size=1, max_size=4))
def test_any_call_can_be_read(lines):
    passages = [Passage("", "", None, line, line) for line in lines]
    question = in_light_of(
        understand(lines[-1], call(*lines[:-1]))[0], Context(passages, passages, learn(passages))
    )
    assert len(lines) > 1 or not question.is_follow_up
    assert all(isinstance(question.for_side(side), str) for side in question.sides)


def test_only_versions_of_one_document_outdate_each_other():
    passages = [
        Passage("", "old.md", None, "Locks (superseded)", "", tags={"effective": "2025-01-01"}),
        Passage("", "new.md", None, "Locks", "", tags={"effective": "2025-07-01"}),
        Passage("", "2019/fees.md", None, "", ""),
        Passage("", "2020/fees.md", None, "", ""),
        Passage("", "letter-2001.md", None, "A letter", ""),
    ]
    assert outdated("how long", passages) == [True, False, True, False, False]
    assert outdated("fees in 2019", passages) == [True, False, False, True, False]
    assert outdated("what was it last year", passages) == [False, True, False, True, False]


def test_a_serial_number_in_a_file_name_is_not_a_version():
    passages = [
        Passage("", "answer-1995.md", None, "Help", "Escrow pays property tax."),
        Passage("", "answer-2005.md", None, "Help", "Points lower the rate."),
    ]
    assert outdated("what is escrow", passages) == [False, False]


def test_filters_as_people_type_them():
    assert parse_boundary(" tenant = acme , source=https://a.example/?q=1,") == {
        "tenant": "acme",
        "source": "https://a.example/?q=1",
    }


@pytest.mark.parametrize("pairs", [["tenant"], ["=acme"], ["tenant="], ["tenant=a", "tenant=b"]])
def test_a_bad_filter_is_refused(pairs):
    with pytest.raises(RetrievalError, match="tenant|acme"):  # noqa: RUF043
        parse_filters(pairs)
    with pytest.raises(ValidationError):
        RetrievalSettings(filter=",".join(pairs))


@pytest.mark.parametrize(
    ("place", "inside", "outside"),
    [
        ("/kb/acme", "/kb/acme/fees.md", "/kb/acme-internal/fees.md"),
        ("/kb/acme/", "/kb/acme/fees.md", "/kb/acme.md"),
        ("/kb/fees.md", "/kb/fees.md", "/kb/fees.md.bak"),
        ("/kb/c", "/kb/c/a.md", "/kb/c#/a.md"),
        ("https://a.example", "https://a.example/help", "https://a.example.net/help"),
        ("https://a.example/help", "https://a.example/help?page=2", "https://a.example/helpdesk"),
    ],
)
def test_a_source_filter_matches_whole_path_segments(place, inside, outside):
    scope = Scope().narrowed({"source": place})
    assert scope.admits(inside, {})
    assert not scope.admits(outside, {})


FILTERS = st.dictionaries(st.sampled_from(["source", "a", "b"]), st.text("xy", max_size=2))


@given(FILTERS, FILTERS, st.text("xy", max_size=3), FILTERS)
def test_narrowing_admits_what_both_filters_admit(first, second, source, tags):
    both = Scope().narrowed(first).narrowed(second).admits(source, tags)
    assert both == all(Scope().narrowed(each).admits(source, tags) for each in (first, second))
