import numpy as np
import pytest

from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.audio.tempo import at_speed


async def test_slower_speech_lasts_longer_at_the_same_pitch():
    tone = (8000 * np.sin(2 * np.pi * 200 * np.arange(2 * SPEECH_RATE) / SPEECH_RATE)).astype(np.int16)

    async def speech():
        for part in np.split(tone, 20):
            yield frame(part.tobytes(), SPEECH_RATE)

    slow = np.concatenate([np.frombuffer(sound.data, np.int16) async for sound in at_speed(speech(), 0.8)])
    assert len(slow) / SPEECH_RATE == pytest.approx(2.5, abs=0.05)
    assert np.abs(np.fft.rfft(slow)).argmax() * SPEECH_RATE / len(slow) == pytest.approx(200, abs=2)
