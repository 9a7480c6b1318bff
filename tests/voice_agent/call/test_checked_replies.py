"""What a model writes is checked on its way to the caller."""

import asyncio
import json

import pytest
from livekit.agents import function_tool

from tests.fakes.openai import Call
from voice_agent.api import Extensions, Runtime, Settings, ask
from voice_agent.english.phrases import Phrases

FEE = "How much is the escrow waiver fee?"


@pytest.mark.parametrize("wrong", ["$1,450", "four hundred and fifty dollars"])
async def test_an_unsupported_figure_is_replaced_by_the_passage(dial, runtime_for, providers, wrong):
    providers.gpt.script = [f"If you waive escrow, the fee is {wrong}, paid at closing."]
    turn = await (await dial(runtime_for("OPENAI", "CARTESIA"))).type(FEE)
    assert turn.answer in turn.documents[0].text and "$300" in turn.answer
    assert not any(wrong in spoken for spoken in providers.sonic.spoken)
    assert turn.checks[-1].unsupported == (wrong,)


async def test_the_callers_own_figures_may_be_repeated(dial, runtime_for, providers):
    providers.gpt.script = ["With 37% down, the fee is $300."]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(f"I am putting 37% down. {FEE}")
    assert turn.answer == "With 37% down, the fee is $300."


async def test_markdown_is_neither_spoken_nor_shown(dial, runtime_for, providers):
    providers.gpt.script = ["The fee is **$300**. You pay `taxes` yourself."]
    turn = await (await dial(runtime_for("OPENAI", "CARTESIA"))).type(FEE)
    assert turn.answer == "The fee is $300. You pay taxes yourself."
    assert " ".join(providers.sonic.spoken) == turn.answer


async def test_a_reversed_claim_is_stopped_whole_and_the_documents_follow_on(dial, runtime_for, providers):
    right, wrong = "The escrow waiver fee is $300.", "Escrow can be waived on an FHA loan."
    providers.gpt.script = [f"{right} {wrong}"]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(FEE)
    assert turn.answer.startswith(f"{right} {Phrases.reading_instead}") and wrong not in turn.answer
    stopped = turn.checks[-1]
    assert stopped.clause == wrong and stopped.objection and "FHA" in stopped.evidence


async def test_the_first_words_of_a_stopped_sentence_are_never_heard(dial, runtime_for, providers):
    providers.gpt.script = ["Well as it happens, the escrow waiver fee is $450."]
    runtime = runtime_for("OPENAI", "CARTESIA")
    stopped, quoted = await dial(runtime), await dial(runtime_for("CARTESIA"))
    assert (await stopped.type(FEE)).answer == (await quoted.type(FEE)).answer
    assert len(stopped.caller.heard) == pytest.approx(len(quoted.caller.heard), rel=0.02)


@pytest.mark.parametrize(
    ("question", "reply", "status"),
    [
        ("Something is off with my thing", "I'm sorry to hear that. What is your loan number?", "small_talk"),
        ("Do you sell pet insurance?", "I'm sorry, I don't have any information on that.", "declined"),
    ],
)
async def test_a_weak_search_does_not_silence_the_model(
    dial, runtime_for, providers, question, reply, status
):
    providers.gpt.script = [reply]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(question)
    assert turn.answer == reply and turn.status in (status, "offered")
    assert json.loads(providers.gpt.requests[0]["messages"][-1]["content"])["passages"]


async def test_an_answer_that_mentions_documents_is_no_decline(dial, runtime_for, providers):
    @function_tool
    async def policy() -> str:
        """Look up the closing policy."""
        return "Closing documents do not need to be notarized."

    providers.gpt.script = [Call("policy", "{}"), "Closing documents do not need to be notarized."]
    line = await dial(runtime_for("OPENAI", extensions=Extensions(tools=[policy])), typed=True)
    assert (await line.type("Do closing documents need a notary?")).status == "answered"


async def test_a_tool_call_that_the_model_repeats_takes_effect_once(dial, runtime_for, providers):
    sent = []

    @function_tool
    async def email(what: str) -> str:
        """Email the caller a document."""
        sent.append(what)
        return f"The {what} was emailed."

    again = [Call("email", '{"what": "statement"}'), Call("email", '{"what":"statement"}')]
    providers.gpt.script = [*again, Call("email", '{"what": "receipt"}'), "I've emailed the statement."]
    line = await dial(runtime_for("OPENAI", extensions=Extensions(tools=[email])), typed=True)
    assert (await line.type("Email me my statement and receipt.")).answer == "I've emailed the statement."
    assert sent == ["statement", "receipt"]


async def test_a_sentence_cut_off_by_the_servers_limit_is_not_spoken(dial, runtime_for, providers):
    providers.gpt.script = ["The escrow waiver fee is $300. You then pay your taxes"]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(FEE)
    assert [check.clause for check in turn.checks] == ["The escrow waiver fee is $300."]
    assert turn.answer.endswith(".")


async def test_a_bare_yes_falls_with_the_claim_after_it(dial, runtime_for, providers):
    providers.gpt.script = ["Yes. Every borrower gets a free boat at closing."]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type("Is there a gift when I close?")
    assert "Yes" not in turn.answer and "boat" not in turn.answer


async def test_gpt_can_use_the_calculator(dial, runtime_for, providers):
    providers.gpt.script = [Call("calculate", '{"expression": "3.5% * 300000"}'), "That comes to $10,500."]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(
        "What is the FHA down payment on $300,000?"
    )
    assert turn.answer == "That comes to $10,500." and turn.tool_calls[-1].name == "calculate"


async def test_the_source_is_the_passage_that_was_used(dial, runtime_for, providers):
    providers.gpt.script = ["One discount point costs 1% of the loan amount."]
    line = await dial(runtime_for("OPENAI"), typed=True)
    turn = await line.type("What is escrow, and what does a discount point cost?")
    assert "1% of the loan" in turn.documents[0].text


def test_without_its_model_the_check_says_so_and_the_agent_quotes(providers, monkeypatch, tmp_path, capsys):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, providers.environment[name])
    with Runtime.open(Settings(entailment_model=str(tmp_path)), speech=False) as runtime:
        turn = asyncio.run(ask(runtime, FEE)).turn
    assert "quoting answerer" in capsys.readouterr().err
    assert [generation.model for generation in turn.generations] == ["quoting answerer"]
