import pytest

from voice_agent.settings import Settings
from voice_agent.turn.intents import Triage


@pytest.fixture(scope="package")
def triage():
    return Triage.load(Settings())
