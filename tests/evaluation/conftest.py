import pytest

from tests.evaluation.chat_model import ChatModel


@pytest.fixture
def chat_model(monkeypatch):
    with ChatModel() as model:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "simulated")
        monkeypatch.setenv("MLFLOW_MODEL_CATALOG_URI", "")
        yield model
        model.shutdown()
