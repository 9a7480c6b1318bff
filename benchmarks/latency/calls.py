"""Places a call to one contender and times its replies at the caller's end."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

import aiohttp
from livekit.agents import AgentSession

from benchmarks.latency.baselines import Baselines
from telemetry.turn import Turn
from tests.fakes.caller import Caller
from tests.fakes.clips import Clip
from voice_agent.call.events import Answered, Event
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime

_NO_REPLY = 15.0
_BETWEEN_TURNS = 0.5
_FULL_WAIT = 2.4
"""The framework holds a turn this long only when its detector judges the speech unfinished."""


@dataclass
class Timed:
    clip: Clip
    seconds: float = _NO_REPLY
    cut_in: bool = False
    judged_unfinished: bool = False
    turn: Turn | None = None
    gaps: list[float] = field(default_factory=list)


async def call_product(
    runtime: Runtime,
    clips: Sequence[Clip],
    *,
    patient: bool = False,
    listens_for: float = inf,
    turn_every: float = 0,
) -> list[Timed]:
    """A patient caller hears answers in real time, for `listens_for` seconds at most."""
    turns: list[Turn] = []

    def on_event(event: Event) -> None:
        if isinstance(event, Answered):
            turns.append(event.turn)

    call = Call(runtime, on_event=on_event)
    async with Caller(patient=patient) as caller:
        await call.start(audio_in=caller.microphone, audio_out=caller.ear, greet=False)
        timed = await _converse(
            call.session, caller, clips, lambda: turns[-1] if turns else None, listens_for, turn_every
        )
        await call.aclose()
    return timed


async def call_baseline(
    baselines: Baselines, runtime: Runtime, clips: Sequence[Clip], *, recipe: bool
) -> list[Timed]:
    async with aiohttp.ClientSession() as http, Caller() as caller:
        session, agent = (
            baselines.hosted(runtime, http, recipe=recipe) if runtime.has_model else baselines.local(runtime)
        )
        session.input.audio, session.output.audio = caller.microphone, caller.ear
        await session.start(agent, record=False)
        timed = await _converse(session, caller, clips, lambda: None)
        await session.aclose()
        for part in (session.stt, session.llm, session.tts):
            assert part
            await part.aclose()
    return timed


async def _converse(
    session: AgentSession[None],
    caller: Caller,
    clips: Sequence[Clip],
    last_turn: Callable[[], Turn | None],
    listens_for: float = inf,
    turn_every: float = 0,
) -> list[Timed]:
    committed: list[float] = []
    session.on(
        "conversation_item_added",
        lambda e: committed.append(time.monotonic()) if e.item.role == "user" else None,
    )
    results, start = [], time.monotonic()
    for number, clip in enumerate(clips):
        await asyncio.sleep(max(_BETWEEN_TURNS, start + number * turn_every - time.monotonic()))
        caller.listen_afresh()
        ended = await caller.say(clip.pcm)
        timed = Timed(clip, cut_in=caller.first_sound is not None)
        caller.listen_afresh()
        with suppress(TimeoutError):
            await asyncio.wait_for(caller.sound.wait(), _NO_REPLY)
            timed.seconds = caller.first_sound - ended
            timed.judged_unfinished = committed[-1] - ended > _FULL_WAIT
        while session.current_speech:
            if time.monotonic() > ended + timed.seconds + listens_for:
                await session.interrupt()
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.05)
        timed.turn, timed.gaps, caller.gaps = last_turn(), caller.gaps, []
        results.append(timed)
    return results
