"""Audio at rest: mono 16-bit PCM, and the files that hold it."""

import math
from pathlib import Path

import numpy as np
from livekit import rtc
from numpy.typing import NDArray

from voice_agent.errors import UsageError

CALLER_RATE = 16_000
SPEECH_RATE = 24_000
LONGEST_UTTERANCE = 60
"""Seconds."""
WINDOW = 512
"""Samples of the caller's sound that are judged at a time."""
WINDOW_SECONDS = WINDOW / CALLER_RATE


def frame(pcm: bytes, rate: int) -> rtc.AudioFrame:
    return rtc.AudioFrame(pcm, rate, 1, len(pcm) // 2)


def level_of(samples: NDArray[np.float32]) -> float:
    """The mean power of 16-bit samples, in decibels below full scale."""
    return 10 * math.log10(float(samples @ samples) / len(samples) / 32768**2 + 1e-10)


def resample(pcm: bytes, rate: int, new_rate: int) -> bytes:
    if rate == new_rate or not pcm:
        return pcm
    resampler = rtc.AudioResampler(rate, new_rate)
    return b"".join(bytes(part.data) for part in [*resampler.push(frame(pcm, rate)), *resampler.flush()])


def read_recording(path: Path) -> bytes:
    """A recording in any common format, at `CALLER_RATE`."""
    import av

    pcm = bytearray()
    resampler = av.AudioResampler("s16", "mono", CALLER_RATE)
    try:
        # Given a file object, FFmpeg cannot mistake the name for a URL.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            for decoded in container.decode(audio=0):
                pcm += b"".join(part.to_ndarray().tobytes() for part in resampler.resample(decoded))
                if len(pcm) > 2 * CALLER_RATE * LONGEST_UTTERANCE:
                    raise UsageError(f"{path} is longer than {LONGEST_UTTERANCE} s: record one question.")
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise UsageError(f"{path} is not audio: give a WAV, FLAC, MP3, M4A or Ogg recording.") from error
    except OSError as error:
        cause = "it is empty" if path.is_file() and not path.stat().st_size else error.strerror
        raise UsageError(f"Cannot read {path}: {cause}. Give the path of a recording.") from error
    if not pcm:
        raise UsageError(f"{path} holds no sound: record the question again.")
    return bytes(pcm)
