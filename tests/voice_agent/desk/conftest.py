from contextlib import ExitStack

import pytest

from tests.voice_agent.desk.calls import running
from tests.voice_agent.desk.postgresql import Postgresql
from voice_agent.settings import Settings


@pytest.fixture(scope="package")
def postgresql():
    with Postgresql() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgresql").new_database() if request.param == "postgresql" else None


@pytest.fixture
def start(tmp_path):
    """Starts a process's worth of desk. Those with the same `home` share a machine."""
    with ExitStack() as stack:
        yield lambda home="home", **settings: stack.enter_context(
            running(Settings(home=tmp_path / home, **settings))
        )


@pytest.fixture
def machine(database_url, start):
    return start(database_url=database_url)
