"""Interruption, faults and a long call, on simulated providers with the `published` delays.

python -m benchmarks.calls interruption|faults|long [--data FOLDER] [--seed N]
"""

import argparse
import asyncio
import copy
import json
import socket
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.latency.calls import Timed, call_product
from benchmarks.latency.draws import collection, draw_turns
from benchmarks.stage import Simulated, indexed, percentiles
from tests.fakes.caller import Caller
from tests.fakes.clips import Clip
from tests.fakes.profiles import PUBLISHED
from tests.fakes.server import Providers
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

Bench = Callable[[Callable[..., Settings], list[str], int], dict[str, Any]]
FAULTS = {
    "gpt": [401, 404, 429, 500, "hang", "cut", "stall", "malformed", "endless"],
    "ink": ["refuse", "hang", "stall", "drop"],
    "sonic": ["refuse", "error", "hang", "drop", "hang_during", "drop_during"],
}


def megabytes() -> float:
    return psutil.Process().memory_info().rss / 2**20


def interruption(settings: Callable[..., Settings], questions: list[str], seed: int) -> dict[str, Any]:
    """From the caller's first sample to the last sound of the answer that they hear."""
    clips = draw_turns(questions, 21, seed)
    providers = Simulated(replace(PUBLISHED, seed=seed), clips)

    async def interrupt(runtime: Runtime) -> list[float]:
        call, delays = Call(runtime, on_event=lambda _: None), []
        async with Caller(patient=True) as caller:
            await call.start(audio_in=caller.microphone, audio_out=caller.ear, greet=False)
            for clip in clips:
                started = await caller.say(clip.pcm) - clip.seconds
                if caller.last_sound and caller.last_sound > started:
                    delays.append(caller.last_sound - started)
                caller.listen_afresh()
                await caller.sound.wait()
                await asyncio.sleep(1)
            await call.aclose()
        return delays

    with Runtime.open(settings(providers.urls[""])) as runtime:
        delays = asyncio.run(interrupt(runtime))
    providers.finish()
    return percentiles(delays) | {"max_ms": round(1000 * max(delays)), "interruptions": len(delays)}


def faults(settings: Callable[..., Settings], questions: list[str], seed: int) -> dict[str, Any]:
    """For each fault, the same three questions on new calls: reply time and longest gap, at their worst.

    Each provider's faults run beside the others'. A reply of a few words ends before it can be cut.
    """
    clips, results = draw_turns(questions, 3, seed), {}

    def measure(name: str, runtime: Runtime) -> None:
        timed = []
        for clip in clips:
            runtime.forget()
            timed += asyncio.run(_first_seconds(runtime, clip))
        results[name] = {
            "reply_ms": round(1000 * max(t.seconds for t in timed)),
            "gap_ms": round(1000 * max((gap for t in timed for gap in t.gaps), default=0)),
            "traced": sum(bool(t.turn and t.turn.faults) for t in timed),
            "status": sorted({t.turn.status for t in timed if t.turn}),
        }

    def strike(shared: Runtime, part: str) -> None:
        with Providers(replace(PUBLISHED, seed=seed, second_search_rate=0)) as providers:
            providers.ink.learn(*clips)
            runtime = copy.copy(shared)
            runtime.settings = settings(providers.url)
            for kind in FAULTS[part]:
                getattr(providers, part).fault = kind
                measure(f"{part} {kind}", runtime)

    with socket.create_server(("127.0.0.1", 0)) as deaf, Providers(PUBLISHED) as healthy:
        hung = settings().model_copy(update={"qdrant_url": f"http://127.0.0.1:{deaf.getsockname()[1]}"})
        # Opened without a model, it would load no check, and so never ask GPT.
        with (
            Runtime.open(settings(healthy.url)) as shared,
            Runtime.open(hung) as cut_off,
            ThreadPoolExecutor() as lanes,
        ):
            outage = lanes.submit(measure, "qdrant hang", cut_off)
            list(lanes.map(partial(strike, shared), FAULTS))
            outage.result()
    if unmet := [name for name, figures in results.items() if not figures["traced"]]:
        sys.exit(f"No turn met these faults, so their times would mislead: {unmet}")
    return dict(sorted(results.items()))


async def _first_seconds(runtime: Runtime, clip: Clip) -> list[Timed]:
    return await call_product(runtime, [clip], patient=True, listens_for=3.5)


def long(settings: Callable[..., Settings], questions: list[str], seed: int) -> dict[str, Any]:
    """One call of 30 minutes, by thirds. Each third asks the same questions, so they differ only in age."""
    clips = draw_turns(questions, 32, seed)
    providers, memory = Simulated(replace(PUBLISHED, seed=seed), clips), []

    async def talk(runtime: Runtime) -> list[Timed]:
        async def watch() -> None:
            while True:
                memory.append(megabytes())
                await asyncio.sleep(5)

        watcher = asyncio.create_task(watch())
        timed = await call_product(runtime, clips * 3, patient=True, turn_every=30 * 60 / len(clips) / 3)
        watcher.cancel()
        return timed

    with Runtime.open(settings(providers.urls[""])) as runtime:
        timed = asyncio.run(talk(runtime))
    providers.finish()
    return {
        f"third_{third + 1}": percentiles([t.seconds for t in timed[third * len(clips) :][: len(clips)]])
        | {"mb": round(statistics.median(memory[third * len(memory) // 3 :][: len(memory) // 3]))}
        for third in range(3)
    } | {"minutes": round(len(memory) / 12)}


def main() -> None:
    benches: dict[str, Bench] = {bench.__name__: bench for bench in (interruption, faults, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", choices=benches)
    parser.add_argument(
        "--data", type=Path, help="a folder with docs/ and questions.jsonl (default: the sample)"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    documents, questions = collection(options.data)
    with indexed(documents) as settings:
        print(json.dumps(benches[options.bench](settings, questions, options.seed), indent=1))


if __name__ == "__main__":
    main()
