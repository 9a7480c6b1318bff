"""What rooms and phone lines do to sound, and a caller who sits in such a room. Sound is float samples."""

import time

import av
import numpy as np

from tests.fakes.caller import Caller
from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, resample

_LONGEST_CALL = 700


def samples(pcm):
    return np.frombuffer(pcm, np.int16).astype(np.float32)


def to_pcm(sound):
    return np.clip(sound, -32768, 32767).astype(np.int16).tobytes()


def at_level(sound, decibels):
    """Scaled so that its power, pauses aside, is that far from full scale."""
    power = np.square(sound[: len(sound) // 320 * 320]).reshape(-1, 320).mean(axis=1)
    active = power[power > np.percentile(power, 95) / 1000].mean()
    return sound * float(32768 * 10 ** (decibels / 20) / np.sqrt(active))


def room_response(seed, direct_over_reverb=3.0, reverb_seconds=0.35):
    """A direct path and a decaying tail, with a total gain of one."""
    length = int(reverb_seconds * CALLER_RATE)
    tail = np.random.default_rng(seed).normal(size=length) * 10 ** (-3 * np.arange(length) / length)
    tail *= 10 ** (-direct_over_reverb / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail / np.linalg.norm(tail)


def convolved(sound, response):
    size = len(sound) + len(response) - 1
    padded = 1 << size.bit_length()
    return np.fft.irfft(np.fft.rfft(sound, padded) * np.fft.rfft(response, padded))[:size].astype(np.float32)


def by_phone(sound):
    """Through 8 kHz G.711 and back."""
    narrow = samples(resample(to_pcm(sound), CALLER_RATE, 8000)) / 32768
    coded = np.round(127 * np.sign(narrow) * np.log1p(255 * np.abs(narrow)) / np.log(256)) / 127
    decoded = np.sign(coded) * (256 ** np.abs(coded) - 1) / 255
    return samples(resample(to_pcm(decoded * 32768), 8000, CALLER_RATE))


def read_sound(path):
    """A recording of any length."""
    resampler = av.AudioResampler("s16", "mono", CALLER_RATE)
    with av.open(str(path)) as container:
        parts = [part for decoded in container.decode(audio=0) for part in resampler.resample(decoded)]
    return np.concatenate([part.to_ndarray()[0] for part in parts]).astype(np.float32)


class CallerInRoom(Caller):
    """The microphone also picks up `background`, which repeats, and the agent's voice after `echo_delay`.

    `echo` is the response from the loudspeaker to the microphone.
    """

    def __init__(self, background=None, echo=None, echo_delay=0.2):
        super().__init__(patient=True)
        self.background, self._echo, self._echo_delay = background, echo, echo_delay
        self._played = np.zeros(_LONGEST_CALL * CALLER_RATE, np.float32)
        self._start, self._recorded = time.monotonic(), 0

    def played(self, start, end):
        """The agent's sound between two monotonic times."""
        return self._played[self._place(start) : self._place(end)]

    def _place(self, moment):
        return round((moment - self._start) * CALLER_RATE)

    def _hear(self, pcm):
        super()._hear(pcm)
        sound, end = samples(pcm), self._place(self._plays_until)
        places = np.arange(0, len(sound), SPEECH_RATE / CALLER_RATE)
        self._played[end - len(places) : end] = np.interp(places, np.arange(len(sound)), sound)

    def _hush(self):
        self._played[self._place(time.monotonic()) : self._place(self._plays_until)] = 0
        super()._hush()

    def _pick_up(self, pcm):
        sound = samples(pcm)
        places = self._recorded + np.arange(len(sound))
        self._recorded += len(sound)
        if self.background is not None:
            sound += self.background.take(places, mode="wrap")
        if self._echo is not None:
            end = self._recorded - int(self._echo_delay * CALLER_RATE)
            first = end - len(sound) - len(self._echo) + 1
            # A small loudspeaker flattens the peaks.
            source = 24_000 * np.tanh(self._played.take(np.arange(first, end), mode="wrap") / 24_000)
            sound += np.convolve(source, self._echo.astype(np.float32), "valid") if source.any() else 0
        return to_pcm(sound)
