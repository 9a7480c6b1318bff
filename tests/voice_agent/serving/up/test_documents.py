import queue
from pathlib import Path

import pytest

from ingest.sync import documents as listed
from retrieval.settings import RetrievalSettings
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.up import documents as module
from voice_agent.serving.up.documents import Documents


@pytest.fixture
def settings(tmp_path):
    return RetrievalSettings(home=tmp_path / "home")


@pytest.fixture
def ingests(monkeypatch):
    """Stands in for the child process, and hears of each ingest that is asked for."""
    asked = queue.Queue()

    class Job:
        def __init__(self, settings, targets, delay, **options):
            asked.put(options)

        def wait(self):
            return []

        def cancel(self):
            pass

    monkeypatch.setattr(module, "Job", Job)
    monkeypatch.setattr(module, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(module, "RESCAN_SECONDS", 3600)
    return asked


def test_only_a_change_to_a_document_counts(tmp_path, settings):
    documents = Documents([str(tmp_path)], settings)
    names = ["home/index/catalog", ".guide.md.swp", "~$guide.docx", ".git/a.md", "inner/guide.md"]
    assert [name for name in names if documents._is_document(None, str(tmp_path / name))] == names[-1:]


def test_a_named_file_is_followed_when_it_is_replaced_deleted_and_back(settings, ingests):
    guide = Path("guide.md")
    guide.write_text("Old.")

    def replace():
        Path("draft").write_text("New.")
        Path("draft").replace(guide)

    with Documents(["guide.md"], settings) as documents:
        documents.wait_until_indexed()
        assert ingests.get() == {"prune": True, "settle": False}
        for change in (replace, replace, guide.unlink, lambda: guide.write_text("Back.")):
            while not ingests.empty():
                ingests.get()
            change()
            assert ingests.get(timeout=20) == {"prune": True, "settle": True}


def test_a_mistyped_path_is_named(settings):
    with pytest.raises(UsageError, match="dcos was not found"), Documents(["dcos"], settings):
        pass


def test_up_stops_when_no_document_can_be_read(settings, capfd):
    Path("rates.pdf").write_text("Not a PDF.")
    with Documents(["rates.pdf"], settings) as documents, pytest.raises(VoiceRagError):
        documents.wait_until_indexed()
    assert "rates.pdf: " in capfd.readouterr().err
    assert not listed(settings)
