"""Places a call to one contender and times its replies at the caller's end."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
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
from voice_agent.english.phrases import Phrases
from voice_agent.listening.activity import CallerActivity
from voice_agent.runtime import Runtime

_NO_REPLY, _STUCK = 15.0, 40.0
_BETWEEN_TURNS = 0.5
_DECLINES = ("The documents don't say", Phrases().not_found)
_FULL_WAIT = 2.4
"""The framework holds a turn this long only when its detector judges the speech unfinished."""


@dataclass
class Timed:
    clip: Clip
    seconds: float = _NO_REPLY
    cut_in: bool = False
    kind: str = "no_reply"
    """`answer`, or why the turn is counted apart, such as `declined`, `offered` or `fallback`."""
    waited_for_more: bool = False
    text: str = ""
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
        async with _unless_stuck(call.session, "hanging up"):
            await call.aclose()
    for reply in timed:
        if reply.turn and reply.kind == "answer":
            status = "answer" if reply.turn.status == "answered" else reply.turn.status
            reply.kind = "fallback" if reply.turn.faults else status
    return timed


async def call_baseline(
    baselines: Baselines, runtime: Runtime, clips: Sequence[Clip], *, design: str
) -> list[Timed]:
    async with aiohttp.ClientSession() as http, Caller() as caller:
        session, agent = (
            baselines.hosted(runtime, http, design=design) if runtime.has_model else baselines.local(runtime)
        )
        session.input.audio, session.output.audio = caller.microphone, caller.ear
        await session.start(agent, record=False)
        timed = await _converse(session, caller, clips, lambda: None)
        async with _unless_stuck(session, "hanging up"):
            await session.aclose()
            for part in (session.stt, session.llm, session.tts):
                assert part
                await part.aclose()
    for reply in timed:
        if reply.kind == "answer" and reply.text.startswith(_DECLINES):
            reply.kind = "declined"
        elif reply.kind == "answer" and reply.waited_for_more and design != "tuned":
            reply.kind = "judged_unfinished"
    return timed


@asynccontextmanager
async def _unless_stuck(session: AgentSession[None], what: str) -> AsyncIterator[asyncio.Timeout]:
    """One call that hangs is reported, and does not cost the whole run."""
    try:
        async with asyncio.timeout(_STUCK) as patience:
            yield patience
    except TimeoutError:
        whose = "voice-rag" if isinstance(session.vad, CallerActivity) else "A baseline"
        states = f"agent {session.agent_state}, caller {session.user_state}"
        print(f"{whose} is stuck in {what}: {states}", file=sys.stderr)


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
        earlier_turn = last_turn()
        ended = await caller.say(clip.pcm)
        timed = Timed(clip, cut_in=caller.first_sound is not None)
        caller.listen_afresh()
        with suppress(TimeoutError):
            await asyncio.wait_for(caller.sound.wait(), _NO_REPLY)
            timed.seconds, timed.kind = caller.first_sound - ended, "answer"
            timed.waited_for_more = max(committed, default=ended) - ended > _FULL_WAIT
        async with _unless_stuck(session, f"the answer to {clip.text!r}") as patience:
            while session.current_speech:
                if time.monotonic() > ended + timed.seconds + listens_for:
                    await session.interrupt()
                await asyncio.sleep(0.05)
        if patience.expired():
            timed.kind = "stuck"
            session.interrupt(force=True)
        await asyncio.sleep(0.05)
        said = [message.text_content or "" for message in session.history.messages()]
        timed.text = said[-1].strip() if said else ""
        timed.turn = last_turn() if last_turn() is not earlier_turn else None
        timed.gaps, caller.gaps = caller.gaps, []
        results.append(timed)
    return results
