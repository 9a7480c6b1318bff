"""Speech that is handed to the speakers ahead of time."""

import asyncio

import numpy as np

from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.audio.streams import PacedOutput

RAMP = np.arange(SPEECH_RATE, dtype=np.int16)
"""One second, in which each sample is its own place."""


async def speaking():
    """An output, and what it has sent: a run of samples for each hush, and one more."""
    runs, sounded = [bytearray()], asyncio.Event()

    def play(pcm):
        runs[-1] += pcm
        if len(runs[0]) > SPEECH_RATE // 2:
            sounded.set()

    output = PacedOutput(play, lambda: runs.append(bytearray()))
    await output.capture_frame(frame(RAMP.tobytes(), SPEECH_RATE))
    output.flush()
    await sounded.wait()
    return output, runs


async def test_a_pause_hushes_the_speakers_and_the_unheard_part_is_said_afterwards():
    output, runs = await speaking()
    output.pause()
    output.resume()
    played = await output.wait_for_playout()
    before, after = (np.frombuffer(run, np.int16) for run in runs)
    assert after[0] < before[-1] and np.array_equal(after, RAMP[after[0] :])
    assert (played.playback_position, played.interrupted) == (1, False)


async def test_an_interruption_counts_only_what_was_heard():
    output, runs = await speaking()
    output.clear_buffer()
    played = await output.wait_for_playout()
    assert played.interrupted and played.playback_position < len(runs[0]) / 2 / SPEECH_RATE
    assert runs[1] == b""
