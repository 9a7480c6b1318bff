"""The fault matrix: the caller is answered, the trace says why, and the primary comes back."""

import asyncio
from dataclasses import replace

import pytest

from retrieval.library import Library
from tests.fakes.profiles import PROMPT
from tests.voice_agent.call.line import ESCROW, POINTS
from voice_agent.audio.frames import SPEECH_RATE
from voice_agent.english.phrases import Phrases
from voice_agent.providers.pace import Pace

TWO_SENTENCES = "An escrow account holds part of each monthly payment. It pays your property taxes when due."


async def until_healthy(turn_of, tries=40):
    for _ in range(tries):
        if not (turn := await turn_of()).faults:
            return turn
        await asyncio.sleep(0.1)
    pytest.fail("the primary was never used again")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (401, "key was refused"),
        (404, "retired"),
        (429, "rate limited"),
        ("no_credit", "out of credit"),
        (500, "HTTP 500"),
        ("hang", "no reply in time"),
        ("stall", "cut short"),
        ("cut", "cut short"),
        ("cut_cleanly", "cut short"),
        ("endless", "endless tool calls"),
    ],
)
async def test_when_gpt_fails_the_passage_is_quoted(dial, runtime_for, providers, fault, cause):
    runtime = runtime_for("OPENAI", llm_patience=0.8)
    runtime.model_health.first_token = Pace(0.1)
    line = await dial(runtime, typed=True)
    providers.gpt.fault = fault
    turn = await line.type(ESCROW)
    assert turn.status == "answered" and "homeowners insurance when they are due." in turn.answer
    assert [(f.stage, f.fallback) for f in turn.faults] == [("llm", "quoting answerer")]
    assert cause in turn.faults[0].cause
    providers.mend()
    turn = await until_healthy(lambda: line.type(POINTS))
    assert [g.model for g in turn.generations if not g.discarded] == ["gpt-5.6-luna"]


async def test_retry_after_is_waited_out_by_every_call(dial, runtime_for, providers):
    runtime = runtime_for("OPENAI")
    first, second = await dial(runtime, typed=True), await dial(runtime, typed=True)
    providers.gpt.fault = 429
    await first.type(ESCROW)
    assert (await second.type(ESCROW)).status == "answered"
    assert len(providers.gpt.requests) == 1


async def test_malformed_arguments_leave_gpt_the_passages_already_found(dial, runtime_for, providers):
    providers.gpt.fault = "malformed"
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(ESCROW)
    assert turn.status == "answered" and "escrow" in turn.answer
    assert [fault.cause for fault in turn.faults] == ["malformed tool arguments"]


async def test_a_reply_that_runs_on_is_ended(dial, runtime_for, providers):
    providers.gpt.script = ["It is an account. " * 2000]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(ESCROW)
    assert len(turn.answer) < 2000 and Phrases.reading_instead in turn.answer
    assert [fault.cause for fault in turn.faults] == ["the reply ran on"]


async def test_a_late_request_is_doubled_and_gpt_still_answers(dial, runtime_for, providers):
    providers.gpt.fault = "hang_once"
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(ESCROW)
    assert not turn.faults and [g.discarded for g in turn.generations] == [True, False]


async def test_a_slow_but_healthy_model_earns_a_longer_wait(dial, runtime_for, providers):
    providers.gpt.profile = replace(PROMPT, first_token=0.6, first_token_p95=0.61)
    runtime = runtime_for("OPENAI", llm_patience=0.3)
    runtime.model_health.first_token = Pace(0.1)
    line = await dial(runtime, typed=True)
    assert (await line.type(ESCROW)).faults
    assert (await until_healthy(lambda: line.type(POINTS))).status == "answered"


@pytest.mark.parametrize("fault", ["refuse", "hang", "stall", "drop"])
async def test_when_the_recogniser_fails_whisper_hears_the_whole_question(
    dial, runtime_for, providers, fault
):
    providers.ink.fault = fault
    line = await dial(runtime_for("OPENAI", "CARTESIA"))
    turn = await line.ask(POINTS)
    assert turn.number == 1 and "how much" in turn.question.lower() and "cost" in turn.question
    assert turn.status == "answered" and [(f.stage, f.fallback) for f in turn.faults] == [
        ("stt", "openai/whisper-base")
    ]
    providers.mend()
    assert (await until_healthy(lambda: line.ask(ESCROW), tries=5)).listening.model == "ink-2"


@pytest.mark.parametrize(
    "fault", ["refuse", "error", "hang", "drop", "hang_during", "drop_during", "error_during"]
)
async def test_when_the_voice_fails_piper_says_the_whole_answer(dial, runtime_for, providers, fault):
    providers.sonic.fault, providers.gpt.script = fault, [TWO_SENTENCES]
    runtime = runtime_for("OPENAI", "CARTESIA")
    line = await dial(runtime)
    turn = await line.type(ESCROW)
    assert turn.answer == TWO_SENTENCES and [f.stage for f in turn.faults] == ["tts"]
    assert len(line.caller.heard) > 4 * 2 * SPEECH_RATE
    providers.mend()
    assert (await until_healthy(lambda: line.type("Thanks."))).speech.model == "sonic-3.6"


@pytest.mark.parametrize("hosted", [(), ("OPENAI",)])
async def test_an_outage_of_the_index_never_sounds_like_a_gap_in_the_documents(
    dial, runtime_for, unused_tcp_port, hosted
):
    runtime = runtime_for(*hosted, qdrant_url=f"http://127.0.0.1:{unused_tcp_port}")
    healthy, runtime.library = runtime.library, Library.open(runtime.settings)
    line = await dial(runtime, typed=True)
    turn = await line.type(ESCROW)
    assert (turn.status, turn.answer) == ("unavailable", Phrases.cannot_reach_documents)
    assert [fault.stage for fault in turn.faults] == ["retrieval"]
    runtime.library.close()
    runtime.library = healthy
    assert (await line.type(ESCROW)).status == "answered"


async def test_a_bug_in_a_turn_gets_an_apology_and_the_call_goes_on(dial, runtime_for, monkeypatch):
    line = await dial(runtime_for(), typed=True)
    with monkeypatch.context() as patch:
        patch.setattr(Library, "search", None)
        assert (await line.type(ESCROW)).answer == Phrases.went_wrong
    assert (await line.type(ESCROW)).status == "answered"
