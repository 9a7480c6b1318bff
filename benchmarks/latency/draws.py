"""The seeded turns that every contender is given, and the floor that each allows."""

import random
import re
from functools import partial
from pathlib import Path

import numpy as np
from livekit.local_inference import EOT, EOT_MAX_SAMPLES

from evaluation.questions import read_questions
from tests.fakes.clips import Clip, record
from tests.fakes.openai import call_seconds
from tests.fakes.profiles import Profile
from voice_agent.providers.piper import Piper
from voice_agent.sample import HANDBOOK

VOICES = ("en_US-john-medium", "en_US-ljspeech-medium")
_TAKES, _SILENCE_HEARD, _SURELY_FINISHED = 6, 4800, 0.5
_ADDS_A_PHRASE = {
    "for",
    "if",
    "when",
    "on",
    "in",
    "with",
    "after",
    "before",
    "at",
    "from",
    "because",
    "without",
}
_NEEDS_MORE = {"the", "a", "an", "my", "of", "to"}


def collection(data: Path | None) -> tuple[Path, list[str]]:
    """The documents, and those of their questions that are one sentence and need no earlier turn."""
    rows = read_questions((data or HANDBOOK.parent) / "questions.jsonl")
    asked = dict.fromkeys(row.question for row in rows if row.should_answer and not row.history)
    return data / "docs" if data else HANDBOOK, [
        q for q in asked if re.fullmatch(r"[^.?!]+\?", q) and 3 <= len(q.split()) <= 18
    ]


def draw_turns(questions: list[str], count: int, seed: int) -> list[Clip]:
    """A quarter unpunctuated, a tenth revised, a fifth paused: half of those where it could have ended."""
    draw, voices = random.Random(seed), [Piper(name) for name in VOICES]
    unpunctuated, revised = (set(draw.sample(range(count), round(count * share))) for share in (0.25, 0.1))
    paused = draw.sample(range(count), round(count * 0.2))
    eager = set(paused[::2])
    unasked: list[str] = []
    clips = []
    for turn in range(count):
        if not any(_pauses(q, turn in eager) or turn not in paused for q in unasked):
            unasked += draw.sample(questions, len(questions))
        question = next(q for q in unasked if turn not in paused or _pauses(q, turn in eager))
        unasked.remove(question)
        words = question.split()
        take = partial(
            record,
            text=question,
            steady=False,
            pause_after=draw.choice(_pauses(question, turn in eager)) if turn in paused else 0,
            eager_pause=turn in eager,
            punctuated=turn not in unpunctuated,
            misheard=draw.randrange(len(words)) if turn in revised else None,
        )
        for voice in voices * _TAKES:
            if _sounds_finished(clip := take(voice)):
                break
        clips.append(clip)
    return clips


def _pauses(question: str, could_end: bool) -> list[int]:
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
    return seconds + profile.wait_for_first_token(clip.text, "second search") + call_seconds(
        profile, clip.text
    ), 2


def _sounds_finished(clip: Clip) -> bool:
    """To the baselines' turn detector, which would otherwise wait 2.5 s for more."""
    heard = np.pad(np.frombuffer(clip.pcm, np.int16), (0, _SILENCE_HEARD))
    return EOT().predict(heard[-EOT_MAX_SAMPLES:]) > _SURELY_FINISHED
