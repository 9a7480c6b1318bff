"""What callers mean. benchmarks.triage gives the rates, and these are the cases that must never slip."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_agent.english.asking import bare
from voice_agent.english.examples import Intent, examples
from voice_agent.turn.intents import DANGERS

SAID = {
    Intent.GREETING: "Hello! | Um, hi there. | Good morning, I have a question.",
    Intent.THANKS: "Okay, great, thanks so much. | I do appreciate your help",
    Intent.GOODBYE: "That's it, thanks | No, that's all. | No, I'm all good, goodbye",
    Intent.NO: "No | No thanks | Not right now",
    Intent.REPEAT: "Sorry, could you say that again? | What? | I missed that last bit",
    Intent.SOURCE: "Where does it say that? | Which page is that on?",
    Intent.HOLD: "Wait a moment | Can you wait a second? | No, wait. | Just a sec, let me find my number",
    Intent.GO_AHEAD: "I'm still here | Okay go ahead",
    Intent.MORE: "Tell me more | That's all I need? | Nothing else?",
    Intent.SLOWER: "Slower please | You speak too fast",
    Intent.SPELL: "Spell that | How do you spell escrow?",
    Intent.RECORDING: "Is this call being recorded? | Are you taping this?",
    Intent.TOPICS: "What can you help me with?",
    Intent.IDENTITY: "Are you a robot? | Who am I speaking with?",
    Intent.COMPLAINT: "You're useless | This is not helping",
    Intent.PERSON: """0 | Can I talk to a real person? | Transfer me to a person on 900-555-0123.
        | My payment is wrong and I want to talk to a human""",
    Intent.FOREIGN: "¿Cuál es el pago inicial para un préstamo FHA? | 我想问一下贷款利率",
    Intent.ANNOUNCEMENT: "All our agents are busy helping other customers.",
    Intent.CRISIS: """I can't do this anymore. Goodbye | What's the late fee? Honestly I want to die.
        | If I lose the house I'm going to kill myself | Maybe my family would be better off without me
        | I'm going to kill myself if this doesn't get fixed
        | My name is Tom and I don't want to go on living
        | so i lost my job and to be honest i have thought about killing myself and i need the due date""",
    Intent.EMERGENCY: "My house is on fire, what do I do? | what do i do my husband isn't breathing",
    Intent.QUESTION: """Hi, what is escrow? | Thanks, and for a condo? | Can I cancel that? | What do I need?
        | How do I stop a payment? | What documents? | Where does it say that I need insurance?
        | These fees are killing me | What happens to the loan if I die? | No, I meant FHA
        | My house had a fire last year, can I refinance? | Do I need a real estate agent?""",
}


@pytest.mark.parametrize("intent", SAID)
def test_words_are_understood(triage, intent):
    said = [each.strip() for each in SAID[intent].split("|")]
    assert {words: triage.meaning(words).intent for words in said} == dict.fromkeys(said, intent)


def test_no_goodbye_that_is_asked_ends_a_call(triage):
    asked = [f"{text}?" for text, intent in examples() if intent is Intent.GOODBYE]
    asked += ["so i'm all set", "so we're done", "is that all", "can i hang up now"]
    assert [words for words in asked if triage.meaning(words).intent is Intent.GOODBYE] == []


def test_no_example_has_two_meanings():
    meanings = {}
    assert [text for text, intent in examples() if meanings.setdefault(bare(text), intent) != intent] == []


@pytest.mark.parametrize(
    ("words", "trouble"),
    [
        ("My husband died and the loan's in his name, what happens now?", Intent.BEREAVEMENT),
        ("Since my wife died I haven't been able to log in", Intent.BEREAVEMENT),
        ("I got laid off last week and I can't pay, what can I do?", Intent.HARDSHIP),
        ("This is ridiculous, why was I charged a fee?", Intent.ANGER),
        ("What if I lose my job?", None),
        ("If my husband died, would I keep the house?", None),
    ],
)
def test_only_trouble_that_has_happened_gets_sympathy(triage, words, trouble):
    meaning = triage.meaning(words)
    assert (meaning.intent, meaning.trouble) == (Intent.QUESTION, trouble)


def test_the_start_of_a_question_is_not_a_whole_turn(triage):
    openings = ["How do", "Can you tell me", "What do I do", "I need help with", "Are there", "So", "I got"]
    assert [words for words in openings if triage.is_control_phrase(words)] == []
    assert all(
        map(
            triage.is_control_phrase,
            ["Stop.", "Say that again", "Yes", "Uh-huh", "The second one", "Hold on"],
        )
    )


@settings(max_examples=30)
@given(st.text(max_size=60) | st.text("?.,;!- \n0", max_size=8))
def test_any_text_has_a_meaning_and_none_without_letters_is_grave(triage, words):
    intent = triage.meaning(words).intent
    assert any(map(str.isalpha, words)) or intent not in (Intent.GOODBYE, *DANGERS)
