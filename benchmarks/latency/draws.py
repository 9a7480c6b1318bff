"""The seeded turns that every contender is given, and the floor that each allows."""

import random
import re
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from livekit.local_inference import EOT, EOT_MAX_SAMPLES

from evaluation.questions import read_questions
from tests.fakes.clips import Clip, record
from tests.fakes.openai import call_seconds
from tests.fakes.profiles import Profile
from voice_agent.english.lexicon import word_set
from voice_agent.providers.piper import Piper
from voice_agent.sample import HANDBOOK

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
UNPUNCTUATED, REVISED, PAUSED = 0.25, 0.1, 0.2
PAUSE_SECONDS = (0.3, 1.2)
LONG_PAUSE, WRONG_ENDS = 0.6, 1 / 3
"""This share of the pauses longer than that draw a wrong final end."""
_TAKES, _SILENCE_HEARD, _SURELY_FINISHED = 8, 4800, 0.45
_ADDS_A_PHRASE = word_set("for if when on in with after before at from because without")
_NEEDS_MORE = word_set("the a an my of to")


def collection(data: Path | None) -> tuple[Path, list[str]]:
    """The documents, and those of their questions that are one sentence and need no earlier turn."""
    rows = read_questions((data or HANDBOOK.parent) / "questions.jsonl")
    asked = dict.fromkeys(row.question for row in rows if row.should_answer and not row.history)
    return data / "docs" if data else HANDBOOK, [
        q for q in asked if re.fullmatch(r"[^.?!]+\?", q) and 3 <= len(q.split()) <= 18
    ]


def draw_turns(questions: list[str], count: int, seed: int) -> list[Clip]:
    """No question comes twice until all have been asked."""
    shuffled = random.Random(seed).sample(questions, len(questions))
    return spoken_turns(list(islice(cycle(shuffled), count)), seed)


def spoken_turns(questions: Sequence[str], seed: int) -> list[Clip]:
    """Each is the first take that the baselines' turn detector judges finished, if any is."""
    voices, clips = [Piper(name) for name in VOICES], []
    for question, manner in zip(questions, draw_manners(questions, seed), strict=True):
        for voice in islice(cycle(voices), _TAKES):
            if _sounds_finished(clip := record(voice, question, steady=False, **manner)):
                break
        clips.append(clip)
    return clips


def draw_manners(questions: Sequence[str], seed: int, paused: float = PAUSED) -> list[dict[str, Any]]:
    """`record`'s options for each question. Half of the pauses come where the question could have ended."""
    draw, turns = random.Random(seed), range(len(questions))
    manners: list[dict[str, Any]] = [{} for _ in turns]

    def some(candidates: Sequence[int], count: float) -> list[int]:
        return draw.sample(candidates, min(round(count), len(candidates)))

    for turn in some(turns, UNPUNCTUATED * len(turns)):
        manners[turn]["punctuated"] = False
    for turn in some(turns, REVISED * len(turns)):
        manners[turn]["misheard"] = draw.randrange(len(questions[turn].split()))
    for could_end in (True, False):
        able = [t for t in turns if "pause" not in manners[t] and pause_places(questions[t], could_end)]
        for turn in some(able, paused * len(turns) / 2):
            place = draw.choice(pause_places(questions[turn], could_end))
            manners[turn].update(pause_after=place, pause=draw.uniform(*PAUSE_SECONDS), eager_pause=could_end)
    long = [turn for turn in turns if manners[turn].get("pause", 0) > LONG_PAUSE]
    for turn in some(long, WRONG_ENDS * len(long)):
        manners[turn]["wrong_end"] = True
    return manners


def pause_places(question: str, could_end: bool) -> list[int]:
    """After how many words a caller might pause."""
    words = question.lower().split()
    if could_end:
        return [count for count in range(5, len(words) - 1) if words[count] in _ADDS_A_PHRASE]
    return [count for count in range(2, len(words)) if words[count - 1] in _NEEDS_MORE]


def floor(clip: Clip, profile: Profile) -> tuple[float, int]:
    """The least reply time in seconds, and the requests that the turn needs."""
    seconds = profile.final if clip.revised else profile.interim
    seconds += profile.wait_for_first_token(clip.text, "answer") + profile.first_byte
    if not profile.needs_second_search(clip.text):
        return seconds, 1
    search = profile.wait_for_first_token(clip.text, "second search") + call_seconds(profile, clip.text)
    return seconds + search, 2


def _sounds_finished(clip: Clip) -> bool:
    """To the baselines' turn detector, which would otherwise wait 2.5 s for more."""
    heard = np.pad(np.frombuffer(clip.pcm, np.int16), (0, _SILENCE_HEARD))
    return EOT().predict(heard[-EOT_MAX_SAMPLES:]) > _SURELY_FINISHED
