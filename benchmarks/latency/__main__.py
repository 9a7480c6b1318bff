"""python -m benchmarks.latency [--data FOLDER] [--turns N] [--seed N] [--profile NAME] [--mix] [--json]"""

import argparse
import asyncio
import json
import statistics
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.latency.baselines import DESIGNS, Baselines
from benchmarks.latency.calls import Timed, call_baseline, call_product
from benchmarks.latency.draws import collection, draw_turns, floor
from benchmarks.latency.figures import Figures, figures_of
from benchmarks.latency.mix import days_calls
from benchmarks.latency.stopwatch import timing
from benchmarks.stage import Simulated, indexed, on_account, on_threads, percentiles
from tests.fakes.clips import Clip
from tests.fakes.profiles import DISTANT, PUBLISHED, Profile
from voice_agent.call.ask import ask
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

TURNS_A_CALL = 10
PROFILES = {"published": PUBLISHED, "distant": DISTANT, "local": None}


def main() -> None:
    options = _options()
    documents, questions = collection(options.data)
    with indexed(documents) as settings:
        baselines = Baselines(documents, settings().embedding_model)
        if options.mix:
            day = days_calls(
                options.data,
                replace(PUBLISHED, seed=options.seed),
                baselines,
                settings,
                earlier=options.earlier,
                turns=options.turns or 100,
                lines=options.lines,
                go=options.wait_for,
            )
            _show({"a day's calls": day}, day if options.json else None)
            return
        clips, results = draw_turns(questions, options.turns or 60, options.seed), {}
        for name in options.profile or PROFILES:
            timer = timing(name, options.wait_for)
            if profile := PROFILES[name]:
                results[name] = hosted(replace(profile, seed=options.seed), clips, baselines, settings, timer)
            else:
                results[name] = local(clips, baselines, settings(), timer)
    _show(results, results if options.json else None)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Reply time beside the textbook design. Hosted providers are simulated."
    )
    parser.add_argument(
        "--data", type=Path, help="a folder with docs/ and questions.jsonl (default: the sample)"
    )
    parser.add_argument("--turns", type=int, help="timed for each contender (default: 60, or 100 with --mix)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", choices=PROFILES, action="append")
    parser.add_argument("--mix", action="store_true", help="a day's calls, on the published profile")
    parser.add_argument("--earlier", type=int, default=1000, help="with --mix: questions first asked as text")
    parser.add_argument("--lines", type=int, default=2, help="with --mix: calls at once for each contender")
    parser.add_argument("--wait-for", type=Path, metavar="FILE", help="set up, and time once FILE exists")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.mix and not options.data:
        parser.error("--mix needs --data: the sample has too few questions for a day")
    return options


def _show(tables: dict[str, dict[str, Figures]], as_json: object) -> None:
    if as_json:
        print(json.dumps(as_json))
        return
    for name, contenders in tables.items():
        print(f"\n{name}{'' if name == 'local' else ' (simulated providers)'}")
        for contender, figures in contenders.items():
            print(f"  {contender:<18}", *(f"{key}={value}" for key, value in figures.items()))


def hosted(
    profile: Profile,
    clips: list[Clip],
    baselines: Baselines,
    settings: Callable[..., Settings],
    timer: AbstractContextManager[None],
) -> dict[str, Figures]:
    """The contenders' calls run side by side, so each feels the same machine."""
    names = [*DESIGNS, "voice_rag", "voice_rag_repeat"]
    providers = Simulated(profile, clips, names)
    with (
        Runtime.open(settings(providers.urls["voice_rag"])) as runtime,
        Runtime.open(settings(providers.urls["voice_rag_repeat"])) as other,
    ):
        other.forget()  # The two share a home, but must not share answers.

        async def first_callers() -> None:
            for batch in _calls(clips):
                await asyncio.gather(*(ask(other, clip.text, aloud=True) for clip in batch))

        async def place(name: str, batch: Sequence[Clip]) -> list[Timed]:
            if name == "voice_rag":
                return await _unheard(runtime, batch)
            if name == "voice_rag_repeat":
                return [timed for clip in batch for timed in await call_product(other, [clip])]
            theirs = on_account(runtime, settings(providers.urls[name]))
            return await call_baseline(baselines, theirs, batch, design=name)

        async def contend(name: str) -> list[Timed]:
            await asyncio.sleep(names.index(name))
            return [timed for batch in _calls(clips) for timed in await place(name, batch)]

        asyncio.run(first_callers())
        providers.restart(profile, clips)
        with timer:
            timed = on_threads([partial(contend, name) for name in names], len(names))
    requests = providers.finish()
    floors, needed = zip(*(floor(clip, profile) for clip in clips), strict=True)
    ideal = {
        "llm_requests_per_turn": round(statistics.mean(needed), 2),
        "prompt_tokens_per_turn": 0,
        "cut_in_rate": 0.0,
    }
    return {
        name: figures_of(turns, [tokens for _, tokens in requests[name]])
        for name, turns in zip(names, timed, strict=True)
    } | {"floor": percentiles(floors) | ideal}


def local(
    clips: list[Clip], baselines: Baselines, settings: Settings, timer: AbstractContextManager[None]
) -> dict[str, Figures]:
    """The calls take turns, because each needs the cores. Neither may find the other's searches cached."""
    timed: dict[str, list[Timed]] = {"textbook": [], "voice_rag": []}
    with Runtime.open(settings) as stock, Runtime.open(settings) as runtime, timer:
        for batch in _calls(clips):
            timed["textbook"] += asyncio.run(call_baseline(baselines, stock, batch, design="textbook"))
            timed["voice_rag"] += asyncio.run(_unheard(runtime, batch))
    return {name: figures_of(turns) for name, turns in timed.items()}


async def _unheard(runtime: Runtime, clips: Sequence[Clip]) -> list[Timed]:
    """No stored answer outlives its call, and one reused within the call is counted apart."""
    paces = runtime.model_health, runtime.interim_lag
    runtime.forget()
    runtime.model_health, runtime.interim_lag = paces
    timed = await call_product(runtime, clips)
    return [replace(t, kind="reused") if t.turn and t.turn.reused else t for t in timed]


def _calls(clips: list[Clip]) -> list[list[Clip]]:
    return [clips[at : at + TURNS_A_CALL] for at in range(0, len(clips), TURNS_A_CALL)]


if __name__ == "__main__":
    main()
