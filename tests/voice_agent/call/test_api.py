"""The documented Python API."""

import json
import subprocess
import sys

import pytest
from livekit.agents import Agent, AgentSession, RunContext, function_tool
from livekit.agents.voice.transcription._speaking_rate import SpeakingRateStream
from livekit.plugins import openai
from opentelemetry import trace

from tests.fakes.openai import KEY, Call
from tests.reference import ROOT
from tests.voice_agent.call.line import ESCROW
from voice_agent.api import Extensions, UsageError, ask
from voice_agent.extensions import load_extensions
from voice_agent.providers.piper import PiperTTS
from voice_agent.providers.whisper import WhisperSTT
from voice_agent.sample import HANDBOOK


@pytest.mark.parametrize(("amount", "spoken"), [("$312,500", True), ("$321,500", False)])
async def test_figures_from_the_example_tool_count_as_evidence(runtime_for, providers, amount, spoken):
    extensions = load_extensions(ROOT / "examples" / "application_status.py")
    providers.gpt.script = [
        Call("look_up_application", json.dumps({"reference": "4417"})),
        f"You are approved for {amount}.",
    ]
    reply = await ask(runtime_for("OPENAI", extensions=extensions), "Look up my application, 4417.")
    assert (amount in reply.turn.answer) == spoken
    assert reply.turn.tool_calls[-1].arguments == {"reference": "4417"}


async def test_any_livekit_plugin_can_take_a_stage(dial, runtime_for, providers, models):
    extensions = Extensions(
        stt=lambda: WhisperSTT(models.speech.whisper),
        llm=lambda: openai.LLM(model="gpt-5.6-luna", api_key=KEY, base_url=f"{providers.url}/v1"),
        tts=lambda: PiperTTS(models.speech.piper),
    )
    line = await dial(runtime_for(extensions=extensions))
    turn = await line.ask(ESCROW)
    assert turn.status == "answered" and providers.gpt.requests and line.caller.heard


async def test_query_info_serves_an_agent_of_your_own(models, providers):
    query_info = models.query_info()
    model = openai.LLM(model="gpt-5.6-luna", api_key=KEY, base_url=f"{providers.url}/v1")
    async with AgentSession(llm=model, vad=None, turn_handling={"turn_detection": "manual"}) as session:
        await session.start(Agent(instructions="", tools=[query_info.tool]))
        result = await session.run(user_input=ESCROW)
    result.expect.next_event().is_function_call(name="query_info")
    assert "property taxes" in result.events[1].item.output


async def test_a_typed_question_can_be_asked_through_speech(runtime_for):
    reply = await ask(runtime_for(), "How much is the appraisal fee?", spoken=True)
    assert "appraisal" in reply.turn.question and reply.turn.listening and reply.audio


def test_a_file_without_extensions_is_named(tmp_path):
    (tmp_path / "mine.py").write_text("tools = []")
    with pytest.raises(UsageError, match=r"mine\.py defines no `extensions`"):
        load_extensions(tmp_path / "mine.py")


def test_livekit_still_paces_transcripts_through_the_method_that_we_replace():
    assert "_spectral_flux" in SpeakingRateStream._compute_speaking_rate.__code__.co_names


async def test_the_runtimes_retriever_keeps_to_its_filters(models):
    (best, *_) = await models.retriever().aretrieve(ESCROW)
    assert "property taxes" in best.text
    elsewhere = str(HANDBOOK / "rates-and-fees.md")
    found = await models.retriever({"source": elsewhere}).aretrieve("How much is the appraisal fee?")
    assert {node.metadata["source"] for node in found} == {elsewhere}


async def test_a_span_that_a_tool_opens_belongs_to_its_turn(runtime_for, providers):
    opened = []

    @function_tool
    async def look_up(context: RunContext, reference: str) -> str:
        """Look up an application."""
        await context.wait_for_playout()
        with trace.get_tracer("operator").start_as_current_span("database") as span:
            opened.append(f"{span.get_span_context().trace_id:032x}")
        return f"Application {reference} is under review."

    providers.gpt.script = [Call("look_up", '{"reference": "4417"}'), "Application 4417 is under review."]
    turn = (await ask(runtime_for("OPENAI", extensions=Extensions(tools=[look_up])), "Look up 4417.")).turn
    assert opened == [turn.trace_id] and turn.answer == "Application 4417 is under review."


@pytest.mark.parametrize("name", ["evaluation", "ingest"])
def test_a_script_that_hides_one_of_our_packages_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").touch()
    (tmp_path / "mine.py").write_text("import voice_agent.api")
    failed = subprocess.run([sys.executable, "mine.py"], capture_output=True, text=True, check=False)
    assert f"{tmp_path / name}.py hides" in failed.stderr.splitlines()[-1]
