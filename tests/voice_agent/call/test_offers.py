"""An unsure search asks, and the caller's reply settles it."""

from dataclasses import replace

import pytest

from retrieval.library import Library
from retrieval.types import Message, Topic
from tests.voice_agent.call.line import POINTS
from voice_agent.api import ask
from voice_agent.english.phrases import Phrases

VAGUE = "What's that fee I keep hearing about?"
OFFER = "Is that about the late fee, or the appraisal fee?"


@pytest.fixture(autouse=True)
async def unsure(models, monkeypatch):
    """The search is unsure of one question, whatever its weights. `topics` may be cut to one."""
    search = Library.search
    late, appraisal = [
        await models.library.search(f"How much is the {fee} fee?") for fee in ("late", "appraisal")
    ]
    topics = [Topic("the late fee", late.passages[0]), Topic("the appraisal fee", appraisal.passages[0])]

    async def hesitant(self, question, *rest, **named):
        if question != VAGUE:
            return await search(self, question, *rest, **named)
        passages = (*late.passages[1:3], *(topic.passage for topic in topics))
        return replace(late, passages=passages, topics=tuple(topics), confidence=0.4)

    monkeypatch.setattr(Library, "search", hesitant)
    return topics


@pytest.mark.parametrize(
    ("reply", "place"), [("The first one.", 0), ("the second one", 1), ("the appraisal fee", 1)]
)
async def test_the_chosen_topic_is_answered_from_its_passage(dial, runtime_for, unsure, reply, place):
    line = await dial(runtime_for(), typed=True)
    offer = await line.type(VAGUE)
    assert (offer.status, offer.answer, offer.topics) == ("offered", OFFER, tuple(t.name for t in unsure))
    assert [document.id for document in offer.documents[:2]] == [topic.passage.id for topic in unsure]
    turn = await line.type(reply)
    assert (turn.status, turn.took_offer, turn.documents[0].id) == (
        "answered",
        True,
        unsure[place].passage.id,
    )


async def test_yes_takes_one_topic_but_must_choose_between_two(dial, runtime_for, unsure):
    line = await dial(runtime_for(), typed=True)
    await line.type(VAGUE)
    assert (await line.type("Yes.")).answer.startswith("Which one")
    assert (await line.type("The second.")).documents[0].id == unsure.pop().passage.id
    assert (await line.type(VAGUE)).answer == "Is that about the late fee?"
    assert (await line.type("Yes.")).documents[0].id == unsure[0].passage.id


async def test_no_never_gets_the_same_offer_again(dial, runtime_for):
    line = await dial(runtime_for(), typed=True)
    await line.type(VAGUE)
    refused = await line.type("No.")
    assert refused.answer.startswith(Phrases.offer_refused) and refused.took_offer is False
    assert (await line.type(VAGUE)).status == "declined"


async def test_an_offer_outlasts_a_request_to_repeat_it_but_not_a_new_question(dial, runtime_for):
    line = await dial(runtime_for(), typed=True)
    await line.type(VAGUE)
    assert (await line.type("Say that again, please.")).answer == OFFER
    moved_on = await line.type(POINTS)
    assert (moved_on.status, moved_on.took_offer) == ("answered", False) and "1%" in moved_on.answer


async def test_an_offer_in_a_given_history_can_be_taken(runtime_for, unsure):
    history = [Message("user", VAGUE), Message("assistant", OFFER)]
    turn = (await ask(runtime_for(), "The second one.", history=history)).turn
    assert turn.documents[0].id == unsure[1].passage.id


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is 3.5% down on 300 thousand?", "3.5% of 300,000 is 10,500."),
        ("How much is 6.25 percent of $1,250?", "6.25% of $1,250 is $78.13."),
    ],
)
async def test_a_percentage_is_worked_out_and_not_offered(runtime_for, question, answer):
    turn = (await ask(runtime_for(), question)).turn
    assert (turn.answer, turn.status) == (answer, "small_talk")


async def test_a_sum_with_more_to_it_is_not_taken_for_a_percentage(runtime_for):
    turn = (await ask(runtime_for(), "What is 6% interest on $300,000 over 30 years?")).turn
    assert turn.status in ("offered", "declined")


@pytest.mark.parametrize("question", ["What's my balance?", "Am I approved?", "Is my rate locked?"])
async def test_a_question_about_the_callers_own_record_is_told_that_it_is_out_of_sight(runtime_for, question):
    assert (await ask(runtime_for(), question)).turn.answer.startswith(Phrases.cannot_see_account)
