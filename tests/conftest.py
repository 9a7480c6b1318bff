import os

import pytest
from hypothesis import settings

from tests.mlflow_server import mlflow_server  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

SETTING_PREFIXES = ("VOICE_RAG_", "OPENAI_", "CARTESIA_", "LIVEKIT_", "QDRANT_", "OTEL_", "MLFLOW_TRACKING")

# The developer's own keys and servers never reach a test, but for the Qdrant contract suite. No hook is
# early enough: the conftest of a folder named on the command line is imported before any runs.
for name in list(os.environ):
    if name.startswith("QDRANT_"):
        os.environ[f"TEST_{name}"] = os.environ[name]
    if name.startswith(SETTING_PREFIXES):
        del os.environ[name]
os.environ.update(ORT_DISABLE_TELEMETRY="1", MLFLOW_DISABLE_TELEMETRY="true")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Each test has an empty home, and a working folder with no `.env`."""
    monkeypatch.setenv("VOICE_RAG_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A module stays in one process. Calls from a browser share one, since two at once starve each other.

    They are the slowest, and if they came last they would leave a core idle.
    """
    items.sort(key=lambda item: "serving" not in item.path.parts)
    for item in items:
        is_browser = item.path.parent.name == "browser"
        item.add_marker(pytest.mark.xdist_group("browser" if is_browser else item.module.__name__))
