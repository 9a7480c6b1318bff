"""What every store must find, decline and quote."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from retrieval.library import Library
from retrieval.quoting import AS_AN_EXAMPLE
from retrieval.settings import RetrievalSettings
from tests.retrieval.documents import call, index

DOWN_PAYMENT = call(
    "What is the minimum down payment on a conventional loan?",
    "The minimum down payment on a conventional loan is 5%.",
)


async def answer(library, question, history=()):
    quote = await library.quote(question, await library.search(question, history), history)
    return quote and quote.text


async def test_a_passage_keeps_its_source_page_heading_and_tags(library):
    evidence = await library.search("Do I need flood insurance?")
    best = evidence.passages[0]
    assert (evidence.status, evidence.generation) == ("found", library.generation)
    assert (best.source, best.page, best.heading) == ("acme/property.md", 3, "Property > Flood insurance")
    assert best.tags == {"tenant": "acme"}
    assert [each.score for each in evidence.passages] == sorted(each.score for each in evidence.passages)[
        ::-1
    ]


@pytest.mark.parametrize(
    ("question", "heard"),
    [
        ("what is two twenty three F", "223(f)"),
        ("what is 223F", "223(f)"),
        ("what is section two twenty one d", "221(d)"),
        ("tell me about two oh three K", "203(k)"),
        ("what's the down payment for F H A", "3.5%"),
        ("what is the down payment on a v a loan", "no down payment"),
        ("When can I cancel private mortgage insurance?", "80%"),
    ],
)
async def test_spoken_codes_and_names_match_written_ones(library, question, heard):
    assert heard in await answer(library, question)


@pytest.mark.parametrize(("question", "heard"), [("and for a condo?", "10%"), ("What about FHA?", "3.5%")])
async def test_a_follow_up_takes_the_rest_from_the_call(library, question, heard):
    assert heard in await answer(library, question, DOWN_PAYMENT)
    assert (await library.search(question, DOWN_PAYMENT)).used_history


@pytest.mark.parametrize("question", ["Do I need flood insurance?", "What about flood insurance?"])
async def test_a_change_of_subject_leaves_the_call_behind(library, question):
    assert "flood zone" in await answer(library, question, DOWN_PAYMENT)


@pytest.mark.parametrize("history", [(), DOWN_PAYMENT])
@pytest.mark.parametrize(
    "question", ["How do I roast a chicken?", "What about the weather?", "Is it going to rain?"]
)
async def test_an_unrelated_question_is_declined_with_the_nearest_passages(library, question, history):
    evidence = await library.search(question, history)
    assert evidence.status == "no_match"
    assert evidence.passages
    assert await library.quote(question, evidence, history) is None


@pytest.mark.parametrize("question", ["", " ?! ", "\ud800 x", "zebra " * 50_000], ids=range(4))
async def test_nonsense_matches_nothing(library, question):
    assert (await library.search(question)).status == "no_match"


async def test_the_newer_version_answers_unless_the_older_is_named(library):
    assert "45 days" in await answer(library, "How long does a rate lock last?")
    assert "30 days" in await answer(library, "How long did a rate lock last in twenty twenty five?")


async def test_a_comparison_gets_both_sides(library):
    evidence = await library.search("Compare the rate lock in 2025 and 2026")
    assert {each.source for each in evidence.passages[:2]} == {"acme/locks-2025.md", "acme/locks-2026.md"}
    said = await answer(library, "What's the difference between FHA and VA down payments?")
    assert "3.5%" in said
    assert "no down payment" in said


async def test_one_table_row_is_quoted_with_its_column_names(library):
    view = library.scoped({"tenant": "acme"})
    assert await answer(view, "How much is the appraisal fee?") == "For fee Appraisal, the amount is $575."


@pytest.mark.parametrize(
    "filters", [{"tenant": "zenith"}, {"source": "zenith/"}, {"source": "zenith", "tenant": "zenith"}]
)
async def test_filters_choose_sources(library, filters):
    evidence = await library.search("How much is the appraisal fee?", DOWN_PAYMENT, filters)
    assert {each.source for each in evidence.passages} == {"zenith/fees.md"}


@pytest.mark.parametrize("boundary", [{"tenant": "zenith"}, {"source": "zenith/"}])
@pytest.mark.parametrize("wider", [{"tenant": "acme"}, {"source": "acme/"}, {"source": ""}, {}])
async def test_a_boundary_cannot_be_widened(library, boundary, wider):
    question = "How much is the appraisal fee?"
    await library.search(question, filters=wider)
    view = library.scoped(boundary)
    for evidence in (await view.search(question, filters=wider), await view.scoped(wider).search(question)):
        assert {each.source for each in evidence.passages} <= {"zenith/fees.md"}


def test_a_boundary_hides_other_vocabulary_tags_and_suggestions(library):
    view = library.scoped({"tenant": "zenith"})
    assert (library.vocabulary(), library.tags()) == (["Acme", "Zenith"], {"tenant": ["acme", "zenith"]})
    assert (view.vocabulary(), view.tags(), view.suggestions()) == (
        ["Zenith"],
        {"tenant": ["zenith"]},
        ["Who is Zenith?"],
    )
    assert view.description.endswith("1 document, 1 passage")
    assert library.scoped({"tenant": "nobody"}).is_empty


async def test_the_same_words_are_not_searched_twice(library):
    first, again = (
        await library.search("May condos limit pets?"),
        await library.search("Okay. May condos  limit pets?"),
    )
    assert again.passages == first.passages
    assert (list(first.timings_ms), list(again.timings_ms)) == (["retrieve", "rerank", "total"], ["total"])


@pytest.mark.parametrize(
    ("first", "second"),
    [("fha or va down payment", "FHA or VA down payment?"), ("$5", "5%"), ("Is it -5?", "Is it 5?")],
)
async def test_words_that_search_differently_are_each_searched(library, first, second):
    await library.search(first)
    assert "retrieve" in (await library.search(second)).timings_ms


def test_threads_with_their_own_loops_share_a_library(library):
    questions = [f"Caller {n} asks: do I need flood insurance?" for n in range(12)]
    with ThreadPoolExecutor(12) as calls:
        answers = list(calls.map(lambda question: asyncio.run(answer(library, question)), questions))
    assert all("flood zone" in each for each in answers)


CLINICS = {
    "clinics.md": (
        {},
        {
            "Clinics > Denver": "The clinic in Denver opens at 8 a.m. Parking costs $4 an hour.",
            "Clinics > Austin": "The clinic in Austin opens at 9 a.m. Parking costs $2 an hour.",
        },
    ),
    "bill.pdf": ({}, {"Example only > Your bill": "The missed appointment charge is $85."}),
}


@pytest.fixture(scope="module")
def clinics(tmp_path_factory):
    settings = RetrievalSettings(home=tmp_path_factory.mktemp("clinics"))
    index(settings, CLINICS)
    with closing(Library.open(settings)) as library:
        yield library


async def test_places_are_learnt_from_the_documents_and_carried_through_a_call(clinics):
    unnamed = await clinics.search("How much does parking cost?")
    assert {topic.name for topic in unnamed.topics} == {"Denver", "Austin"}
    assert "$2" in await answer(clinics, "How much does parking cost in Austin?")
    denver = call("When does the Denver clinic open?", "At 8 a.m.")
    assert "9 a.m." in await answer(clinics, "And Austin?", denver)
    assert "$4" in await answer(clinics, "How much does parking cost?", denver)


async def test_a_specimen_answers_only_when_asked_for_and_is_called_an_example(clinics):
    assert not (await clinics.search("What is the missed appointment charge?")).answerable
    said = await answer(clinics, "What is the missed appointment charge on the sample bill?")
    assert said == f"{AS_AN_EXAMPLE} The missed appointment charge is $85."
