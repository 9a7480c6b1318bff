"""Audio at rest: mono 16-bit PCM, and the files that hold it."""

from pathlib import Path

from livekit import rtc

from voice_agent.errors import UsageError

CALLER_RATE = 16_000
SPEECH_RATE = 24_000
LONGEST_UTTERANCE = 60
"""Seconds."""


def frame(pcm: bytes, rate: int) -> rtc.AudioFrame:
    return rtc.AudioFrame(pcm, rate, 1, len(pcm) // 2)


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
