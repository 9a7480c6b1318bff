"""Many calls at once, through real LiveKit rooms, on simulated providers with the `published` delays.

    python -m benchmarks.load [--runs 1 12 20 12x2] [--turns N] [--data FOLDER] [--seed N]

A run is a number of callers, and after `x` a number of workers. Each worker is a real `voice-rag start`;
the callers and the providers are in this process. Every run starts from a new home and asks each question
once, so no answer is reused. The run with one caller makes the same calls as the next, one after another.
"""

import argparse
import asyncio
import json
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.latency.draws import collection, draw_turns
from benchmarks.room_callers import Heard, InkBehindOpus, RoomCaller
from benchmarks.stage import percentiles
from tests.fakes.clips import Clip
from tests.fakes.profiles import PUBLISHED
from tests.fakes.server import Providers
from tests.voice_agent.serving.browser.product import Product, eventually
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.up.livekit_server import PROGRAM, LiveKitServer
from voice_agent.serving.worker import machine
from voice_agent.serving.worker.ffi import route_sound

ARRIVAL_SECONDS = 8
"""Callers dial evenly over this long, so that all are on the line before the first has finished."""
GAP_SECONDS = 0.1
"""An answer with a silence this long in it is not whole."""


@dataclass
class Results:
    turns: list[Heard] = field(default_factory=list)
    call_seconds: list[float] = field(default_factory=list)
    refused_after: list[float] = field(default_factory=list)


@contextmanager
def workers(count: int, documents: Path, providers: Providers) -> Iterator[tuple[LiveKit, list[Product]]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = LiveKitServer(shutil.which(PROGRAM) or sys.exit(f"This needs {PROGRAM}."), folder / "log")
        server.launch()
        stack.callback(server.stop)
        with Product(folder, "ingest", documents.resolve()) as ingest:
            if ingest.process.wait():
                sys.exit(ingest.output())
        processes = 1 if count > 1 else min(2, int(machine.cores()))
        settings = providers.environment | {
            "LIVEKIT_URL": server.livekit.url,
            "LIVEKIT_API_KEY": server.livekit.key,
            "LIVEKIT_API_SECRET": server.livekit.secret,
            # Workers that share a machine take a core each. One alone has its default.
            "VOICE_RAG_PROCESSES": "1" if count > 1 else "",
        }
        started = [
            stack.enter_context(Product(folder, "start", **settings)).wait_ready() for _ in range(count)
        ]
        started[0].wait_for_mlflow()
        eventually(lambda: started[0].output().count("registered worker") >= processes, started[0].output)
        yield server.livekit, started


def cpu_seconds(products: Sequence[Product]) -> float:
    """Of every process of the workers, but not of MLflow, which a deployment runs elsewhere."""
    processes = [each for product in products for each in (product.process, *product.process.children())]
    return sum(sum(each.cpu_times()[:2]) for each in processes if "telemetry.serve" not in each.cmdline())


async def place_calls(
    livekit: LiveKit, ink: InkBehindOpus, scripts: list[list[Clip]], callers: int, in_a_row: int
) -> Results:
    results = Results()

    async def call() -> None:
        caller, began = RoomCaller(livekit, ink), time.monotonic()
        try:
            if not await caller.dial():
                return results.refused_after.append(time.monotonic() - began)
            if not scripts:
                sys.exit("There are too few questions for so many calls: use --data, or fewer --turns.")
            for clip in scripts.pop(0):
                results.turns.append(await caller.ask(clip))
            results.call_seconds.append(time.monotonic() - began)
        finally:
            await caller.hang_up()

    async def line(number: int) -> None:
        await asyncio.sleep(ARRIVAL_SECONDS * number / callers)
        for _ in range(in_a_row):
            await call()

    await asyncio.gather(*map(line, range(callers)))
    return results


def measure(
    run: str, documents: Path, scripts: list[list[Clip]], in_a_row: int, seed: int
) -> dict[str, object]:
    callers, _, count = run.partition("x")
    providers = Providers(profile := replace(PUBLISHED, seed=seed))
    providers.ink = ink = InkBehindOpus(profile)
    with providers, workers(int(count or 1), documents, providers) as (livekit, started):
        before = cpu_seconds(started)
        psutil.cpu_percent()
        results = asyncio.run(place_calls(livekit, ink, scripts.copy(), int(callers), in_a_row))
        used, machine_busy = cpu_seconds(started) - before, psutil.cpu_percent()
        turns = results.turns
        return {
            "calls_at_each_worker": [int(each.metric("voice_rag_calls_total")) for each in started],
            "refused": len(results.refused_after),
            "slowest_refusal_ms": round(1000 * max(results.refused_after, default=0)),
            "turns": len(turns),
            "whole": sum(turn.is_right and turn.longest_gap < GAP_SECONDS for turn in turns),
            "cut_in_or_silent": sum(turn.seconds is None for turn in turns),
            "with_gaps": sum(turn.longest_gap >= GAP_SECONDS for turn in turns),
            "reused": sum(turn.was_reused for turn in turns),
            "faults": int(sum(each.metric("voice_rag_faults_total") for each in started)),
            "closed_loop_errors": sum(each.output().count("Event loop is closed") for each in started),
            **percentiles([turn.seconds for turn in turns if turn.seconds]),
            "worker_cores_a_call": round(used / sum(results.call_seconds), 3),
            "machine_busy_percent": machine_busy,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", nargs="+", default=["1", "12", "20", "12x2"])
    parser.add_argument("--turns", type=int, default=3, help="in each call")
    parser.add_argument("--data", type=Path, help="a folder with docs/ and questions.jsonl")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    route_sound()  # The callers share a process, and the cores, so they should take as little as they can.
    documents, questions = collection(options.data)
    sizes = [int(run.partition("x")[0]) for run in options.runs]
    calls = min(max(sizes), len(questions) // options.turns)
    clips = draw_turns(questions, calls * options.turns, options.seed)
    scripts = [clips[number::calls] for number in range(calls)]
    for run, size in zip(options.runs, sizes, strict=True):
        in_a_row = min((other for other in sizes if other > 1), default=1) if size == 1 else 1
        print(run, json.dumps(measure(run, documents, scripts, in_a_row, options.seed)), flush=True)


if __name__ == "__main__":
    main()
