"""What the caller has said since the last turn: the sound, and two recognisers' views of it."""

import asyncio
import math
from dataclasses import dataclass, field

from livekit.agents import stt

from voice_agent.audio.frames import CALLER_RATE, WINDOW_SECONDS
from voice_agent.english.utterance import joined
from voice_agent.listening.activity import Window
from voice_agent.listening.gate import Heard

_MARGIN = 0.2
"""Seconds kept on each side of a pause. Whisper takes a longer one for the end of a sentence."""
_MARGIN_BYTES = 2 * int(_MARGIN * CALLER_RATE)
_LONG_PAUSE = 0.6


def now() -> float:
    return asyncio.get_running_loop().time()


@dataclass
class Utterance:
    """Moments are on the event loop's clock."""

    pcm: bytearray
    streamed: bool
    """The hosted recogniser has been given all of it, and no one else's words."""
    earlier: str = ""
    """The last turn's words, when the caller had only paused."""
    has_interrupted: bool = False
    start: float = field(default_factory=now)
    speech_end: float = field(default_factory=now)
    seconds: float = 0.0
    quiet: float = 0.0
    has_long_pause: bool = False
    voiced_bytes: int = 0
    clear_bytes: int = 0
    since_clear: float = 0.0
    """Seconds since the last sound that was clearly the caller's, which ends at `clear_bytes`."""

    finals: str = ""
    streamed_words: str = ""
    words_at: float = -math.inf
    interim_quiet: float = 0.0
    foreseen: bool = False
    """The hosted recogniser expects the turn to end here."""
    unrecognised: float = 0.0
    """Seconds of speech since the hosted recogniser last sent words."""
    ended_at: float | None = None

    settled: str = ""
    """Whisper's words for the audio before `settled_bytes`, which it need not hear again."""
    settled_bytes: int = 0
    whispered: str = ""
    whispered_bytes: int = -1

    shown: str = ""
    drafted: str = ""

    def add_sound(self, window: Window) -> None:
        self.seconds += WINDOW_SECONDS
        self.since_clear += WINDOW_SECONDS
        if window.is_caller and self.quiet > 2 * _MARGIN:
            del self.pcm[self.voiced_bytes + _MARGIN_BYTES : -_MARGIN_BYTES]
            self.has_long_pause |= self.quiet >= _LONG_PAUSE
        self.pcm += window.pcm
        if window.heard == Heard.BYSTANDER:
            self.voiced_bytes, self.whispered_bytes = self.clear_bytes, -1
            self.quiet, self.speech_end = self.since_clear, now() - self.since_clear
        elif window.is_caller:
            self.quiet, self.interim_quiet, self.foreseen = 0.0, 0.0, False
            self.unrecognised += WINDOW_SECONDS
            self.speech_end, self.voiced_bytes = now(), len(self.pcm)
            if window.heard != Heard.SOFT:
                self.since_clear, self.clear_bytes = 0.0, len(self.pcm)
        else:
            self.quiet += WINDOW_SECONDS

    def add_words(self, kind: stt.SpeechEventType, words: str) -> None:
        so_far = joined(self.finals, words)
        self.unrecognised, self.words_at = 0.0, now()
        if kind == stt.SpeechEventType.FINAL_TRANSCRIPT:
            self.finals, self.ended_at = so_far, now()
        else:
            if so_far != self.streamed_words and kind == stt.SpeechEventType.INTERIM_TRANSCRIPT:
                self.interim_quiet = self.quiet
            self.ended_at, self.foreseen = None, kind == stt.SpeechEventType.PREFLIGHT_TRANSCRIPT
        self.streamed_words = so_far

    @property
    def speech(self) -> bytes:
        """The sound, without whatever followed the caller's last word."""
        return bytes(self.pcm[: self.voiced_bytes + _MARGIN_BYTES])

    @property
    def whisper_is_current(self) -> bool:
        return self.whispered_bytes >= self.voiced_bytes
