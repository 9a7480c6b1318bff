"""Many short calls on loopback, with seeded faults, interruptions, hand-overs and edits at the desk.

    python -m benchmarks.soak [--calls N] [--seed N]

Exits 1 if anything was lost or leaked.
"""

import argparse
import asyncio
import gc
import json
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import psutil
from pydantic import SecretStr

from benchmarks.calls import FAULTS, megabytes
from benchmarks.latency.draws import collection, draw_turns
from benchmarks.stage import indexed, on_threads
from telemetry.server import MlflowServer
from telemetry.turn import Turn
from tests.fakes.caller import Caller
from tests.fakes.clips import Clip
from tests.fakes.profiles import PUBLISHED
from tests.fakes.server import Providers
from tests.mlflow_server import RealMlflow
from voice_agent.call.events import Answered, Answering, Event, Line
from voice_agent.call.session import Call
from voice_agent.english.phrases import Phrases
from voice_agent.runtime import Runtime

AT_ONCE, ROUNDS, TURNS = 12, 5, 2
SILENT = 10
"""Seconds without a new answer after which a turn counts as silent. Several faults can strike one turn."""
FLAT_MEMORY = 1.15
PIN_SECONDS = 5
"""By then, a caller must hear what staff have pinned."""


@dataclass(frozen=True)
class BrowserRoom:
    name: str
    is_phone: bool = False

    async def transfer(self, to: str) -> bool:
        return False


class Soak:
    def __init__(self, runtime: Runtime, providers: Providers, clips: list[Clip], seed: int) -> None:
        self.runtime, self.providers, self.clips, self.seed = runtime, providers, clips, seed
        self.traces: list[str] = []
        self.counts: Counter[str] = Counter()

    async def call(self, number: int) -> None:
        draw, before = random.Random(f"{self.seed} {number}"), asyncio.all_tasks()
        self.providers.mend()
        if draw.random() < 0.6:
            part = draw.choice(list(FAULTS))
            getattr(self.providers, part).fault = draw.choice(FAULTS[part])
        events: asyncio.Queue[Event] = asyncio.Queue()
        story: list[str] = []
        on_event = partial(self._on_event, events, story)
        call = Call(self.runtime, on_event=on_event, room=BrowserRoom(str(number)))
        async with Caller(patient=True) as caller:
            await call.start(audio_in=caller.microphone, audio_out=caller.ear)
            await asyncio.sleep(draw.uniform(0.2, 1))
            try:
                for clip in draw.sample(self.clips, TURNS):
                    story.append(f"{await caller.say(clip.pcm):.1f} had asked: {clip.text}")
                    await self._answer_begins(caller, events)
                    await asyncio.sleep(draw.uniform(0, 2.5))
                if (errand := draw.random()) < 0.15:
                    await self._want_a_person(call, caller, events, staff_come=errand < 0.05)
                elif errand < 0.25:
                    await self._pin_and_ask(call, caller, events, number)
            except TimeoutError:
                self.counts["silent_turns"] += 1
                print(f"Call {number} went silent:", *story, sep="\n  ", file=sys.stderr)
            await call.aclose()
        if left := asyncio.all_tasks() - before:
            self.counts["leaked_tasks"] += len((await asyncio.wait(left, timeout=1))[1])

    def stored_messages(self) -> list[object]:
        return self.runtime.desk.store.inbox.listed(done=False, limit=len(self.traces))["messages"]

    async def _want_a_person(
        self, call: Call, caller: Caller, events: asyncio.Queue[Event], *, staff_come: bool
    ) -> None:
        self.counts["hand_overs"] += 1
        await asyncio.to_thread(self.runtime.desk.store.presence.report, "page", True)
        call.type("Let me speak to a person.")
        self.counts["hand_overs_astray"] += (
            await self._answer_begins(caller, events)
        ).status != "handed_over"
        if staff_come:
            await call.hand_to_staff("Staff")
            return
        await _next(events, Line, lambda line: Phrases.staff_busy in line.text, seconds=2 * SILENT)
        for words in ("Ann Lee", "303 555 0187", "A late fee."):
            call.type(words)
            await self._answer_begins(caller, events)
        call.type("Yes.")
        turn = (await _next(events, Answered, lambda event: event.turn.question == "Yes.")).turn
        self.counts["messages" if turn.answer == Phrases.message_stored else "hand_overs_astray"] += 1

    async def _pin_and_ask(
        self, call: Call, caller: Caller, events: asyncio.Queue[Event], number: int
    ) -> None:
        self.counts["desk_edits"] += 1
        pinboard, question = self.runtime.desk.store.pinboard, f"Is there parking at branch {number}?"
        pin = await asyncio.to_thread(pinboard.add, [question], "Yes, behind the building.")
        await asyncio.sleep(PIN_SECONDS)
        call.type(question)
        self.counts["pins_not_heard"] += (await self._answer_begins(caller, events)).status != "scripted"
        await asyncio.to_thread(pinboard.remove, pin)

    async def _answer_begins(self, caller: Caller, events: asyncio.Queue[Event]) -> Turn:
        self.counts["questions"] += 1
        caller.listen_afresh()
        while not events.empty():
            events.get_nowait()
        turn = (await _next(events, Answering)).turn
        await asyncio.wait_for(caller.sound.wait(), SILENT)
        return turn

    def _on_event(self, events: asyncio.Queue[Event], story: list[str], event: Event) -> None:
        events.put_nowait(event)
        told = f"{type(event).__name__} {event.turn.faults}" if hasattr(event, "turn") else event
        story.append(f"{time.monotonic():.1f} {told}")
        if isinstance(event, Answered):
            self.traces.append(event.turn.trace_id)
            self.counts["interrupted"] += event.turn.interrupted
            self.counts["with_faults"] += bool(event.turn.faults)


async def _next[T](
    events: asyncio.Queue[Event], kind: type[T], holds: Callable[[T], bool] = bool, seconds: float = SILENT
) -> T:
    async with asyncio.timeout(seconds):
        while True:
            if isinstance(event := await events.get(), kind) and holds(event):
                return event


def resources() -> dict[str, int]:
    """Pools of threads grow to their bound and stay; what counts is any other thread."""
    time.sleep(1)
    gc.collect()
    own = [
        thread
        for thread in threading.enumerate()
        if not thread.name.startswith(("retrieval", "whisper", "piper"))
    ]
    return {
        "mb": round(megabytes()),
        "threads": len(own),
        "sockets": len(psutil.Process().net_connections("all")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    documents, questions = collection(None)
    clips, rounds = draw_turns(questions, 30, options.seed), []
    with indexed(documents) as defaults, Providers(replace(PUBLISHED, seed=options.seed)) as providers:
        providers.ink.learn(*clips)
        desk = {"desk_key": SecretStr("a desk that staff read"), "staff_wait_seconds": 2}
        settings = defaults(providers.url).model_copy(update=desk)
        with MlflowServer.start(settings, settings.home) as server, Runtime.open(settings) as runtime:
            server.wait_ready()
            soak = Soak(runtime, providers, clips, options.seed)
            for first in range(ROUNDS):
                on_threads([partial(soak.call, n) for n in range(first, options.calls, ROUNDS)], AT_ONCE)
                rounds.append(resources())
            runtime.tracing.flush()
            mlflow = RealMlflow(settings.home, server.url)
            lost = sum(
                (mlflow.info(trace) or {}).get("state") not in ("OK", "ERROR") for trace in soak.traces
            )
            soak.counts["lost_traces"] = lost
            soak.counts["lost_messages"] = soak.counts["messages"] - len(soak.stored_messages())
    print(json.dumps({**soak.counts, "turns": len(soak.traces), "after_each_fifth": rounds}))
    settled, last = {kind: max(rounds[0][kind], rounds[1][kind]) for kind in rounds[0]}, rounds[-1]
    leaked = (
        any(last[kind] > settled[kind] + 1 for kind in ("threads", "sockets")) or soak.counts["leaked_tasks"]
    )
    failures = ("silent_turns", "lost_traces", "lost_messages", "pins_not_heard", "hand_overs_astray")
    sys.exit(bool(any(map(soak.counts.get, failures)) or leaked or last["mb"] > FLAT_MEMORY * settled["mb"]))


if __name__ == "__main__":
    main()
