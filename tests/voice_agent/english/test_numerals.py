from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from voice_agent.english.numerals import in_digits, read_numerals


def values(text):
    return [numeral.value for numeral in read_numerals(text)]


@given(st.integers(0, 999) | st.integers(0, 10**6) | st.integers(0, 10**14))
def test_a_whole_number_reads_the_same_however_it_is_written(number):
    british = num2words(number)
    american = british.replace(",", "").replace(" and ", " ")
    for written in (british, american, american.replace("-", " ").title(), f"{number:,}", str(number)):
        assert values(f"It is {written} in all.") == [number], written


@given(st.decimals(0, 999, places=3))
def test_decimals_in_words(number):
    whole, _, decimals = str(number).partition(".")
    assert values(f"{num2words(whole)} point {' '.join(map(num2words, decimals))}") == [number]


@given(st.integers(1900, 2099))
def test_years_in_words(year):
    assert values(num2words(year, to="year")) == [year]


@given(st.integers(1, 99))
def test_ordinals_in_words(number):
    (numeral,) = read_numerals(num2words(number, to="ordinal"))
    assert (numeral.value, numeral.ordinal) == (number, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one point two million", ["1200000"]),
        ("1.2 million", ["1200000"]),
        ("half a million", ["500000"]),
        ("a million", ["1000000"]),
        ("twelve hundred", ["1200"]),
        ("three and a half", ["3.5"]),
        ("3 1/2 or 3½", ["3.5", "3.5"]),
        ("three quarters", ["0.75"]),
        ("six point twenty-five", ["6.25"]),
        ("80k or fifty grand", ["80000", "50000"]),
        ("six forty", ["640"]),
        ("four oh one", ["401"]),
        ("between one hundred and two hundred", ["100", "200"]),
        ("between two thousand and three thousand", ["2000", "3000"]),
        ("two fifteen-year loans", ["2", "15"]),
        ("one, two, or three", ["1", "2", "3"]),
        ("someone often weighs a point", []),
    ],
)
def test_everyday_forms(text, expected):
    assert values(text) == [Decimal(value) for value in expected]


def test_dictated_digits_keep_their_zeros():
    assert in_digits("zip zero two one three four") == "zip 02134"
