"""Recognises the agent's own voice when a speakerphone sends it back.

Echo is detected and passed over, not cancelled. WebRTC's canceller loses an echo that is 600 ms late, and
on a line with no echo it takes up to 19 dB off the first second of an interruption.
"""

import asyncio
import statistics
from collections import deque

import numpy as np
from livekit import rtc
from livekit.agents.voice import io
from numpy.typing import NDArray

from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, WINDOW, level_of

Samples = NDArray[np.float32]

_LONGEST_DELAY, _DRIFT = 1.4, 0.4
"""Seconds before and after the estimated playhead in which an echo's source is sought."""
_COMPARED_WINDOWS = 8
_ALIKE = 0.5
"""A correlation that other words in the same voice do not reach, and most of a reverberant echo does."""
_SPEECH_BAND = np.array([1, 1, 0, -1, -1], np.float32)
"""A filter that takes out the pitch, in which any two voices are somewhat alike."""
_HEADROOM, _GAIN_SPREAD = 2.0, 8.0
_FFT_STEP = 8192
_RECHECK_EVERY, _FEWEST_MATCHES = 6, 2
_DRY_WINDOWS = 90
"""Twice the longest delay."""


class Playback(io.AudioOutput):
    """Passes the agent's speech on, and knows roughly which part of it has just been played."""

    def __init__(self, output: io.AudioOutput) -> None:
        super().__init__(
            label="playback",
            capabilities=io.AudioOutputCapabilities(pause=True),
            next_in_chain=output,
            sample_rate=output.sample_rate,
        )
        self._clock = asyncio.get_running_loop().time
        self._rate = output.sample_rate or SPEECH_RATE
        self._pcm = bytearray()
        self._playhead = 0.0
        """Seconds into `_pcm`, as of `_updated`."""
        self._updated, self._last_sound = self._clock(), -np.inf
        self._is_paused = False
        self.on("playback_finished", self._on_finished)

    @property
    def may_echo(self) -> bool:
        self._advance()
        return self._clock() - self._last_sound < _LONGEST_DELAY

    def recent(self) -> Samples:
        """What could be coming back now, at `CALLER_RATE`."""
        self._advance()
        pcm = self._pcm[self._at(self._playhead - _LONGEST_DELAY) : self._at(self._playhead + _DRIFT)]
        played = np.frombuffer(pcm, np.int16)
        places = np.arange(0, len(played), self._rate / CALLER_RATE)
        return np.interp(places, np.arange(len(played)), played).astype(np.float32) if pcm else places[:0]

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        assert self.next_in_chain
        await self.next_in_chain.capture_frame(frame)
        await super().capture_frame(frame)
        self._advance()
        self._rate = frame.sample_rate
        self._pcm += frame.data

    def flush(self) -> None:
        assert self.next_in_chain
        super().flush()
        self.next_in_chain.flush()

    def clear_buffer(self) -> None:
        assert self.next_in_chain
        self.next_in_chain.clear_buffer()

    def pause(self) -> None:
        self._advance()
        self._is_paused = True
        super().pause()

    def resume(self) -> None:
        self._advance()
        self._is_paused = False
        super().resume()

    def _on_finished(self, event: io.PlaybackFinishedEvent) -> None:
        self._advance()
        end = self._playhead + _DRIFT if event.interrupted else self._seconds
        self._pcm = self._pcm[self._at(end - _LONGEST_DELAY - _DRIFT) : self._at(end)]
        self._playhead = self._seconds

    def _advance(self) -> None:
        now = self._clock()
        played = 0 if self._is_paused else min(now - self._updated, self._seconds - self._playhead)
        if played > 0:
            self._playhead += played
            self._last_sound = self._updated + played
        self._updated = now

    @property
    def _seconds(self) -> float:
        return len(self._pcm) / 2 / self._rate

    def _at(self, seconds: float) -> int:
        return 2 * max(0, int(seconds * self._rate))


class EchoDetector:
    """A window is echo if it matches what was played, or is no louder than this line's echo could be."""

    def __init__(self) -> None:
        self.playback: Playback | None = None
        self._windows: deque[Samples] = deque(maxlen=_COMPARED_WINDOWS)
        self._gains: deque[float | None] = deque(maxlen=10)
        """From the latest comparisons: the echo's level over its source's, or None where nothing matched."""
        self._unchecked = 0
        self._voiced, self._unanswered = 0, 0
        """Windows in a row with a voice, and with none though the agent's could have come back."""
        self._is_dry = False
        """The agent has spoken and nothing came back, so a match is more likely to be chance."""

    @property
    def may_echo(self) -> bool:
        return bool(self.playback and self.playback.may_echo)

    @property
    def has_found_echo(self) -> bool:
        return bool(self._gains)

    def push(self, window: Samples, *, is_voice: bool) -> None:
        self._windows.append(window)
        self._voiced = self._voiced + 1 if is_voice else 0
        if not self._is_dry:
            self._unanswered = self._unanswered + 1 if self.may_echo and not is_voice else 0
            if self._unanswered == _DRY_WINDOWS:
                self._is_dry = True
                self._gains.clear()

    def is_echo(self, level: float, *, knows_caller: bool) -> bool:
        """Judges the latest window, which holds a voice at `level`.

        One vowel can match by chance. An echo level learned from that would hide the caller.
        """
        if not (self.playback and self.playback.may_echo):
            return False
        self._unchecked += 1
        is_due, is_long = self._unchecked >= _RECHECK_EVERY, self._voiced >= _COMPARED_WINDOWS
        if self._is_dry and not (is_due and is_long):
            return False
        played = self.playback.recent()
        is_faint = level <= self._loudest_echo(played)
        if is_faint and not is_due:
            return True
        self._unchecked = 0
        gain = echo_gain(np.concatenate(self._windows), played)
        if gain is not None and not is_long and gain > self._usual_gain(unknown=np.inf) + _GAIN_SPREAD:
            gain = None
        is_echo = is_faint or gain is not None
        if is_echo and (is_long or not knows_caller):
            self._gains.append(gain)
            self._is_dry, self._unanswered = False, 0
        return is_echo

    def _usual_gain(self, *, unknown: float) -> float:
        gains = [gain for gain in self._gains if gain is not None]
        return statistics.median_low(gains) if len(gains) >= _FEWEST_MATCHES else unknown

    def _loudest_echo(self, played: Samples) -> float:
        if len(played) < WINDOW:
            return -np.inf
        windows = played[: len(played) // WINDOW * WINDOW].reshape(-1, WINDOW)
        loudest = windows[np.square(windows).sum(axis=1).argmax()]
        return level_of(loudest) + self._usual_gain(unknown=-np.inf) + _HEADROOM


def echo_gain(heard: Samples, played: Samples) -> float | None:
    """The decibels by which `heard` is louder than the part of `played` that it copies, if it copies any."""
    length = len(heard)
    played = np.pad(played, length)
    sought, source = (np.convolve(sound, _SPEECH_BAND, "same") for sound in (heard, played))
    size = -(-len(source) // _FFT_STEP) * _FFT_STEP
    products = np.fft.irfft(np.fft.rfft(source, size) * np.fft.rfft(sought, size).conj())
    running = np.cumsum(np.square(source, dtype=np.float64))
    energies = running[length:] - running[:-length]
    # Without a floor, a stretch of near silence could match anything.
    scale = (energies + 1e-3 * energies.max() + 1) * (sought @ sought + 1)
    likeness = np.abs(products[1 : len(energies) + 1]) / np.sqrt(scale)
    best = int(likeness.argmax())
    return level_of(heard) - level_of(played[best : best + length]) if likeness[best] >= _ALIKE else None
