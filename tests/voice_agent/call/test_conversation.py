"""Control phrases, danger, pinned answers and disclosures, in typed calls on the sample."""

import math

import pytest

from retrieval.types import Message
from tests.voice_agent.call.line import ESCROW, POINTS
from voice_agent.api import ask
from voice_agent.call import events
from voice_agent.desk.desk import Desk
from voice_agent.desk.pins import Pin, Pins
from voice_agent.english.phrases import Phrases
from voice_agent.turn import pinned
from voice_agent.turn.control import HOLD_SECONDS

PHONE = 'contact: {phone: "800-555-0142"}\n'
UNRELATED = ("Who won the World Cup in 1998?", "How do I boil an egg?")
DISCLOSURE = "Example Bank, NMLS 123456, is an Equal Housing Lender."
DISCLOSING = f'disclosures: [{{about: ["interest rates"], say: "{DISCLOSURE}"}}]'


@pytest.fixture
def call(dial, runtime_for, tmp_path):
    async def place(playbook=PHONE, *hosted, **settings):
        (file := tmp_path / "playbook.yaml").write_text(playbook)
        return await dial(runtime_for(*hosted, playbook=file, **settings), typed=True)

    return place


async def replies(line, *said):
    return [(await line.type(words)).answer for words in said]


async def ended(line):
    return (await line.until(lambda event: isinstance(event, events.Ended))).reason


async def test_a_question_in_the_words_of_a_goodbye_ends_no_call(call):
    line = await call()
    said = await replies(line, ESCROW, "That's all I need?", "Nothing else?", "So I'm all set?", POINTS)
    assert Phrases.goodbye not in said and not line.call.is_leaving


@pytest.mark.parametrize("said", [("Thanks", "No"), ("Thanks", "No thanks"), ("That's it, thanks",)])
async def test_having_nothing_else_ends_the_call(call, said):
    line = await call()
    assert (await replies(line, ESCROW, *said))[-1] == Phrases.goodbye
    assert await ended(line) == "goodbye"


async def test_no_goes_to_gpt_after_its_own_question_but_not_after_anything_else(call, providers):
    providers.gpt.script = ["Is this your first home?", "I see. Is there anything else I can help with?"]
    line = await call(PHONE, "OPENAI")
    said = await replies(line, "How much do I need to put down?", "No", "No")
    assert said[1].startswith("I see.") and said[2] == Phrases.goodbye


async def test_hold_on_waits_some_minutes_and_that_still_means_the_answer(call):
    line = await call()
    answer, filler = await replies(line, ESCROW, "Wait a moment")
    assert filler == Phrases.hold and line.call.idle_timeout == HOLD_SECONDS
    assert await replies(line, "I'm still here", "Say that again") == [Phrases.go_ahead, answer]
    assert await replies(line, "Slower please") == [f"{Phrases.slower} {answer}"]
    assert line.call.idle_timeout < HOLD_SECONDS


async def test_tell_me_more_reads_what_has_not_been_said(call):
    line = await call()
    first = await line.type("What is the late fee?")
    more = await line.type("Tell me more")
    assert more.status == "answered" and more.cited
    assert not any(sentence in first.answer for sentence in more.answer.split(". "))


async def test_a_number_is_repeated_an_address_spelled_and_the_source_named(call):
    line = await call()
    await line.type("How do I get preapproved?")
    number, letters, source = await replies(line, "What was that number?", "Spell that", "Says who?")
    assert number == "800-555-0142." and letters.startswith("E, X, A, M, P, L, E, dot")
    assert "applying and closing" in source


async def test_given_history_serves_as_the_call_does(runtime_for):
    runtime = runtime_for()
    answer = (await ask(runtime, ESCROW)).turn.answer
    said = (ESCROW, answer, "Thanks", Phrases.thanks)
    history = [Message(role, text) for role, text in zip(("user", "assistant") * 2, said, strict=True)]
    for words, expected in (("Say that again", answer), ("No", "Goodbye"), ("Says who?", "document called")):
        assert expected in (await ask(runtime, words, history=history)).turn.answer


@pytest.mark.parametrize(
    ("settings", "truth"),
    [
        ({}, Phrases.kept_transcript),
        ({"trace_audio": True, "retention_days": 30}, f"{Phrases.kept_sound} It's erased after 30 days."),
        ({"trace_content": False}, Phrases.kept_no_words),
    ],
)
async def test_it_says_truthfully_what_is_kept(call, settings, truth):
    assert await replies(await call(**settings), "Is this call being recorded?") == [truth]


async def test_it_names_its_main_topics(call):
    assert "rates and fees" in (await (await call()).type("What can you help with?")).answer


@pytest.mark.parametrize(
    ("said", "opening"),
    [
        (("You're useless",), Phrases.apology),
        (("¿Cuánto es el cargo por pago atrasado?",), Phrases.english_only),
        (UNRELATED, Phrases.not_found),
    ],
)
async def test_a_person_is_offered_and_yes_takes_the_offer(call, said, opening):
    line = await call()
    *before, last = await replies(line, *said)
    assert last == f"{opening} {Phrases.offer_phone}" and set(before) <= {Phrases.not_found}
    assert (await line.type("Yes please")).status == "handed_over"


async def test_a_hold_message_ends_the_call_but_missed_questions_never_do(call):
    line = await call()
    await replies(line, *UNRELATED * 4)
    assert not line.call.is_leaving
    said = await replies(
        line, "Your call matters to us.", "Please continue to hold.", "All our agents are busy."
    )
    assert said[-1].endswith(Phrases.no_progress) and await ended(line)


@pytest.mark.parametrize("hosted", [(), ("OPENAI",)])
async def test_someone_in_danger_gets_the_help_line_whatever_the_model_would_say(call, providers, hosted):
    line = await call(DISCLOSING, *hosted)
    for words, number in (("I can't do this anymore. Goodbye", "988"), ("My wife isn't breathing", "911")):
        turn = await line.type(words)
        assert turn.status == "scripted" and number in turn.answer and turn.flag and not turn.tool_calls
    assert not (line.call.is_leaving or providers.gpt.requests)
    assert await replies(line, "Okay, bye") == [f"{Phrases.crisis_reminder} {Phrases.goodbye}"]


async def test_the_help_line_can_be_replaced(call):
    line = await call("phrases: {crisis: Please call Samaritans on 116 123.}")
    assert await replies(line, "I want to end my life") == ["Please call Samaritans on 116 123."]


async def test_hardship_gets_sympathy_once_before_the_answer(call):
    first, second = await replies(await call(), *["I lost my job. What is the late fee?"] * 2)
    assert first.startswith(Phrases.hardship) and "4%" in first and Phrases.hardship not in second


@pytest.mark.parametrize(
    "story",
    [
        "I got laid off and the savings are gone and I'm terrified",
        "I've been in hospital for months and I'm broke",
    ],
)
async def test_a_story_of_hardship_with_no_question_gets_the_help_that_the_documents_have(call, story):
    [reply] = await replies(await call(), story)
    assert reply.startswith(Phrases.hardship) and "800-555-0118" in reply


@pytest.mark.parametrize("hosted", [(), ("OPENAI",)])
async def test_pins_of_the_playbook_and_the_desk_are_said_word_for_word(call, models, monkeypatch, hosted):
    pin = Pin("1", ("Is there parking?",), "Yes, 40 spaces: free.")
    # The desk keeps setting its pins from the database.
    monkeypatch.setattr(Desk, "pins", property(lambda _: Pins((pin,)), lambda *_: None), raising=False)
    models.triage.pins.model(None)
    line = await call("answers: [{questions: Do you have a mobile app, say: Not yet.}]", *hosted)
    for words, say in (("Have you got an app for my phone?", "Not yet."), ("Do you have parking?", pin.say)):
        turn = await line.type(words)
        assert (turn.status, turn.answer, turn.generations) == ("scripted", say, ())
    assert (await line.type("Is there an application fee?")).status != "scripted"


async def test_a_doubtful_pin_is_offered_when_the_documents_have_nothing(call, models, monkeypatch):
    monkeypatch.setattr(pinned, "SURE", math.inf)
    models.triage.pins.model(None)
    line = await call('answers: [{questions: "Do you have wifi?", say: Ask at the desk.}]')
    offer, answer = await replies(line, "Is there a wifi network?", "Yes")
    assert offer.endswith("Did you mean: Do you have wifi?") and answer == "Ask at the desk."


async def test_a_disclosure_is_added_once_a_call_and_only_on_its_topic(call):
    asked = (
        "What is the late fee?",
        "What's the rate on a jumbo loan?",
        "Say that again",
        "And the FHA rate?",
    )
    for _ in range(2):
        said = await replies(await call(DISCLOSING), *asked)
        assert [each.count(DISCLOSURE) for each in said] == [0, 1, 0, 0] and said[1].endswith(DISCLOSURE)
