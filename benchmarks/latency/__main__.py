"""python -m benchmarks.latency [--data FOLDER] [--turns N] [--seed N] [--profile NAME] [--json]"""

import argparse
import asyncio
import copy
import json
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.latency.baselines import Baselines
from benchmarks.latency.calls import Timed, call_baseline, call_product
from benchmarks.latency.draws import collection, draw_turns, floor
from benchmarks.stage import Simulated, indexed, on_threads, percentiles
from tests.fakes.clips import Clip
from tests.fakes.profiles import DISTANT, PUBLISHED, Profile
from voice_agent.call.ask import ask
from voice_agent.english.utterance import same_words
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.speaking.recordings import Recordings
from voice_agent.turn.reuse import AnswerStore

TURNS_A_CALL = 10
PROFILES = {"published": PUBLISHED, "distant": DISTANT, "local": None}
Figures = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Reply time beside the textbook design. Hosted providers are simulated."
    )
    parser.add_argument(
        "--data", type=Path, help="a folder with docs/ and questions.jsonl (default: the sample)"
    )
    parser.add_argument("--turns", type=int, default=60, help="for each contender")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--profile", choices=PROFILES, action="append")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    documents, questions = collection(options.data)
    clips = draw_turns(questions, options.turns, options.seed)
    results = {}
    with indexed(documents) as settings:
        baselines = Baselines(documents, settings().embedding_model)
        for name in options.profile or PROFILES:
            print(f"Measuring {name}", file=sys.stderr)
            if profile := PROFILES[name]:
                results[name] = hosted(replace(profile, seed=options.seed), clips, baselines, settings)
            else:
                results[name] = local(clips, baselines, settings())
    if options.json:
        print(json.dumps(results))
        return
    for name, contenders in results.items():
        print(f"\n{name}{'' if name == 'local' else ' (simulated providers)'}")
        for contender, figures in contenders.items():
            print(f"  {contender:<18}", *(f"{key}={value}" for key, value in figures.items()))


def hosted(
    profile: Profile, clips: list[Clip], baselines: Baselines, settings: Callable[..., Settings]
) -> dict[str, Figures]:
    """The four contenders' calls run side by side, so each feels the same machine."""
    names = ["textbook", "recipe", "voice_rag", "voice_rag_repeat"]
    providers = Simulated(profile, clips, [*names, "first_caller"])
    with (
        Runtime.open(settings(providers.urls["voice_rag"])) as runtime,
        Runtime.open(settings(providers.urls["first_caller"])) as other,
    ):

        async def first_callers() -> None:
            for batch in _calls(clips):
                await asyncio.gather(*(ask(other, clip.text, aloud=True) for clip in batch))

        def account(shared: Runtime, name: str) -> Runtime:
            view = copy.copy(shared)
            view.settings = settings(providers.urls[name])
            return view

        async def repeat(batch: Sequence[Clip]) -> list[Timed]:
            return [(await call_product(account(other, "voice_rag_repeat"), [clip]))[0] for clip in batch]

        async def contend(name: str) -> list[Timed]:
            await asyncio.sleep(names.index(name))
            place = {
                "textbook": partial(call_baseline, baselines, account(runtime, name), recipe=False),
                "recipe": partial(call_baseline, baselines, account(runtime, name), recipe=True),
                "voice_rag": partial(_unheard, runtime),
                "voice_rag_repeat": repeat,
            }[name]
            return [timed for batch in _calls(clips) for timed in await place(batch)]

        asyncio.run(first_callers())
        timed = on_threads([partial(contend, name) for name in names], len(names))
    requests = providers.finish()
    floors, needed = zip(*(floor(clip, profile) for clip in clips), strict=True)
    ideal = {
        "llm_requests_per_turn": round(statistics.mean(needed), 2),
        "prompt_tokens_per_turn": 0,
        "cut_in_rate": 0.0,
    }
    return {name: _figures(turns, requests[name]) for name, turns in zip(names, timed, strict=True)} | {
        "floor": percentiles(floors) | ideal
    }


def local(clips: list[Clip], baselines: Baselines, settings: Settings) -> dict[str, Figures]:
    """The calls take turns, because each needs the cores. Neither may find the other's searches cached."""
    timed: dict[str, list[Timed]] = {"textbook": [], "voice_rag": []}
    with Runtime.open(settings) as stock, Runtime.open(settings) as runtime:
        for batch in _calls(clips):
            timed["textbook"] += asyncio.run(call_baseline(baselines, stock, batch, recipe=False))
            timed["voice_rag"] += asyncio.run(_unheard(runtime, batch))
    return {name: _figures(turns, []) for name, turns in timed.items()}


async def _unheard(runtime: Runtime, clips: Sequence[Clip]) -> list[Timed]:
    """A small collection's questions come round again, so no stored answer outlives its call."""
    runtime.answers, runtime.recordings = AnswerStore(), Recordings()
    return await call_product(runtime, clips)


def _calls(clips: list[Clip]) -> list[list[Clip]]:
    return [clips[at : at + TURNS_A_CALL] for at in range(0, len(clips), TURNS_A_CALL)]


def _figures(timed: list[Timed], requests: list[tuple[str, int]]) -> Figures:
    turns = [t.turn for t in timed if t.turn]
    counted = [t for t in timed if turns or not t.judged_unfinished] or timed
    figures: Figures = percentiles([t.seconds for t in counted]) | {
        "llm_requests_per_turn": round(len(requests) / len(timed), 2),
        "prompt_tokens_per_turn": round(sum(tokens for _, tokens in requests) / len(timed)),
        "cut_in_rate": round(statistics.mean(t.cut_in for t in timed), 3),
        "turns": len(counted),
    }
    if tenths := [t.clip.text for t in timed[TURNS_A_CALL - 1 :: TURNS_A_CALL] if requests]:
        spent = sum(tokens for asked, tokens in requests if any(same_words(asked, text) for text in tenths))
        figures["prompt_tokens_tenth_turn"] = round(spent / len(tenths))
    if apart := [t.seconds for t in timed if t not in counted]:
        figures |= {"judged_unfinished": len(apart), "judged_unfinished_p50_ms": percentiles(apart)["p50_ms"]}
    if turns:
        stages = ("transcript", "search", "llm", "speech")
        figures["stage_p50_ms"] = {
            s: round(statistics.median(t.timings_ms.get(s, 0) for t in turns)) for s in stages
        }
        figures["declined"] = sum(turn.status != "answered" for turn in turns)
        figures["reused"] = sum(turn.reused for turn in turns)
        figures["faults"] = sum(bool(turn.faults) for turn in turns)
    return figures


if __name__ == "__main__":
    main()
