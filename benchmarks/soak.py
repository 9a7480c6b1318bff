"""Many short calls on loopback with seeded faults and interruptions. Exits 1 if anything was lost or leaked.

python -m benchmarks.soak [--calls N] [--seed N]
"""

import argparse
import asyncio
import gc
import json
import random
import sys
import threading
import time
from dataclasses import replace
from functools import partial

import psutil

from benchmarks.calls import FAULTS, megabytes
from benchmarks.latency.draws import collection, draw_turns
from benchmarks.stage import indexed, on_threads
from telemetry.server import MlflowServer
from tests.fakes.caller import Caller
from tests.fakes.clips import Clip
from tests.fakes.profiles import PUBLISHED
from tests.fakes.server import Providers
from tests.mlflow_server import RealMlflow
from voice_agent.call.events import Answered, Answering, Event
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime

AT_ONCE, ROUNDS, TURNS = 8, 5, 2
SILENT = 10
"""Seconds without a new answer after which a turn counts as silent. Several faults can strike one turn."""
FLAT_MEMORY = 1.15


class Soak:
    def __init__(self, runtime: Runtime, providers: Providers, clips: list[Clip], seed: int) -> None:
        self.runtime, self.providers, self.clips, self.seed = runtime, providers, clips, seed
        self.traces: list[str] = []
        self.counts = dict.fromkeys(
            ["questions", "silent_turns", "interrupted", "with_faults", "leaked_tasks"], 0
        )

    async def call(self, number: int) -> None:
        draw, before = random.Random(f"{self.seed} {number}"), asyncio.all_tasks()
        self.providers.mend()
        if draw.random() < 0.6:
            part = draw.choice(list(FAULTS))
            getattr(self.providers, part).fault = draw.choice(FAULTS[part])
        answering = asyncio.Event()
        call = Call(self.runtime, on_event=partial(self._on_event, answering))
        async with Caller(patient=True) as caller:
            await call.start(audio_in=caller.microphone, audio_out=caller.ear)
            await asyncio.sleep(draw.uniform(0.2, 1))
            for clip in draw.sample(self.clips, TURNS):
                await caller.say(clip.pcm)
                caller.listen_afresh()
                answering.clear()
                self.counts["questions"] += 1
                try:
                    async with asyncio.timeout(SILENT):
                        await answering.wait()
                        await caller.sound.wait()
                except TimeoutError:
                    self.counts["silent_turns"] += 1
                    print(f"Call {number} was silent after {clip.text!r}", file=sys.stderr)
                await asyncio.sleep(draw.uniform(0, 2.5))
            await call.aclose()
        if left := asyncio.all_tasks() - before:
            self.counts["leaked_tasks"] += len((await asyncio.wait(left, timeout=1))[1])

    def _on_event(self, answering: asyncio.Event, event: Event) -> None:
        if isinstance(event, Answering):
            answering.set()
        elif isinstance(event, Answered):
            self.traces.append(event.turn.trace_id)
            self.counts["interrupted"] += event.turn.interrupted
            self.counts["with_faults"] += bool(event.turn.faults)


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
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    documents, questions = collection(None)
    clips, rounds = draw_turns(questions, 30, options.seed), []
    with indexed(documents) as defaults, Providers(replace(PUBLISHED, seed=options.seed)) as providers:
        providers.ink.learn(*clips)
        settings = defaults(providers.url)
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
    print(
        json.dumps(soak.counts | {"turns": len(soak.traces), "lost_traces": lost, "after_each_fifth": rounds})
    )
    settled, last = {kind: max(rounds[0][kind], rounds[1][kind]) for kind in rounds[0]}, rounds[-1]
    leaked = (
        any(last[kind] > settled[kind] + 1 for kind in ("threads", "sockets")) or soak.counts["leaked_tasks"]
    )
    sys.exit(bool(soak.counts["silent_turns"] or lost or leaked or last["mb"] > FLAT_MEMORY * settled["mb"]))


if __name__ == "__main__":
    main()
