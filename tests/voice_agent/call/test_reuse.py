"""One caller's answer goes to another only when that is safe."""

import asyncio

import pytest

from ingest.sync import sync
from retrieval.types import Message
from tests.voice_agent.call.line import ESCROW, POINTS
from voice_agent.api import Runtime, Settings, ask

FHA = "What is the minimum down payment for an FHA loan?"


async def test_the_same_question_is_answered_from_the_store_with_its_audio(dial, runtime_for, providers):
    runtime = runtime_for("OPENAI", "CARTESIA")
    first, second = await dial(runtime), await dial(runtime)
    written = await first.type(ESCROW)
    spoken = len(providers.sonic.spoken)
    reused = await second.type("um, what is the escrow account")
    assert (written.reused, reused.reused, reused.answer) == (False, True, written.answer)
    assert second.caller.heard == first.caller.heard and reused.documents
    assert (len(providers.gpt.requests), len(providers.sonic.spoken)) == (1, spoken)


DETAILS = ("My score is 640.", "My name is Jane Doe.", "I owe $4,200.", "I am a nurse.", "I lost my card.")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FHA, FHA.replace("an FHA", "a VA")),
        (FHA, FHA.replace("minimum", "maximum")),
        ("When can I waive escrow?", "When cannot I waive escrow?"),
        *((f"{detail} {FHA}",) * 2 for detail in DETAILS),
    ],
)
async def test_other_words_or_a_callers_details_get_a_new_answer(dial, runtime_for, first, second):
    runtime = runtime_for("OPENAI")
    assert (await (await dial(runtime, typed=True)).type(first)).status == "answered"
    assert not (await (await dial(runtime, typed=True)).type(second)).reused


@pytest.mark.parametrize(
    ("reply", "is_reused"),
    [
        ("The minimum down payment for an FHA loan is 3.5%.", True),
        ("The minimum credit score for an FHA loan is 580.", False),
    ],
)
async def test_a_rewording_gets_only_an_answer_from_its_best_passage(
    dial, runtime_for, providers, reply, is_reused
):
    runtime, providers.gpt.script = runtime_for("OPENAI"), [reply]
    assert (await (await dial(runtime, typed=True)).type(FHA)).answer == reply
    turn = await (await dial(runtime, typed=True)).type("What's the lowest down payment on FHA loans?")
    assert turn.reused is is_reused


async def test_an_answer_written_with_history_is_not_kept(dial, runtime_for):
    runtime = runtime_for("OPENAI")
    history = [Message("user", POINTS), Message("assistant", "One percent.")]
    await (await dial(runtime, typed=True, history=history)).type(ESCROW)
    assert not (await (await dial(runtime, typed=True)).type(ESCROW)).reused
    assert (await (await dial(runtime, typed=True)).type(ESCROW)).reused


async def test_another_filter_or_persona_gets_a_new_answer(dial, runtime_for):
    runtime, pirate = runtime_for("OPENAI"), runtime_for("OPENAI", persona="a pirate")
    pirate.answers = runtime.answers
    source = (await (await dial(runtime, typed=True)).type(ESCROW)).documents[0].source
    assert not (await (await dial(runtime, typed=True, filters={"source": source})).type(ESCROW)).reused
    assert not (await (await dial(pirate, typed=True)).type(ESCROW)).reused


async def test_a_fallbacks_answer_is_not_kept(dial, runtime_for, providers):
    runtime = runtime_for("OPENAI")
    providers.gpt.fault = 500
    await (await dial(runtime, typed=True)).type(ESCROW)
    providers.mend()
    assert not (await (await dial(runtime, typed=True)).type(ESCROW)).reused


async def test_new_documents_replace_the_sample_and_a_change_ends_reuse(tmp_path):
    settings, rules = Settings(), tmp_path / "rules.md"

    async def answer_once_indexed(runtime, fee):
        rules.write_text(f"# Escrow\n\nThe escrow waiver fee is {fee}.\n")
        before = runtime.library.generation
        await asyncio.to_thread(sync, settings, [str(rules)])
        while runtime.library.generation == before:
            await asyncio.sleep(0.05)
        return [(await ask(runtime, "How much is the escrow waiver fee?")).turn for _ in range(2)]

    with Runtime.open(settings, speech=False) as runtime:
        assert runtime.using_sample
        for fee in ("$125", "$175"):
            first, second = await answer_once_indexed(runtime, fee)
            assert (first.reused, second.reused) == (False, True) and fee in second.answer
            assert {document.source for document in first.documents} == {str(rules)}


async def test_a_rewording_skips_the_model_and_typed_answers_are_recorded_ahead(dial, runtime_for, providers):
    runtime = runtime_for("OPENAI", "CARTESIA")
    providers.gpt.script = ["The minimum down payment on an FHA loan is 3.5%."]
    written = (await ask(runtime, FHA)).turn
    assert (await ask(runtime, "What's the lowest down payment on FHA loans?")).turn.reused
    await asyncio.to_thread(runtime.ahead.wait)
    line = await dial(runtime)
    aloud = await line.type(FHA)
    assert (aloud.answer, aloud.speech.characters, len(providers.gpt.requests)) == (written.answer, 0, 1)
    assert line.caller.heard


def test_an_answer_survives_a_restart_until_a_thumbs_down(providers, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, providers.environment[name])
    question = "How much is the escrow waiver fee nowadays?"
    with Runtime.open(Settings(), speech=False) as runtime:
        providers.gpt.script = ["The escrow waiver fee is $300."]
        first = asyncio.run(ask(runtime, question)).turn
    with Runtime.open(Settings(), speech=False) as runtime:
        second = asyncio.run(ask(runtime, question)).turn
        assert (second.reused, second.answer) == (True, first.answer)
        assert b"nowadays" not in runtime.desk.answers.get(second.answer_id)[0]
        assert not asyncio.run(ask(runtime, question, origin="desk")).turn.reused
        runtime.desk.rate(second.trace_id, False)
        runtime.desk.flush()
        assert not asyncio.run(ask(runtime, question)).turn.reused
