"""Whole calls, with the real local models, in rooms that are not quiet."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from tests.fakes.acoustics import CallerInRoom, at_level, room_response, samples, to_pcm
from tests.fakes.cartesia import Ink
from tests.fakes.listening import serving
from tests.fakes.profiles import PROMPT
from tests.fakes.simulation import simulate
from tests.voice_agent.call.line import ESCROW, POINTS, Line
from voice_agent.call import events
from voice_agent.extensions import Extensions

CALLER = -20


@pytest.fixture
def voice(recorded):
    return lambda text, level=CALLER: at_level(samples(recorded(text).pcm), level)


def line_to(runtime, caller):
    line = Line(runtime, None, None, greet=True)
    line.caller = caller
    return line


def turns_of(line):
    return [event.turn for event in line.events if isinstance(event, events.Answered)]


def test_the_agent_does_not_hear_itself_on_a_speakerphone_but_hears_the_caller(runtime_for, voice):
    question, interruption = to_pcm(voice(ESCROW)), to_pcm(voice(POINTS))

    async def call():
        caller = CallerInRoom(echo=0.3 * room_response(0), echo_delay=0.7)
        async with line_to(runtime_for(), caller) as line:
            await asyncio.sleep(5)
            await caller.say(question)
            caller.listen_afresh()
            await asyncio.sleep(3)
            assert line.call.agent_has_floor and not caller.gaps
            await caller.say(interruption)
            await line.turn(), await line.turn()
            await asyncio.sleep(3)
        return turns_of(line)

    first, second = simulate(call())
    assert first.interrupted and "escrow" in first.question.lower()
    assert not second.interrupted and second.question.lower() == POINTS.lower()


def test_someone_talking_in_the_background_is_ignored(runtime_for, voice):
    talk = np.pad(voice("We should leave before the traffic gets any worse, I think.", CALLER - 15), 2000)
    question = to_pcm(voice(ESCROW))

    async def call():
        async with line_to(runtime_for(), caller := CallerInRoom()) as line:
            await asyncio.sleep(4)
            caller.background = talk
            await caller.say(question)
            caller.listen_afresh()
            await line.turn()
            await asyncio.sleep(5)
        return turns_of(line), caller.gaps

    (turn,), gaps = simulate(call())
    assert (turn.status, turn.interrupted, gaps) == ("answered", False, [])


@pytest.mark.parametrize("manner", [{"undecided": True}, {"pause_after": 3, "pause": 0.8, "wrong_end": True}])
def test_inks_late_or_wrong_end_still_gives_one_question_and_no_outage(runtime_for, recorded, manner):
    async def call():
        async with serving(ink := Ink(PROMPT)) as url:
            runtime = runtime_for("CARTESIA", CARTESIA_BASE_URL=url)
            async with Line(runtime, SimpleNamespace(ink=ink), recorded) as line:
                return await line.ask(ESCROW, **manner)

    turn = simulate(call())
    assert (turn.number, turn.question, turn.listening.model, turn.faults) == (1, ESCROW, "ink-2", ())


def test_the_operators_turn_detector_sees_the_conversation(runtime_for, voice):
    asked, question = [], to_pcm(voice(ESCROW))

    class Detector:
        async def predict_end_of_turn(self, chat_ctx, *, timeout=None):
            asked.append([message.role for message in chat_ctx.messages()])
            return 1.0

        async def unlikely_threshold(self, language):
            return None

    async def call():
        runtime = runtime_for(extensions=Extensions(turn_detector=Detector))
        async with line_to(runtime, CallerInRoom()) as line:
            await line.type(POINTS)
            await line.caller.say(question)
            await line.turn()

    simulate(call())
    assert asked[-1] == ["user", "assistant", "user"]
