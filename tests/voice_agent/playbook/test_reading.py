"""From a playbook's text to its values, or to a mistake with its line and fix."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.english.phrases import Phrases
from voice_agent.playbook.nodes import Mistake
from voice_agent.playbook.playbook import Disclosure, Page, PinnedAnswer, Playbook
from voice_agent.playbook.reading import read_playbook

DEFAULTS = Playbook("the usual persona", "The usual greeting.")
EVERYTHING = """\
name: Example Bank
persona: a mortgage assistant
greeting: Example Bank. How can I help?
instructions: Never say who qualifies.  # for GPT
contact: {phone: "800-555-0142", transfer_to: "+1 (800) 555-0142", hours: "Mon-Fri 8am-7pm", timezone: utc}
answers:
  - questions: ["Do you have a mobile app?", "Is there an app?"]
    say: Not yet.
disclosures:
  - about: ["interest rates"]
    say: An Equal Housing Lender.
pronounce: {Larkspur: lark spur}
phrases: {not_found: "I don't have that here."}
page: {colour: "#0A5"}
"""


def read(text, folder=Path()):
    return read_playbook(text, folder, DEFAULTS)


def test_every_key_is_read():
    playbook = read(EVERYTHING)
    assert (playbook.name, playbook.persona) == ("Example Bank", "a mortgage assistant")
    assert playbook.greeting == "Example Bank. How can I help?"
    assert playbook.instructions == "Never say who qualifies."
    assert (playbook.contact.phone, playbook.contact.transfer_to) == ("800-555-0142", "tel:+18005550142")
    assert playbook.contact.hours.spoken == "Monday to Friday from 8 AM to 7 PM, UTC time"
    assert playbook.answers == (PinnedAnswer(("Do you have a mobile app?", "Is there an app?"), "Not yet."),)
    assert playbook.disclosures == (Disclosure(("interest rates",), "An Equal Housing Lender."),)
    assert playbook.pronounce == {"Larkspur": "lark spur"}
    assert playbook.phrases == Phrases(not_found="I don't have that here.")
    assert playbook.page == Page("#00aa55")


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "greeting:\nanswers:\n"])
def test_what_is_left_out_keeps_its_default(text):
    assert replace(read(text), version="") == DEFAULTS


def test_the_version_follows_the_text():
    assert read("name: A").version == read("name: A").version != read("name: B").version


@pytest.mark.parametrize("typed", ["no", "yes", "08:00", "0142", "1e3", "2026-01-01", "3.50"])
def test_values_stay_as_typed(typed):
    assert read(f"answers: {{questions: Is it?, say: {typed}}}".replace("?", "")).answers[0].say == typed


def test_a_logo_is_found_beside_the_playbook(tmp_path):
    (tmp_path / "logo.svg").write_text("<svg/>")
    assert read("page: {logo: logo.svg}", tmp_path).page.logo == tmp_path / "logo.svg"


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("name: A\ngreting: Hi", 2, "did you mean greeting?"),
        ("name: A\n\nname: B", 3, "keep one"),
        ("name: A\ngreeting: Note: we are closed", 2, "double quotes"),
        ('name: A\ngreeting: "Hello\npersona: B', 2, "close each quote"),
        ("contact:\n\tphone: 1", 2, "use spaces"),
        ("name: A\n---\nname: B", 2, "second document"),
        ("name: &a A\npersona: *a", 2, "alias"),
        ("name: A\npersona: \x07", 2, "control character"),
        ("```yaml\nname: A\n```", 1, "remove Markdown"),
        ("- name: A", 1, "keys and values"),
        ("name: [A, B]", 1, "must be text"),
        ("page:\n  colour: #0a5c52", 2, "starts a comment"),
        ("greeting: Use door #2", 1, "starts a comment"),
        ("page:\n  colour: green", 2, "#0a5c52"),
        ("page:\n  logo: missing.png", 2, "no file"),
        ("page:\n  logo: secrets.env", 2, "not a picture"),
        ("contact:\n  transfer_to: 555-0142", 2, "tel:+18005550142"),
        ("contact:\n  timezone: New York", 2, "did you mean America/New_York?"),
        ("contact:\n  timezone: EST", 2, "America/New_York"),
        ("contact:\n  phone: 1\n  hours: Mon-Fri 9-5", 3, "am or pm"),
        ("answers:\n  - say: Yes.", 2, "both questions and say"),
        ("answers:\n  - {questions: Open, say: A}\n  - {questions: open!, say: B}", 3, "another answer"),
        ("disclosures:\n  - about: rates", 2, "add say"),
        ("phrases:\n  goodby: Bye", 2, "did you mean goodbye?"),
        ('phrases:\n  call_us: "Ring us."', 2, "needs {phone}"),
        ('phrases:\n  goodbye: "Bye, {caller}"', 2, "remove them"),
        ('phrases:\n  call_us: "{phone} {phone.__class__}"', 2, "use only {phone}"),
        ("name: " + "[" * 5000, 1, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_its_line_and_a_fix(text, line, fix):
    with pytest.raises(Mistake) as raised:
        read(text)
    assert str(raised.value).startswith(f"line {line}: ") and fix in str(raised.value)


def test_an_answer_that_braces_cut_at_its_comma_is_a_mistake():
    with pytest.raises(Mistake, match="double quotes"):
        read("answers:\n  - {questions: Open, say: Yes, on weekdays}")


def test_questions_that_brackets_cut_at_a_comma_are_a_mistake():
    with pytest.raises(Mistake, match=r"line 2.*double quotes"):
        read("answers:\n  - questions: [Hi, is there an app]\n    say: No.")


SENTENCES = st.lists(
    st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="“”"), min_size=1), min_size=1
).map(" ".join)


@given(SENTENCES)
def test_any_quoted_sentence_is_said_as_written(say):
    quoted = json.dumps(say, ensure_ascii=False)
    assert read(f"answers:\n  - questions: Why\n    say: {quoted}").answers[0].say == say


@given(
    st.integers(0, len(EVERYTHING)),
    st.integers(0, 12),
    st.text(st.sampled_from(" \t\n\r:-#'\"{}[],&*!|>%@\\?aé\0\u2028\ufeff"), max_size=4),
)
def test_any_slip_gives_a_playbook_or_a_mistake_on_one_of_its_lines(at, removed, typed):
    text = EVERYTHING[:at] + typed + EVERYTHING[at + removed :]
    try:
        assert read(text).version
    except Mistake as mistake:
        assert 1 <= int(str(mistake).split()[1].rstrip(":")) <= len(text.splitlines()) + 1
