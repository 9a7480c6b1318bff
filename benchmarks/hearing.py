"""Whole calls in rooms with echo, other voices and noise, on a virtual clock with the real local models.

python -m benchmarks.hearing DATA [--turns N] [--seed N] [--only SCENE] [--hosted] [--show]

DATA holds `noise/`, and `speech/` with recordings of people. The callers ask the sample's questions in
Piper's voices. Levels are in decibels against the caller's speech. With --hosted, the real plugins talk to
simulated providers, which hear with Whisper and speak with Piper after the `published` delays.
"""

import argparse
import asyncio
import random
import statistics
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.figure_check import share
from benchmarks.latency.draws import PAUSE_SECONDS, VOICES, collection, pause_places
from benchmarks.stage import indexed, on_account
from telemetry.turn import Turn
from tests.fakes import clips
from tests.fakes.acoustics import (
    CallerInRoom,
    at_level,
    by_phone,
    convolved,
    read_sound,
    room_response,
    samples,
    to_pcm,
)
from tests.fakes.listening import ListeningInk, serving
from tests.fakes.profiles import PUBLISHED
from tests.fakes.simulation import simulate
from voice_agent.audio.frames import CALLER_RATE
from voice_agent.call.ask import ask
from voice_agent.call.events import Answered, Event
from voice_agent.call.session import Call
from voice_agent.checking.checker import Checker
from voice_agent.english.pronounce import spoken
from voice_agent.providers.piper import Piper
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

WHISPER_SECONDS, PIPER_SECONDS = 0.25, 0.05
"""What each takes on two idle cores, charged to the virtual clock."""
_AGENT_LEVEL, _CALLER_LEVELS, _SOFT_CALLER = -18, (-26, -18), -38
_SILENT_WITHIN, _AUDIBLE = 0.3, 400
_BARGE_INS = ("Wait, what about a jumbo loan?", "No, I meant the late fee.", "Sorry, how long does it take?")


@dataclass(frozen=True)
class Scene:
    """`kind` is answer, pause or interruption."""

    kind: str = "answer"
    echo: float | None = None
    talker: float | None = None
    noise: float | None = None
    phone: bool = False
    level: float | None = None
    softer: float = 0
    """How much more softly the caller interrupts than they asked."""
    could_end: bool = False
    """The pause follows words that already look like a question."""


SCENES = {
    "quiet": Scene(),
    "echo": Scene(echo=-20),
    "loud echo": Scene(echo=-8),
    "second talker": Scene(talker=-15),
    "noise": Scene(noise=-10),
    "phone": Scene(phone=True),
    "pause in a phrase": Scene("pause"),
    "pause after a question": Scene("pause", could_end=True),
    "interruption": Scene("interruption"),
    "interruption over echo": Scene("interruption", echo=-20),
    "interruption by a soft speaker": Scene("interruption", level=_SOFT_CALLER),
    "interruption in a lowered voice": Scene("interruption", softer=6),
}
NOISE_ALONE = "noise alone"


@dataclass
class Line:
    call: Call
    caller: CallerInRoom
    turns: list[Turn] = field(default_factory=list)

    async def until_agent_is_done(self) -> None:
        """Or until half a minute has passed, for an agent that answers the room for ever."""
        idle = 0
        for _ in range(300):
            await asyncio.sleep(0.1)
            idle = 0 if self.call.agent_has_floor else idle + 1
            if idle == 30:
                return


class Rooms:
    def __init__(
        self, runtime: Runtime, data: Path, seed: int, hosted: Callable[[str], Settings] | None
    ) -> None:
        """`hosted` gives the settings for providers at an address."""
        assert runtime.speech
        self._runtime, self._models, self._seed, self._hosted = runtime, runtime.speech, seed, hosted
        self._voices = [Piper(name) for name in VOICES]
        self._questions = collection(None)[1]
        random.Random(seed).shuffle(self._questions)
        self._noises = [read_sound(path) for path in sorted((data / "noise").iterdir())]
        self._people = [read_sound(path) for path in sorted((data / "speech").glob("*.wav"))]
        self._quotes: dict[str, str] = {}
        self._speech = cache(lambda voice, text: samples(clips.speech(self._voices[voice], text)))

    def run(self, job: Coroutine[None, None, Any]) -> Any:
        models = self._models
        return simulate(job, {models.whisper.queue: WHISPER_SECONDS, models.piper.queue: PIPER_SECONDS})

    async def trial(self, scene: Scene, number: int) -> dict[str, Any]:
        """Scenes share their draws, so each differs from the quiet one by its own trouble alone."""
        draw, voice = random.Random(f"{self._seed} {number}"), number % len(VOICES)
        level = draw.uniform(*_CALLER_LEVELS) if scene.level is None else scene.level
        able = [q for q in self._questions if scene.kind != "pause" or pause_places(q, scene.could_end)]
        question = able[number % len(able)]
        sound = self._speech(voice, question)
        if scene.kind == "pause":
            words, place = question.split(), draw.choice(pause_places(question, scene.could_end))
            first, rest = (self._speech(voice, " ".join(part)) for part in (words[:place], words[place:]))
            gap = np.zeros(int(draw.uniform(*PAUSE_SECONDS) * CALLER_RATE), np.float32)
            sound = np.concatenate([first, gap, rest])
        sound = at_level(sound, level)
        echo = None
        if scene.echo is not None:
            gain = 10 ** ((level + scene.echo - _AGENT_LEVEL) / 20)
            echo = gain * room_response(number, direct_over_reverb=draw.uniform(-3, 10))
        caller = CallerInRoom(echo=echo, echo_delay=draw.uniform(0.05, 0.7))
        if scene.noise is not None:
            noise = self._noises[number // 2 % len(self._noises)]
            caller.background = np.roll(at_level(noise, level + scene.noise), draw.randrange(len(noise)))
        async with self._line(caller, greet=True) as line:
            await line.until_agent_is_done()
            if scene.talker is not None:
                caller.background = self._talk(draw, level + scene.talker)
                await asyncio.sleep(draw.uniform(0, 1))
            caller.listen_afresh()
            caller.gaps.clear()
            ended = await caller.say(to_pcm(by_phone(sound) if scene.phone else sound))
            if scene.kind == "interruption":
                barge_in = self._speech(voice, _BARGE_INS[number % len(_BARGE_INS)])
                return await _interrupt(line, at_level(barge_in, level - scene.softer), draw)
            cut_in = caller.first_sound is not None
            await line.until_agent_is_done()
            stalls = [gap for gap in caller.gaps if gap > 0.1]
        is_right = bool(line.turns) and await self._answers(line.turns[-1], question)
        is_alone = scene.kind == "pause" or (len(line.turns) == 1 and not stalls)
        result = {"one whole, right answer": is_right and is_alone}
        if scene.kind == "pause":
            result["cut in"] = cut_in
        elif caller.first_sound and not cut_in:
            result["reply_ms"] = round(1000 * (caller.first_sound - ended))
        heard = [(turn.question, turn.interrupted) for turn in line.turns]
        return result | {"notes": f"{question!r} heard as {heard}, {len(stalls)} stalls"}

    async def invented_turns(self, minutes: float) -> list[str]:
        """A call for each half minute, so that none has learned a caller's level."""
        invented = []
        for number in range(round(2 * minutes)):
            draw, noise = random.Random(f"{self._seed} {number}"), self._noises[number % len(self._noises)]
            background = np.roll(at_level(noise, draw.uniform(-40, -20)), draw.randrange(len(noise)))
            async with self._line(CallerInRoom(background), greet=False) as line:
                await asyncio.sleep(30)
            invented += [turn.question for turn in line.turns]
        return invented

    async def _answers(self, turn: Turn, question: str) -> bool:
        """Whether the typed question's quote played to its end.

        The simulated model's wording is drawn at random, so there the words heard must draw that quote.
        """
        said = await self._quote(turn.question) if self._hosted and turn.answer else turn.answer.strip()
        return not turn.interrupted and said == await self._quote(question)

    async def _quote(self, question: str) -> str:
        if question not in self._quotes:
            self._quotes[question] = (await ask(self._runtime, question)).turn.answer.strip()
        return self._quotes[question]

    def _talk(self, draw: random.Random, level: float) -> np.ndarray:
        """One person after another, across a room."""
        talk = np.concatenate([at_level(person, level) for person in draw.sample(self._people, 8)])
        return at_level(convolved(talk, room_response(draw.randrange(1000))), level)

    @asynccontextmanager
    async def _line(self, caller: CallerInRoom, *, greet: bool) -> AsyncIterator[Line]:
        def on_event(event: Event) -> None:
            if isinstance(event, Answered):
                line.turns.append(event.turn)

        runtime = self._runtime
        runtime.forget()
        async with caller, AsyncExitStack() as opened:
            if self._hosted:
                url = await opened.enter_async_context(self._providers())
                runtime = on_account(runtime, self._hosted(url))
                runtime.checker = Checker.load(runtime.settings)
            line = Line(Call(runtime, on_event=on_event), caller)
            opened.push_async_callback(line.call.aclose)
            await line.call.start(audio_in=caller.microphone, audio_out=caller.ear, greet=greet)
            yield line

    def _providers(self) -> Any:
        models, terms = self._models, self._runtime.library.vocabulary()
        ink = ListeningInk(
            PUBLISHED, models.vad, lambda pcm: models.whisper.transcribe(np.frombuffer(pcm, np.int16), terms)
        )
        return serving(ink, lambda request: models.piper.speak(spoken(request["transcript"])))


async def _interrupt(line: Line, words: np.ndarray, draw: random.Random) -> dict[str, Any]:
    async with asyncio.timeout(20):
        await line.caller.sound.wait()
    await asyncio.sleep(draw.uniform(0.3, 1.0))
    start = time.monotonic()
    end = await line.caller.say(to_pcm(words))
    audible = np.flatnonzero(np.abs(line.caller.played(start, end)) > _AUDIBLE)
    seconds = audible.max(initial=0) / CALLER_RATE
    await asyncio.sleep(2)
    return {
        "silent within 300 ms": bool(seconds <= _SILENT_WITHIN),
        "answer dropped": bool(line.turns and line.turns[0].interrupted),
        "silent_ms": round(1000 * seconds),
    }


def _summary(trials: list[dict[str, Any]]) -> str:
    measures = dict.fromkeys(name for trial in trials for name in trial if name != "notes")
    columns = {name: [trial[name] for trial in trials if name in trial] for name in measures}
    return "; ".join(
        f"{name} p50 {statistics.median(values):.0f}" if name.endswith("_ms") else f"{name}: {share(values)}"
        for name, values in columns.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Whole calls in rooms with echo, other voices and noise.")
    parser.add_argument("data", type=Path, help="a folder with noise/ and speech/")
    parser.add_argument("--turns", type=int, default=20, help="for each scene")
    parser.add_argument("--minutes", type=float, default=10, help="of noise alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=[*SCENES, NOISE_ALONE], action="append", metavar="SCENE")
    parser.add_argument("--hosted", action="store_true", help="with simulated Cartesia and OpenAI")
    parser.add_argument("--show", action="store_true", help="print every trial")
    options = parser.parse_args()

    with indexed(collection(None)[0]) as settings, Runtime.open(settings()) as runtime:
        rooms = Rooms(runtime, options.data, options.seed, settings if options.hosted else None)
        for name in options.only or [*SCENES, NOISE_ALONE]:
            if name == NOISE_ALONE:
                invented = rooms.run(rooms.invented_turns(options.minutes))
                print(f"{name:<33}turns invented in {options.minutes:g} minutes: {len(invented)}", *invented)
                continue
            trials = [rooms.run(rooms.trial(SCENES[name], number)) for number in range(options.turns)]
            print(f"{name:<33}{_summary(trials)}", flush=True)
            if options.show:
                print(*(f"    {trial}" for trial in trials), sep="\n", flush=True)


if __name__ == "__main__":
    main()
