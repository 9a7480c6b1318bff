"""Whole exchanges on the sample, in callers' own words: names, follow-ups, stories, offers and declines."""

from contextlib import closing

import pytest

from retrieval.confidence import chance
from retrieval.library import Library
from retrieval.settings import RetrievalSettings
from retrieval.types import Message
from voice_agent.sample import sample_settings

FHA_SCORE = "What credit score do I need for an FHA loan?"
DOWN_PAYMENT = "What is the minimum down payment?"
CONVENTIONAL = "What is the minimum down payment on a conventional loan?"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    settings = sample_settings(RetrievalSettings(home=tmp_path_factory.mktemp("home")))
    with closing(Library.open(settings)) as library:
        yield library


async def talk(library, *questions):
    """The evidence for the last question, and what is said if the search is sure."""
    history = []
    for question in questions:
        evidence = await library.search(question, history)
        said = (await library.quote(question, evidence)).text if evidence.answerable else ""
        history += [Message("user", question), Message("assistant", said or "Which one?")]
    return evidence, said


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What is the minimum down payment on a jumbo loan?", "20%", "5%"),
        ("What is the minimum down payment on a jumble loan?", "20%", "5%"),
        ("What credit score do I need for a VA loan?", "600", "580"),
        ("What credit score do I need for FirstKey?", "640", "620"),
        ("What is the interest rate on a VA loan?", "5.75%", "6.25%"),
        ("What is AR7?", "AR7", "JB30"),
        ("How much is the credit report fee?", "$45", "$575"),
    ],
)
async def test_the_thing_named_wins_over_its_siblings(sample, question, right, wrong):
    evidence, said = await talk(sample, question)
    assert right in said and wrong not in said
    assert right in evidence.passages[0].text


@pytest.mark.parametrize(
    "question",
    [
        "What is the minimum down payment on a USDA loan?",
        "What is the minimum down payment on a junior loan?",
        "What's the rate on a 20 year fixed?",
    ],
)
async def test_a_sibling_that_no_document_has_gets_no_other_ones_answer(sample, question):
    assert (await talk(sample, question))[1] == ""


async def test_a_misheard_name_is_kept_for_the_next_question(sample):
    questions = "What is the minimum down payment on a jumble loan?", "What's the minimum credit score?"
    assert "700" in (await talk(sample, *questions))[1]


@pytest.mark.parametrize("question", [DOWN_PAYMENT, "What credit score do I need?"])
async def test_an_answer_that_depends_on_the_product_asks_which(sample, question):
    evidence, said = await talk(sample, question)
    assert not said
    assert {topic.name for topic in evidence.topics} == {"the conventional loan", "the FHA loan"}
    assert [topic.passage for topic in evidence.topics] == list(evidence.passages[:2])


@pytest.mark.parametrize(
    ("questions", "heard"),
    [
        ((CONVENTIONAL, "And for a condo?"), "10%"),
        ((CONVENTIONAL, "And for a condo?", "What about FHA?"), "3.5%"),
        ((CONVENTIONAL, "And for a condo?", "What about FHA?", "And jumbo?"), "20%"),
        (("What is a jumbo loan?", "What is the interest rate?"), "6.625%"),
        (("What is a VA loan?", "What's the APR?"), "6.04%"),
        (("How much is the appraisal fee?", "And the origination fee?", "When do I pay it?"), "at closing"),
        ((DOWN_PAYMENT, "No, I meant FHA"), "3.5%"),
        ((DOWN_PAYMENT, "Jumbo"), "20%"),
        ((DOWN_PAYMENT, "No, I meant FHA", "And what credit score?"), "580"),
        ((FHA_SCORE, "Sorry, I meant VA"), "600"),
        ((FHA_SCORE, "How about conventional?"), "620"),
        (("What is PMI?", "Can I cancel that?"), "80%"),
        (("What is a recast?", "Is there a fee for that?"), "$200"),
        (("What is a rate lock?", "How long does it last?"), "45 days"),
    ],
)
async def test_a_follow_up_carries_the_right_part_of_the_call(sample, questions, heard):
    evidence, said = await talk(sample, *questions)
    assert heard in said
    assert evidence.used_history


@pytest.mark.parametrize(
    ("before", "question", "heard"),
    [
        ("What is the late fee?", "What about PMI?", "private mortgage insurance"),
        ("What is the late fee?", "What about flood insurance?", "Flood Hazard"),
        (FHA_SCORE, "What is the interest rate on a jumbo loan?", "6.625%"),
        (FHA_SCORE, "What is earnest money?", "deposit"),
    ],
)
async def test_a_new_subject_is_answered_as_on_a_new_call(sample, before, question, heard):
    _, said = await talk(sample, before, question)
    assert heard in said
    assert said == (await talk(sample, question))[1]


@pytest.mark.parametrize("before", [(), (FHA_SCORE,), ("What is the late fee?",)])
@pytest.mark.parametrize(
    "question", ["Do you like football?", "What time is it?", "Who won the election?", "Is it raining there?"]
)
async def test_an_unrelated_question_is_declined_not_offered(sample, before, question):
    evidence, _ = await talk(sample, *before, question)
    assert (evidence.status, evidence.topics) == ("no_match", ())


async def test_a_sum_is_not_answered_with_a_passage_that_has_the_same_figure(sample):
    evidence, said = await talk(sample, "What is 3.5% of 200,000?")
    assert not said and "needs_arithmetic" in evidence.reasons


@pytest.mark.parametrize("thing", ["reverse mortgages", "car loans"])
async def test_a_phrase_that_one_passage_alone_has_counts_for_it(sample, thing):
    evidence, _ = await talk(sample, f"Do you do {thing}?")
    assert evidence.reasons["has_the_phrase"] > 0 and thing in evidence.passages[0].text
    assert evidence.status == "found"


async def test_an_acronym_finds_the_words_that_it_stands_for(sample):
    evidence, _ = await talk(sample, "Do you offer HELOC loans?")
    assert evidence.status == "found" and "home equity lines of credit" in evidence.passages[0].text


async def test_the_sentence_that_answers_comes_first(sample):
    _, said = await talk(sample, "What is a jumbo loan?", "And the credit score?")
    assert said.startswith("The minimum credit score for a jumbo loan is 700")


async def test_the_question_is_found_in_a_story(sample):
    story = (
        "So my brother came over at the weekend, and we got talking about his kids and his new boat, "
        "and then I couldn't sleep. Anyway, how much is the appraisal fee?"
    )
    assert "$575" in (await talk(sample, story))[1]


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("What does escrow mean, and can I waive it?", "holds part", "waive escrow"),
        ("What is the late fee, and when is my payment due?", "4%", "first day"),
    ],
)
async def test_both_halves_of_a_double_question_are_answered(sample, question, first, second):
    evidence, said = await talk(sample, question)
    assert said.index(first) < said.index(second)
    assert not evidence.is_partial


async def test_half_an_answer_is_marked_as_such(sample):
    evidence, said = await talk(sample, "What is the late fee, and do you sell concert tickets?")
    assert "4%" in said and evidence.is_partial


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("FHA", "the FHA loan"),
        ("the conventional one please", "the conventional loan"),
        ("Not conventional, the FHA", "the FHA loan"),
        ("What is the late fee?", None),
        ("jumbo", None),
    ],
)
async def test_a_rewording_picks_a_topic_and_anything_else_does_not(sample, words, topic):
    evidence, _ = await talk(sample, DOWN_PAYMENT)
    picked = await sample.pick_topic(words, evidence.topics)
    assert (picked and picked.name) == topic


async def test_a_topic_that_is_taken_answers_the_question_that_led_to_it(sample):
    evidence, _ = await talk(sample, DOWN_PAYMENT)
    quotes = {each.name: (await sample.quote_topic(DOWN_PAYMENT, each)).text for each in evidence.topics}
    assert "3.5%" in quotes["the FHA loan"] and " 5%" in quotes["the conventional loan"]


async def test_the_reasons_add_up_to_the_confidence(sample):
    evidence, _ = await talk(sample, "Can I take a break from paying?")
    assert chance(sum(evidence.reasons.values())) == pytest.approx(evidence.confidence, abs=0.02)


async def test_the_preview_is_sure_of_a_plain_question_and_not_of_an_unrelated_one(sample):
    guesses = []

    async def preview(guess):
        guesses.append(guess.confidence)

    for question in ("How do I make a complaint?", "How do I roast a duck?"):
        await sample.search(question, preview=preview)
    assert guesses[0] > 0.7 > 0.3 > guesses[1]
