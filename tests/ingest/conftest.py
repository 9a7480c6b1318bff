import pytest

from retrieval.settings import RetrievalSettings


@pytest.fixture
def settings(tmp_path):
    return RetrievalSettings(home=tmp_path / "home")
