"""What the caller has said since the last turn: the sound, and two recognisers' views of it."""

import time
from dataclasses import dataclass, field

import numpy as np
from livekit.agents import stt, vad

_VOICE = 0.35
_TAIL = 0.03
"""Silero takes some 100 ms to let go of a voice. Sound this far below the utterance's peak is over."""


@dataclass
class Utterance:
    pcm: bytearray
    streamed: bool
    """The hosted recogniser has been given all of it."""
    earlier: str = ""
    """The last turn's words, when the caller had only paused."""
    start: float = field(default_factory=time.time)
    speech_end: float = field(default_factory=time.time)
    quiet: float = 0.0
    voiced_bytes: int = 0
    peak: float = 0.0

    finals: list[str] = field(default_factory=list)
    interim: str = ""
    interim_quiet: float = 0.0
    foreseen: bool = False
    awaits_words: bool = True
    """The hosted recogniser has sent nothing since the last sound of speech."""
    ended_at: float | None = None

    settled: str = ""
    """Whisper's words for the audio before `settled_bytes`, which it need not hear again."""
    settled_bytes: int = 0
    whispered: str = ""
    whispered_bytes: int = -1

    shown: str = ""
    drafted: str = ""

    def add_sound(self, event: vad.VADEvent) -> None:
        (window,) = event.frames
        self.pcm += window.data
        loudness = float(np.abs(np.frombuffer(window.data, np.int16).astype(np.float32)).mean())
        if event.probability >= _VOICE and loudness > _TAIL * self.peak:
            self.peak = max(self.peak, loudness)
            self.quiet, self.interim_quiet, self.foreseen, self.awaits_words = 0.0, 0.0, False, True
            self.speech_end, self.voiced_bytes = time.time(), len(self.pcm)
        else:
            self.quiet += window.duration

    def add_words(self, kind: stt.SpeechEventType, words: str) -> None:
        self.awaits_words = False
        if kind == stt.SpeechEventType.FINAL_TRANSCRIPT:
            self.finals.append(words)
            self.interim, self.ended_at = "", time.time()
            return
        if words != self.interim and kind == stt.SpeechEventType.INTERIM_TRANSCRIPT:
            self.interim_quiet = self.quiet
        self.interim, self.ended_at = words, None
        self.foreseen = kind == stt.SpeechEventType.PREFLIGHT_TRANSCRIPT

    @property
    def streamed_words(self) -> str:
        return " ".join([*self.finals, self.interim]).strip()

    @property
    def whisper_is_current(self) -> bool:
        return self.whispered_bytes >= self.voiced_bytes
