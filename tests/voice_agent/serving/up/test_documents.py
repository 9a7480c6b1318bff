import pytest

from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.up.documents import Documents, snapshot


def test_only_a_change_to_a_document_counts(tmp_path):
    home, guide = tmp_path / "home", tmp_path / "inner" / "guide.md"
    home.mkdir()
    guide.parent.mkdir()
    guide.write_text("Old.")
    (guide.parent / "loop").symlink_to(tmp_path)
    before = snapshot([str(tmp_path)], home)

    for other in (home / "index", tmp_path / ".guide.md.swp", tmp_path / "~$guide.docx"):
        other.write_text("Not a document.")
    assert snapshot([str(tmp_path)], home) == before and list(before) == [str(guide)]
    guide.write_text("Newer.")
    assert snapshot([str(tmp_path)], home) != before


def test_a_mistyped_path_is_named(tmp_path):
    with pytest.raises(UsageError, match="dcos was not found"), Documents(["dcos"], tmp_path):
        pass


def test_the_sample_never_stands_in_for_documents_that_failed(tmp_path, capfd):
    (tmp_path / "rates.pdf").write_text("Not a PDF.")
    with Documents(["rates.pdf"], tmp_path / "home") as documents, pytest.raises(VoiceRagError):
        documents.wait_until_indexed()
    assert "rates.pdf: " in capfd.readouterr().err
