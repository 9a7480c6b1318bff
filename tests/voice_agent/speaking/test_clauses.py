import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes.openai import tokens
from voice_agent.speaking.clauses import ClauseSplitter, ends_sentence

FIGURES = [
    "$1,250,000",
    "6.5%",
    "January 5, 2026",
    "Jan. 5, 2026",
    "the fifth of January",
    "two hundred and fifty dollars",
    "one million, two hundred thousand dollars",
    "twelve dollars and fifty cents",
    "three and a half percent",
    "a year and a half",
    "30 days",
    "30, 60, or 90 days",
    "3 business days",
    "62 years of age",
    "$25 a month",
    "223(f)",
    "Form 1040",
    "No. 7",
    "U.S. Bank",
    "8 a.m. to 5 p.m. daily",
    "8 in the morning",
    "(855) 411-2372",
    "eight five five, four one one, two three seven two",
    "https://www.hud.gov/a,b?c=1.2",
    "[the guide, part 2](https://hud.gov/x)",
]
PROSE = ["the", "lender", "charges", "for", "costs,", "and", "is", "usually", "paid.", "Then", "you", "pay"]
prose = st.lists(st.sampled_from(PROSE), max_size=30).map(" ".join)


def split(*chunks, hurried=False):
    splitter = ClauseSplitter(hurried=hurried)
    return [piece for chunk in chunks for piece in splitter.push(chunk)] + splitter.flush()


@given(st.text() | st.lists(st.sampled_from([*FIGURES, *PROSE, "\n", "1.", "**"])).map(" ".join), st.data())
def test_pieces_join_to_the_input_and_do_not_depend_on_chunking(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    pieces = split(*(text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)))
    assert "".join(pieces) == text
    assert all(pieces)
    assert pieces == split(text) == split(*text)


@pytest.mark.parametrize("hurried", [False, True])
@pytest.mark.parametrize("figure", FIGURES)
def test_no_figure_is_split_wherever_it_falls(figure, hurried):
    for words in range(12):
        pieces = split(*f"{'lender ' * words}{figure} applies here.", hurried=hurried)
        assert any(figure in piece for piece in pieces), pieces


@given(prose, st.sampled_from(FIGURES), prose, st.booleans(), st.sampled_from([list, tokens]))
def test_no_figure_is_split_in_any_prose(before, figure, after, hurried, chunked):
    assert any(figure in piece for piece in split(*chunked(f"{before} {figure} {after}"), hurried=hurried))


def test_a_hurried_phrase_ends_on_the_first_token_of_the_next():
    assert ClauseSplitter(hurried=True).push("The waiver fee is") == ["The waiver fee"]
    assert ClauseSplitter().push("The waiver fee is") == []


@pytest.mark.parametrize(
    "pieces",
    [
        ["Yes,", " you can, if you ask.", " It is free, and quick."],
        ["Sure, you can,", " if you ask."],
        ["The minimum down payment", " for an FHA loan is 3.5%."],
        ["You may be able to borrow", " money from a bank."],
        ["It is 6.", " Ask Dr. Lee in the U.S.", " He knows."],
        ["No.", " It is not."],
        ["You need:", "\n1. A W-2", "\n2. An ID"],
    ],
)
def test_the_first_piece_is_short_and_the_rest_are_sentences(pieces):
    assert split("".join(pieces)) == pieces


def test_a_first_comma_is_released_without_waiting_for_another_token():
    assert ClauseSplitter().push("For most loans,") == ["For most loans,"]


def test_a_very_long_sentence_breaks_at_a_comma():
    long = f" It {'really ' * 25}is,"
    assert split(f"Yes.{long} they say.") == ["Yes.", long, " they say."]


def test_an_unclosed_bracket_does_not_hold_back_the_reply():
    assert ClauseSplitter().push("See (the guide. " + "It is long. " * 20)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("It is 5.", True),
        ('He said "no!" ', True),
        ("**Done.**", True),
        ("Yes,", False),
        ("Ask Dr.", False),
        ("", False),
        ("Steps:\n2.", False),
    ],
)
def test_ends_sentence(text, ends):
    assert ends_sentence(text) is ends
