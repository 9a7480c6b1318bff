import pytest

from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from tests.telemetry.collector import Collector


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def collector():
    with Collector() as server:
        yield server
        server.shutdown()


@pytest.fixture
def open_tracing(home):
    opened = []

    def open_one(url=None, *, home=home, secrets=(), **settings):
        opened.append(Tracing.open(TelemetrySettings(otlp_endpoint=url, **settings), home, secrets=secrets))
        return opened[-1]

    yield open_one
    for tracing in opened:
        tracing.close()


@pytest.fixture
def export(collector, open_tracing):
    def export_one(turn, **settings):
        tracing = open_tracing(collector.url, **settings)
        tracing.record(turn)
        tracing.flush()
        return collector.accepted[-1]

    return export_one
