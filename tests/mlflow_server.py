"""One real MLflow for the whole suite. tests/conftest.py imports the fixture."""

import time

import httpx
import pytest

from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings


class RealMlflow:
    """Send traces to it with OTEL_EXPORTER_OTLP_ENDPOINT=`url`, or by using `home` as the home."""

    def __init__(self, home, url):
        self.home, self.url = home, url

    def info(self, trace_id):
        """Tags, previews, state and assessments as the REST API gives them, or None."""
        response = httpx.get(f"{self.url}/api/3.0/mlflow/traces/tr-{trace_id}", timeout=60, trust_env=False)
        return response.json()["trace"]["trace_info"] if response.is_success else None

    def wait(self, trace_id, until=lambda info: True, timeout=60):
        """The trace's info, once it has arrived and `until` holds."""
        deadline = time.monotonic() + timeout
        while not ((info := self.info(trace_id)) and until(info)):
            assert time.monotonic() < deadline, f"trace {trace_id} in MLflow: {info}"
            time.sleep(0.1)
        return info

    def scores(self, trace_id, *names):
        """Each assessment's value by name, once those in `names` are there."""

        def values(info):
            return {
                a["assessment_name"]: a.get("feedback", {}).get("value") for a in info.get("assessments", [])
            }

        return values(self.wait(trace_id, lambda info: set(names) <= set(values(info))))

    def trace(self, trace_id):
        """The whole trace, as MLflow's own client reads it."""
        from mlflow import MlflowClient

        self.wait(trace_id)
        return MlflowClient(self.url).get_trace(f"tr-{trace_id}", display=False)


@pytest.fixture(scope="session")
def mlflow_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("mlflow home")
    with MlflowServer.start(TelemetrySettings(), home) as server:
        server.wait_ready()
        yield RealMlflow(home, server.url)
