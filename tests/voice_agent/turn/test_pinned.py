"""Matching pinned answers. benchmarks.pins gives the rates."""

from voice_agent.desk.pins import Pin, Pins
from voice_agent.playbook.playbook import PinnedAnswer, Playbook
from voice_agent.turn import pinned
from voice_agent.turn.pinned import PinMatcher

APP = PinnedAnswer(("Do you have a mobile app?", "Is there an app?"), "Not yet. The portal works on a phone.")
RATE = PinnedAnswer(("What is the rate on a 30-year fixed loan?",), "It is 6.25%.")
MEDICARE = PinnedAnswer(("Do you accept Medicare?",), "Yes, Part B.")
PINS = (APP, RATE, MEDICARE)


def said_to(matcher, words, pins=PINS):
    match = matcher.match(words, pins)
    return match.pin if match and match.is_sure else None


def test_a_rewording_gets_the_pin(triage):
    triage.pins.model(None)
    asked = {
        "Have you guys got an app?": APP,
        "Is there a smartphone app I can download?": APP,
        "what's the rate for a thirty year fixed mortgage": RATE,
        "Is Medicare accepted?": MEDICARE,
    }
    assert {words: said_to(triage.pins, words) for words in asked} == asked


def test_a_near_miss_does_not(triage):
    triage.pins.model(None)
    asked = [
        "Is there an application fee?",
        "Do you lend on mobile homes?",
        "What is the rate on a 15-year fixed loan?",
        "What is a 30-year fixed loan?",
        "Do you accept Medicaid?",
    ]
    assert [words for words in asked if said_to(triage.pins, words)] == []


def test_the_first_of_two_pins_on_one_question_wins(triage):
    newer = Pin("1", ("is there an app",), "Yes, since today.")
    assert said_to(triage.pins, "Is there an app?", (newer, APP)) is newer


def test_a_control_phrase_yields_only_to_a_pins_own_words(triage):
    pins = (PinnedAnswer(("Can I speak to a loan officer?",), "Call the loan desk."),)
    assert triage.pin("can i speak to a loan officer", pins).is_sure
    assert not triage.pin("Can I speak to a person?", pins)


def test_the_model_is_loaded_neither_for_the_sample_nor_for_an_ordinary_question(triage, monkeypatch):
    loads = []
    matcher = PinMatcher(triage.classifier, "unused")
    monkeypatch.setattr(matcher, "load_model", lambda: loads.append(1))
    monkeypatch.setattr(triage, "pins", matcher)
    playbook = Playbook("", "", answers=(APP,))
    triage.prepare(playbook, Pins(), is_sample=True)
    for words in ("What is PMI?", "How much is the application fee?", "Is there an app?"):
        triage.pin(words, playbook.answers)
    assert not loads
    triage.prepare(playbook, Pins())
    assert loads


def test_without_the_model_close_rewordings_still_match_and_the_log_says_why(triage, tmp_path, caplog):
    matcher = PinMatcher(triage.classifier, str(tmp_path))
    assert matcher.model(None) is None
    assert said_to(matcher, "Do you have an app for mobile?") is APP
    assert not said_to(matcher, "Do you accept Medicaid?")
    assert [record.name for record in caplog.records if record.levelname == "ERROR"] == [pinned.__name__]
