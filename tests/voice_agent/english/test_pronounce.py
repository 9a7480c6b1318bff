import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.audio.frames import SPEECH_RATE, resample
from voice_agent.checking.figures import unsupported_figures
from voice_agent.english.markup import MARKUP, rewrite
from voice_agent.english.pronounce import AS_WRITTEN, IN_WORDS, plain, spoken, written
from voice_agent.providers.piper import Piper
from voice_agent.providers.whisper import Whisper


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (" It is **3.5%** [1]. ", " It is 3.5%. "),
        (" and **half of a pair,", " and half of a pair,"),
        ("## Fees\n- `one`\n2. _two_ 🎉", "Fees\none\ntwo"),
        ("See [the guide](https://hud.gov/a_(b)).", "See the guide."),
        ("| FHA | 3.5% |", "FHA, 3.5%"),
        ("Write to first_last@example.com.", "Write to first_last@example.com."),
        ("It is 2 * 3【4:0†source】.", "It is 2 × 3."),
        (" 30. ", " 30. "),
        ("   ", "   "),
    ],
)
def test_plain(text, shown):
    assert plain(text) == shown


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("$1,250,000", "one million two hundred fifty thousand dollars"),
        ("$1.2M or $1", "one point two million dollars or one dollar"),
        ("$12.05/month", "twelve dollars and five cents per month"),
        ("a $500 fee", "a five hundred dollar fee"),
        ("$5-$10 million", "five to ten million dollars"),
        ("$500-$1,000", "five hundred dollars to one thousand dollars"),
        ("between 3–5%", "between three and five percent"),
        ("6.125%", "six point one two five percent"),
        ("-0.25%", "minus zero point two five percent"),
        ("3 1/2 years", "three and a half years"),
        ("Jan. 5, 2026", "January fifth, twenty twenty-six"),
        ("2026-01-05", "January fifth, twenty twenty-six"),
        ("in 1999 or the 1980s", "in nineteen ninety-nine or the nineteen eighties"),
        ("9am-5:30 p.m.", "nine A.M to five thirty P.M."),
        ("Mon-Fri", "Monday through Friday"),
        ("1-800-772-1213", "one, eight hundred, seven seven two, one two one three"),
        ("call 911", "call nine one one"),
        ("§ 223(f)", "section two twenty-three F"),
        ("a 401k and Form 1040", "a four oh one K and Form ten forty"),
        ("Form 1099-INT", "Form ten ninety-nine I.N.T"),
        ("FHA, HUD and PMI", "F.H.A, hud and P.M.I"),
        ("Part A covers it", "Part A, covers it"),
        ("https://www.hud.gov/counseling.", "hud dot gov slash counseling."),
        ("help@va.gov", "help at V.A dot gov"),
        (" a **30-year** loan, ", " a thirty-year loan, "),
        ("Press # to finish", "Press pound to finish"),
        ("Press * for more, or the # key", "Press star for more, or the pound key"),
        ("Enter your PIN, followed by #.", "Enter your pin, followed by pound."),
        ("**Dial *72** or *#06#", "Dial star seven two or star pound zero six pound"),
        ("Use *67 or *82 first", "Use star six seven or star eight two first"),
        ("Dial 12# now", "Dial one two pound now"),
        ("Wait *30 days* for loan #7", "Wait thirty days for loan number seven"),
        ("Chapter XIII and Part I of Title IX", "Chapter thirteen and Part one of Title nine"),
        ("under Basel III", "under Basel three"),
        ("An IV line is the type I need", "An I.V line is the type I need"),
        ("Austin, TX 78701", "Austin, T.X seven eight seven zero one"),
        ("The zip code is 10001.", "The zip code is one zero zero zero one."),
        ("About 25500 people", "About twenty-five thousand five hundred people"),
        ("8.5 x 11 or 2x4x8", "eight point five by eleven or two by four by eight"),
        ("5 x 12 = 60", "five times twelve equals sixty"),
        ("See my.bank or acme.co.nz.", "See my dot bank or acme dot C.O dot N.Z."),
        ("It is $5.You pay it.", "It is five dollars. You pay it."),
        ("1. Pay 5%\n2. Sign", "Pay five percent. Sign"),
    ],
)
def test_spoken(text, said):
    assert spoken(text) == said


@pytest.mark.parametrize(
    ("rule", "rules"),
    [(rule, MARKUP) for rule in MARKUP]
    + [(rule, IN_WORDS) for rule in IN_WORDS]
    + [(rule, AS_WRITTEN) for rule in AS_WRITTEN if rule not in IN_WORDS],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_rule_gives_its_example_and_is_needed_for_it(rule, rules):
    assert rewrite(rule.example, rules).strip(" ") == rule.becomes
    assert rewrite(rule.example, [other for other in rules if other != rule]).strip(" ") != rule.becomes


@pytest.mark.parametrize(
    "text",
    [
        "The FHA limit is $1,250,000, and Part A covers 6.5% from 1/5/2026.",
        "Call 1-800-772-1213 or 555-0142 by 2026-01-05, or write to help@va.gov.",
        "Send Form 21-526EZ, a W-2 and a 30-year plan to 90210-1234 or example.com/1-2.",
    ],
)
def test_cartesia_is_given_ordinary_writing(text):
    assert written(text) == text


@pytest.mark.parametrize(
    ("text", "given_as"),
    [
        ("**$500-$1,000**, or 30–60 days", "$500 to $1,000, or 30 to 60 days"),
        ("Mon-Fri, 9am-5:30pm", "Monday through Friday, 9am to 5:30pm"),
        ("Dial *67", "Dial star six seven"),
        ('Wait<break time="60s"/> <laugh> here', "Wait laugh here"),
    ],
)
def test_cartesia_is_given_no_range_keypad_sign_or_tag(text, given_as):
    assert written(text) == given_as


@pytest.mark.parametrize("form", [spoken, written])
def test_the_operators_pronunciations_replace_whole_words(form):
    sounds = {
        "Larkspur": "lark spur",
        "Larkspur Hollow": "the hollow",
        "US": "you ess",
        "C++": "see plus plus",
    }
    said = form("LARKSPUR's Larkspurs tell us Larkspur Hollow uses C++ in the US.", sounds)
    assert said == "lark spur's Larkspurs tell us the hollow uses see plus plus in the you ess."


@given(st.text() | st.text("0123456789$%,.-/:() *#aAmMkfs\n½"))
def test_no_digit_or_markup_reaches_the_synthesiser(text):
    assert not re.search(r"[\d*#%`]", spoken(text))


@given(
    st.decimals(1, 10**9, places=2), st.decimals(0, 99, places=3), st.dates().filter(lambda d: d.year > 1900)
)
def test_saying_a_figure_keeps_its_value(amount, rate, date):
    text = f"Pay ${amount:,} at {rate}% by {date:%B} {date.day}."
    assert unsupported_figures(spoken(text), [text]) == ()


def test_a_recogniser_hears_the_figures_that_were_written():
    voice, ear = Piper("en_US-ljspeech-medium"), Whisper("openai/whisper-base")
    sound = resample(
        voice.speak(spoken("The limit is **$1,250,000**, at 6.5%."), steady=True), SPEECH_RATE, 16_000
    )
    heard = ear.transcribe(np.frombuffer(sound, np.int16))
    assert unsupported_figures("$1,250,000 at 6.5%", [heard]) == (), heard
    assert "asterisk" not in heard.casefold()
