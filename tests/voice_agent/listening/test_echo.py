"""Which sounds are taken for the agent's own voice."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.fakes.acoustics import convolved, room_response
from voice_agent.audio.frames import CALLER_RATE, WINDOW, level_of
from voice_agent.listening.echo import EchoDetector, echo_gain

PLAYED, OTHER = np.random.default_rng(0).normal(0, 4000, (2, 2 * CALLER_RATE)).astype(np.float32)


def detector_on(played):
    detector = EchoDetector()
    detector.playback = SimpleNamespace(may_echo=True, recent=lambda: played)
    return detector


def verdicts(detector, sound, *, knows_caller=True):
    found = []
    for window in sound[: len(sound) // WINDOW * WINDOW].reshape(-1, WINDOW):
        detector.push(window, is_voice=window.any())
        found.append(bool(window.any()) and detector.is_echo(level_of(window), knows_caller=knows_caller))
    return found


@pytest.mark.parametrize("start", [0, 9000, len(PLAYED) - 4096])
def test_an_echo_is_found_at_any_delay_with_its_level(start):
    echo = 0.1 * convolved(PLAYED, room_response(0))
    assert echo_gain(echo[start : start + 4096], PLAYED) == pytest.approx(-20, abs=2)
    assert echo_gain(OTHER[start : start + 4096], PLAYED) is None


def test_a_caller_is_heard_over_an_echo_whose_level_is_known():
    detector = detector_on(PLAYED)
    assert all(verdicts(detector, 0.1 * PLAYED[:16_000], knows_caller=False))
    assert not any(verdicts(detector, 0.1 * PLAYED[15_872:20_000] + OTHER[15_872:20_000])[1:])


def test_a_vowel_that_matches_by_chance_does_not_hide_the_rest():
    caller = np.concatenate([PLAYED[: 3 * WINDOW], OTHER[:16_000]])
    assert not any(verdicts(detector_on(PLAYED), caller)[12:])


def test_an_echo_that_begins_in_mid_call_is_learned():
    detector = detector_on(PLAYED)
    verdicts(detector, np.zeros(4 * CALLER_RATE, np.float32))
    assert all(verdicts(detector, 0.3 * PLAYED)[12:])
