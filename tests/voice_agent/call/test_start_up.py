"""A wrong key or model is named before any call, and an outage is not mistaken for one."""

import datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from voice_agent.api import ask

SOON = str(datetime.date.today() + datetime.timedelta(days=12))


async def findings(runtime):
    return {
        finding.part: (finding.verdict, finding.detail)
        for finding in await runtime.check_providers(speech=True)
    }


async def test_good_keys_and_models_pass(runtime_for):
    found = await findings(runtime_for("OPENAI", "CARTESIA"))
    assert [verdict for verdict, _ in found.values()] == ["ok"] * 3


@pytest.mark.parametrize(
    ("setting", "part", "named"),
    [
        ({"OPENAI_API_KEY": "sk-wrong"}, "Answer", "OPENAI_API_KEY"),
        ({"llm_model": "gpt-4o-mini"}, "Answer", "VOICE_RAG_LLM_MODEL to one of gpt-5.6-luna"),
        ({"CARTESIA_API_KEY": "wrong"}, "Speech to text", "CARTESIA_API_KEY"),
        ({"CARTESIA_API_KEY": "wrong"}, "Text to speech", "CARTESIA_API_KEY"),
        ({"stt_model": "ink-3"}, "Speech to text", "VOICE_RAG_STT_MODEL"),
        ({"tts_model": "sonic-2"}, "Text to speech", "VOICE_RAG_TTS_MODEL"),
    ],
)
async def test_a_wrong_setting_fails_by_name(runtime_for, setting, part, named):
    verdict, detail = (await findings(runtime_for("OPENAI", "CARTESIA", **setting)))[part]
    assert verdict == "failed" and named in detail


@pytest.mark.parametrize(
    ("day", "verdict"), [(SOON, "warning"), ("2020-01-01", "failed"), ("2999-01-01", "ok")]
)
async def test_a_shutdown_date_is_reported(runtime_for, providers, day, verdict):
    providers.gpt.models["gpt-5.6-luna"] = day
    found = (await findings(runtime_for("OPENAI")))["Answer"]
    assert found[0] == verdict and day in found[1]


async def test_an_outage_is_only_a_warning(runtime_for, unused_tcp_port):
    down = f"http://127.0.0.1:{unused_tcp_port}"
    found = await findings(runtime_for("OPENAI", "CARTESIA", OPENAI_BASE_URL=down, CARTESIA_BASE_URL=down))
    assert [verdict for verdict, _ in found.values()] == ["warning"] * 3


@pytest.mark.parametrize(
    ("fault", "model", "words"),
    [("no_credit", "gpt-5.6-luna", "credit_balance_exhausted"), (None, "gemma2", "does not support tools")],
)
async def test_a_listed_model_that_cannot_answer_fails_in_the_providers_own_words(
    runtime_for, providers, fault, model, words
):
    providers.gpt.fault, providers.gpt.models[model] = fault, None
    verdict, detail = (await findings(runtime_for("OPENAI", llm_model=model)))["Answer"]
    assert verdict == "failed" and words in detail


@pytest.mark.parametrize(
    ("model", "effort"),
    [
        ("house-model", None),
        ("gpt-6.1-sol", None),
        ("gpt-5.6-luna", "low"),
        ("mistral-small", None),
        ("gemini-3-flash", None),
    ],
)
async def test_each_model_is_asked_in_a_way_that_it_accepts(runtime_for, providers, model, effort):
    gpt, app = providers.gpt, web.Application()
    gpt.models[model], gpt.aliases["house-model"] = None, "gpt-5.6-luna"
    app.add_routes([web.post("/chat/completions", gpt.complete), web.post("/responses", gpt.respond)])
    async with Server(app) as gateway:
        url = str(gateway.make_url("/"))
        runtime = runtime_for("OPENAI", OPENAI_BASE_URL=url, llm_model=model, reasoning_effort=effort)
        assert (await findings(runtime))["Answer"][0] == "ok"
        gpt.script = ["The escrow waiver fee is $300."]
        turn = (await ask(runtime, "How much is the escrow waiver fee?")).turn
    assert (turn.answer, turn.faults) == ("The escrow waiver fee is $300.", ())
    assert gpt.requests[-1].get("store") is not True
