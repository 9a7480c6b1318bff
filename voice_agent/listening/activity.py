"""When the caller is speaking: decided once, for both the listener and LiveKit."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from livekit import rtc
from livekit.agents import vad

from voice_agent.audio.frames import CALLER_RATE, WINDOW, WINDOW_SECONDS, frame, level_of
from voice_agent.listening.echo import EchoDetector
from voice_agent.listening.gate import SILENCE, CallerGate, Heard
from voice_agent.providers.embedded import Silero

_VOICE_BEGINS, _VOICE_LASTS, _VOICE_GONE, _SMOOTHING = 0.5, 0.35, 0.1, 0.35
_INAUDIBLE, _INAUDIBLE_BESIDE_CALLER = -62.0, 35.0
"""Silero is not asked about a window under this level, or this far under the caller's."""
_ONSET_MEMORY, _ONSET, _CAUTIOUS_ONSET = 5, 2, 3
"""Speech starts when this many of the latest windows are the caller's."""
_SHORTEST_GAP = 0.1


@dataclass(frozen=True)
class Window:
    pcm: bytes
    heard: Heard
    is_speaking: bool
    """The caller is in a stretch of speech, which lasts through the gaps between words."""

    @property
    def is_caller(self) -> bool:
        return self.heard in (Heard.CALLER, Heard.SOFT, Heard.TAKEOVER)


class Ear:
    """Cuts the line's sound into windows, and judges whose each is.

    It runs on the event loop: Silero takes 0.2 ms, which is less than a hop to a thread and back.
    """

    def __init__(self, silero: Silero, agent_has_floor: Callable[[], bool]) -> None:
        self.gate, self.echo = CallerGate(), EchoDetector()
        self._silero, self._agent_has_floor = silero.stream(), agent_has_floor
        self._unjudged = b""
        self._chance, self._is_voice = 0.0, False
        self._onset: deque[bool] = deque(maxlen=_ONSET_MEMORY)
        self._is_speaking, self._gap = False, 0.0

    def hear(self, sound: rtc.AudioFrame) -> Iterator[Window]:
        self._unjudged += sound.data
        while len(self._unjudged) >= 2 * WINDOW:
            pcm, self._unjudged = self._unjudged[: 2 * WINDOW], self._unjudged[2 * WINDOW :]
            heard = self._judge(pcm)
            self._follow_speech(heard)
            yield Window(pcm, heard, self._is_speaking)

    def _judge(self, pcm: bytes) -> Heard:
        samples = np.frombuffer(pcm, np.int16).astype(np.float32)
        level, has_floor = level_of(samples), self._agent_has_floor()
        is_audible = level > max(_INAUDIBLE, self.gate.caller_level - _INAUDIBLE_BESIDE_CALLER)
        if self._chance > _VOICE_GONE or (is_audible and not self.gate.is_steady_noise(level)):
            self._chance = _SMOOTHING * self._chance + (1 - _SMOOTHING) * self._silero(samples / 32768)
        self._is_voice = self._chance >= (_VOICE_LASTS if self._is_voice else _VOICE_BEGINS)
        self.echo.push(samples, is_voice=self._is_voice)
        # Comparing is the costly part, so it is kept for voices that their level alone does not rule out.
        is_candidate = self._is_voice and self.gate.could_be_caller(level, agent_has_floor=has_floor)
        is_echo = is_candidate and self.echo.is_echo(level, knows_caller=self.gate.caller_level > SILENCE)
        return self.gate.judge(level, is_voice=self._is_voice, is_echo=is_echo, agent_has_floor=has_floor)

    def _follow_speech(self, heard: Heard) -> None:
        is_caller = heard not in (Heard.NOTHING, Heard.BYSTANDER)
        self._onset.append(is_caller)
        self._gap = 0 if is_caller else self._gap + WINDOW_SECONDS
        if heard == Heard.BYSTANDER:
            self._is_speaking = False
            self._onset.clear()
        elif self._is_speaking:
            self._is_speaking = self._gap < _SHORTEST_GAP
        elif is_caller:
            is_cautious = self.echo.may_echo or self.gate.is_crowded
            self._is_speaking = sum(self._onset) >= (_CAUTIOUS_ONSET if is_cautious else _ONSET)


class Watcher(Protocol):
    def hear(self, sound: rtc.AudioFrame) -> None: ...
    @property
    def is_speaking(self) -> bool: ...
    @property
    def may_be_interruption(self) -> bool: ...


class CallerActivity(vad.VAD):
    """Gives the line's sound to the watcher, and tells LiveKit when the watcher says the caller speaks."""

    def __init__(self, watcher: Watcher) -> None:
        super().__init__(capabilities=vad.VADCapabilities(update_interval=WINDOW_SECONDS))
        self.watcher = watcher

    def stream(self) -> vad.VADStream:
        return _ActivityStream(self)


class _ActivityStream(vad.VADStream):
    _vad: CallerActivity

    async def _main_task(self) -> None:
        """LiveKit resumes a paused answer at the end of speech, so that waits until the words are known."""
        watcher, has_started, spoken = self._vad.watcher, False, 0.0
        async for sound in self._input_ch:
            if not isinstance(sound, rtc.AudioFrame):
                continue
            watcher.hear(sound)
            if watcher.is_speaking:
                if not spoken:
                    has_started, spoken = True, _ONSET * WINDOW_SECONDS
                    self._tell(vad.VADEventType.START_OF_SPEECH, spoken)
                spoken += sound.duration
                self._tell(vad.VADEventType.INFERENCE_DONE, spoken)
                continue
            spoken = 0.0
            if has_started and not watcher.may_be_interruption:
                has_started = False
                self._tell(vad.VADEventType.END_OF_SPEECH, spoken)

    def _tell(self, kind: vad.VADEventType, spoken: float) -> None:
        event = vad.VADEvent(
            type=kind,
            samples_index=0,
            timestamp=0,
            speech_duration=spoken,
            silence_duration=0 if spoken else _SHORTEST_GAP,
            speaking=bool(spoken),
            raw_accumulated_speech=spoken,
        )
        self._event_ch.send_nowait(event)


async def speech_end(silero: Silero, pcm: bytes) -> float | None:
    """How many seconds into a recording its last speech ends. None if it holds no speech."""
    ear, end = Ear(silero, lambda: False), None
    for count, window in enumerate(ear.hear(frame(pcm, CALLER_RATE)), 1):
        if window.is_speaking and window.is_caller:
            end = count * WINDOW_SECONDS
    return end
