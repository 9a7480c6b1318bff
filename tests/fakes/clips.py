"""A caller's recorded words, with what the simulated recogniser will make of them."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, resample

FINGERPRINT_BYTES = 640


@dataclass(frozen=True)
class Clip:
    text: str
    pcm: bytes
    """Its first and last samples are speech."""
    script: tuple[tuple[float, str, str], ...]
    """Seconds into the clip at which a sound ends, the event that it leads to, and the transcript."""
    revised: bool

    @property
    def seconds(self):
        return len(self.pcm) / 2 / CALLER_RATE


def record(
    piper, text, *, pause_after=0, pause=0.4, eager_pause=False, punctuated=True, misheard=None, steady=True
):
    """`misheard` is the place of a word that only the final transcript has right."""
    words = text.split()
    heard = [
        word.strip(",.?!") if not punctuated or place == len(words) - 1 else word
        for place, word in enumerate(words)
    ]
    if misheard is not None:
        heard[misheard] = f"{heard[misheard][:-2]}ing"
    closing = text[-1] if punctuated and text[-1] in ".?!" else ""
    pcm, script = b"", []
    for first, last in ((0, pause_after), (pause_after, len(words))) if pause_after else ((0, len(words)),):
        if first:
            pcm += bytes(2 * int(pause * CALLER_RATE))
        if first and eager_pause:
            script.append((len(pcm) / 2 / CALLER_RATE, "turn.resume", ""))
        start = len(pcm) / 2 / CALLER_RATE
        pcm += _speech(piper, " ".join(words[first:last]), steady)
        end = len(pcm) / 2 / CALLER_RATE
        lengths = list(accumulate(len(word) + 1 for word in words[first:last]))
        sounds_whole = last == len(words) or eager_pause
        for count, length in enumerate(lengths, first + 1):
            so_far = " ".join(heard[:count]) + (closing if count == last and sounds_whole else "")
            script.append((start + (end - start) * length / lengths[-1], "turn.update", so_far))
        if sounds_whole:
            script.append((end, "turn.eager_end", so_far))
    return Clip(text, pcm, (*script, (end, "turn.end", text)), revised=misheard is not None)


def _speech(piper, text, steady):
    samples = np.frombuffer(resample(piper.speak(text, steady=steady), SPEECH_RATE, CALLER_RATE), np.int16)
    audible = np.flatnonzero(np.abs(samples) > 400)
    return samples[audible[0] : audible[-1] + 1].tobytes()
