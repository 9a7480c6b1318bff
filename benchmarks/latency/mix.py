"""A day's calls: each from another caller, after earlier ones have left their answers behind."""

import asyncio
import random
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path

from benchmarks.latency.baselines import DESIGNS, Baselines
from benchmarks.latency.calls import Timed, call_baseline, call_product
from benchmarks.latency.draws import floor, spoken_turns
from benchmarks.latency.figures import Figures, figures_of, share
from benchmarks.latency.stopwatch import timing
from benchmarks.stage import Simulated, on_account, on_threads, percentiles
from evaluation.questions import Question, read_questions
from telemetry.turn import Turn
from tests.fakes.clips import Clip
from tests.fakes.profiles import INSTANT, Profile
from voice_agent.call.ask import ask
from voice_agent.providers.hedge import ModelHealth
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

CONTENDERS = (*DESIGNS, "voice_rag")
_TYPISTS = 3


def days_calls(
    data: Path,
    profile: Profile,
    baselines: Baselines,
    settings: Callable[..., Settings],
    *,
    earlier: int,
    turns: int,
    lines: int,
    go: Path | None,
) -> dict[str, Figures]:
    """Each contender takes its timed calls on `lines` lines at once, beside the other contenders."""
    rows = list(read_questions(data / "questions.jsonl"))
    random.Random(profile.seed).shuffle(rows)
    asked = rows[earlier : earlier + turns]
    if len(asked) < turns:
        sys.exit(f"{data} has {len(rows)} questions, and this run needs {earlier + turns}.")
    providers = Simulated(replace(INSTANT, seed=profile.seed), [], CONTENDERS)
    with Runtime.open(settings(providers.urls["voice_rag"])) as runtime:
        print(f"Asking {earlier} questions as text", file=sys.stderr)
        with ThreadPoolExecutor(1) as pool:
            recording = pool.submit(spoken_turns, [row.question for row in asked], profile.seed)
            asyncio.run(_type(runtime, rows[:earlier]))
            clips = recording.result()
        providers.restart(profile, clips)
        # The hedge has learned that the model answers at once.
        runtime.model_health = ModelHealth(runtime.settings.llm_patience)

        async def take(name: str, calls: Sequence[Clip]) -> list[Timed]:
            place = partial(call_product, runtime)
            if name in DESIGNS:
                theirs = on_account(runtime, settings(providers.urls[name]))
                place = partial(call_baseline, baselines, theirs, design=name)
            await asyncio.sleep(random.Random(f"{name} {calls[0].text}").uniform(0, 4))
            return [timed for clip in calls for timed in await place([clip])]

        jobs = [(name, line) for name in CONTENDERS for line in range(min(lines, turns))]
        with timing(f"{turns} calls", go):
            taken = on_threads([partial(take, name, clips[line::lines]) for name, line in jobs], len(jobs))
    requests, row_of = providers.finish(), {row.question: row for row in asked}
    results = {}
    for name in CONTENDERS:
        timed = [t for (whose, _), line in zip(jobs, taken, strict=True) if whose == name for t in line]
        results[name] = figures_of(timed, [tokens for _, tokens in requests[name]]) | _reuse(timed, row_of)
    floors = [floor(clip, profile)[0] for clip in clips]
    ideal = {"mean_ms": round(1000 * sum(floors) / turns), "skipped_model": 0.0, "wrongly_reused": 0.0}
    return results | {"floor": percentiles(floors) | ideal}


async def _type(runtime: Runtime, rows: Sequence[Question]) -> None:
    start, faults = time.process_time(), 0
    for batch in batched(rows, _TYPISTS, strict=False):
        replies = await asyncio.gather(*(ask(runtime, row.question) for row in batch))
        faults += sum(bool(reply.turn.faults) for reply in replies)
    seconds = time.process_time() - start
    print(f"Asked them in {seconds:.0f} s of processor time; {faults} met a fault", file=sys.stderr)


def _reuse(timed: Sequence[Timed], row_of: dict[str, Question]) -> Figures:
    """The share of all turns answered from the store, and how many answers came from a wrong article."""
    answers = [(t.turn, row_of[t.clip.text]) for t in timed if t.turn and t.turn.status == "answered"]
    reused = [_is_wrong(turn, row) for turn, row in answers if turn.reused]
    figures = {"skipped_model": round(len(reused) / len(timed), 3), "wrongly_reused": share(reused)}
    if answers:
        figures["wrong_when_fresh"] = share(
            [_is_wrong(turn, row) for turn, row in answers if not turn.reused]
        )
    return figures


def _is_wrong(turn: Turn, row: Question) -> bool:
    article = Path(turn.documents[0].source).name if turn.documents else None
    return not (row.should_answer and article in row.sources)
