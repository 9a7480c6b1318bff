import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from voice_agent.english.dictation import digits_in, name_in


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("Ann Lee.", "Ann Lee"),
        ("Um, yes, my name is ann lee", "Ann Lee"),
        ("It's Seán O'Brien, thanks.", "Seán O'Brien"),
        ("This is Will Smith and my number is 303 555 0187", "Will Smith"),
        ("I'm Ida Marsh, three oh three, five five five", "Ida Marsh"),
        ("Imani Okafor", "Imani Okafor"),
        ("Noah Wells", "Noah Wells"),
        ("On Ki Lau", "On Ki Lau"),
        ("3035550187", ""),
        ("I would really rather not tell you who I am today", ""),
    ],
)
def test_the_name_is_taken_from_the_words_around_it(said, name):
    assert name_in(said) == name


@pytest.mark.parametrize(
    ("said", "digits"),
    [
        ("(303) 555-0187", "3035550187"),
        ("303.550.0180.", "3035500180"),
        ("Oh, it's three oh three, five five five, oh one eighty-seven.", "3035550187"),
        ("oh two oh, seven nine four six, double oh five eight", "02079460058"),
        ("eight hundred, triple five, twelve thirty-four", "8005551234"),
        ("plus four four 20 7946 0958", "+442079460958"),
        ("Call me on this one.", ""),
    ],
)
def test_digits_are_read_however_they_are_said(said, digits):
    assert digits_in(said) == digits


@given(st.text("0123456789", min_size=1, max_size=15), st.sampled_from([" ", ", ", "-"]), st.booleans())
def test_any_number_said_digit_by_digit_is_read_whole(digits, gap, in_words):
    assert digits_in(gap.join(num2words(digit) if in_words else digit for digit in digits)) == digits
