"""Interruptions, pauses, noise and silence."""

import asyncio
import json

import numpy as np
from livekit.agents import function_tool

from tests.fakes.openai import Call
from tests.voice_agent.call.line import ESCROW, POINTS
from voice_agent.call import events
from voice_agent.english.phrases import Phrases
from voice_agent.extensions import Extensions
from voice_agent.listening import listener

LONG = (
    "An escrow account holds part of each monthly payment. It pays your property taxes when they are due. "
    * 2
)


async def test_an_interruption_ends_the_answer_and_history_holds_what_was_heard(dial, runtime_for, providers):
    providers.gpt.script = [f"{LONG}That is the very end."]
    line = await dial(runtime_for("OPENAI", "CARTESIA"), patient=True)
    line.call.type(ESCROW)
    await line.says("holds part")
    await line.say(POINTS)
    cut = await line.turn()
    assert cut.interrupted and "holds part" in cut.answer and "very end" not in cut.answer
    answering = await line.until(lambda e: isinstance(e, events.Answering) and e.turn.number == 2)
    assert answering.turn.question == POINTS
    assert providers.gpt.requests[-1]["messages"][2] == {"role": "assistant", "content": line.history[1][1]}
    assert line.history[1][1].strip() == cut.answer


async def test_yeah_does_not_end_an_answer(dial, runtime_for, providers):
    providers.gpt.script = ["An escrow account holds part of each monthly payment."]
    line = await dial(runtime_for("OPENAI", "CARTESIA"), patient=True)
    line.call.type(ESCROW)
    await line.says("An")
    await line.say("Yeah, okay.")
    turn = await line.turn()
    assert not turn.interrupted and turn.answer.endswith("monthly payment.")
    assert [role for role, _ in line.history] == ["user", "assistant"]


async def test_an_interruption_during_a_tool_call_leaves_the_next_turn_working(dial, runtime_for, providers):
    started, release = asyncio.Event(), asyncio.Event()

    @function_tool
    async def look_up(reference: str) -> str:
        """Look up an application."""
        started.set()
        await release.wait()
        return "approved"

    providers.gpt.script = [Call("look_up", json.dumps({"reference": "A1"}))]
    line = await dial(runtime_for("OPENAI", "CARTESIA", extensions=Extensions(tools=[look_up])))
    line.call.type("Where is my application?")
    await started.wait()
    await line.say(ESCROW)
    release.set()
    assert (await line.turn()).interrupted
    turn = await line.turn()
    assert (turn.question, turn.status, turn.faults) == (ESCROW, "answered", ())


async def test_a_pause_in_mid_question_does_not_end_the_turn(dial, runtime_for):
    line = await dial(runtime_for())
    turn = await line.ask("How much does the first payment cost?", pause_after=4)
    assert turn.number == 1 and "how much" in turn.question.lower() and "cost" in turn.question


async def test_speech_beyond_the_plans_limit_falls_to_piper(dial, runtime_for, providers):
    providers.sonic.most_contexts = 0
    turn = await (await dial(runtime_for("CARTESIA"))).type(ESCROW)
    assert turn.speech and [(f.stage, f.cause) for f in turn.faults] == [("tts", "rate limited (HTTP 429)")]


async def test_noise_gives_no_question_and_silence_one_prompt_then_goodbye(dial, runtime_for):
    line = await dial(runtime_for(silence_seconds=1, greeting="Welcome."), greet=True)
    await line.caller.say(np.random.default_rng(0).normal(0, 3000, 12_000).astype(np.int16).tobytes())
    assert (await line.until(lambda event: isinstance(event, events.Ended))).reason == "silence"
    lines = [event.text for event in line.events if isinstance(event, events.Line) and event.final]
    assert lines == ["Welcome.", Phrases.still_there, Phrases.silent_goodbye]


async def test_a_call_ends_with_a_goodbye_at_its_limit(dial, runtime_for):
    line = await dial(runtime_for("CARTESIA", max_call_minutes=0.001))
    assert (await line.until(lambda event: isinstance(event, events.Ended))).reason == "time_limit"
    assert await line.says(Phrases.time_is_up)


async def test_an_endless_utterance_is_refused(dial, runtime_for, monkeypatch):
    monkeypatch.setattr(listener, "LONGEST_UTTERANCE", 0)
    line = await dial(runtime_for())
    await line.say("I would like to tell you the whole long story of my house.")
    assert await line.says(Phrases.too_long)


async def test_a_flood_of_typed_lines_ends_the_call(dial, runtime_for):
    line = await dial(runtime_for("OPENAI"), typed=True)
    for _ in range(200):
        line.call.type(ESCROW)
    assert await line.says(Phrases.too_fast)


async def test_hanging_up_in_mid_answer_still_records_the_turn(dial, runtime_for):
    line = await dial(runtime_for("OPENAI", "CARTESIA"), patient=True)
    line.call.type(ESCROW)
    await line.until(lambda event: isinstance(event, events.Answering))
    await line.call.aclose()
    assert (await line.turn()).interrupted
