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
    pause: float = 0.0

    @property
    def seconds(self):
        return _seconds(self.pcm)


def record(
    piper,
    text,
    *,
    pause_after=0,
    pause=0.4,
    eager_pause=False,
    wrong_end=False,
    undecided=False,
    punctuated=True,
    misheard=None,
    steady=True,
):
    """A pause after `pause_after` words draws an eager end, and with `wrong_end` a final one too.

    Before an `eager_pause` the words are punctuated as if they were whole. The recogniser ends an `undecided`
    turn only at its timeout. `misheard` is the place of a word that only the final transcript has right.
    """
    words = text.split()
    heard = [word if punctuated else word.strip(",.?!") for word in words]
    if misheard is not None:
        heard[misheard] = f"{heard[misheard].strip(',.?!')[:-2]}ing"
    closing = text[-1] if text[-1] in ".?!" else ""
    pcm, script, turn_from = b"", [], 0
    for first, last in ((0, pause_after), (pause_after, len(words))) if pause_after else ((0, len(words)),):
        if first:
            pcm += bytes(2 * int(pause * CALLER_RATE))
            script.append((_seconds(pcm), "turn.start" if wrong_end else "turn.resume", ""))
            turn_from = first if wrong_end else 0
        start, is_last = _seconds(pcm), last == len(words)
        pcm += speech(piper, " ".join(words[first:last]), steady)
        end = _seconds(pcm)
        lengths = list(accumulate(len(word) + 1 for word in words[first:last]))
        for count, length in enumerate(lengths, first + 1):
            so_far = " ".join(heard[turn_from:count])
            if count == last and punctuated and (is_last or eager_pause):
                so_far = so_far.rstrip(",.?!") + closing
            script.append((start + (end - start) * length / lengths[-1], "turn.update", so_far))
        final = " ".join(words[turn_from:last]).rstrip(",.?!") + closing
        if is_last and undecided:
            script.append((end, "timeout", final))
        else:
            script.append((end, "turn.eager_end", so_far))
            if is_last or wrong_end:
                script.append((end, "turn.end", final))
    return Clip(text, pcm, tuple(script), revised=misheard is not None, pause=pause if pause_after else 0)


def speech(piper, text, steady=True):
    samples = np.frombuffer(resample(piper.speak(text, steady=steady), SPEECH_RATE, CALLER_RATE), np.int16)
    audible = np.flatnonzero(np.abs(samples) > 400)
    return samples[audible[0] : audible[-1] + 1].tobytes()


def _seconds(pcm):
    return len(pcm) / 2 / CALLER_RATE
