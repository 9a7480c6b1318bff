import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from retrieval.library import Library, has_documents
from retrieval.settings import RetrievalSettings
from retrieval.writer import list_sources
from tests.ingest.documents import write
from voice_agent import sample
from voice_agent.sample import HANDBOOK, sample_settings


async def test_the_sample_answers_its_own_suggestions_apart_from_the_users_index(tmp_path):
    nowhere = "http://sample.invalid"
    own = RetrievalSettings(
        home=tmp_path, qdrant_url=nowhere, embedding_url=nowhere, embedding_model="hosted", filter="tenant=a"
    )
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(sample_settings, [own, own])
    assert first == second == RetrievalSettings(home=tmp_path / "sample")
    assert not has_documents(RetrievalSettings(home=tmp_path))
    with closing(Library.open(first)) as library:
        assert library.generation.startswith("1-")
        assert {"FHA", "escrow", "PMI", "223(f)"} <= set(library.vocabulary())
        assert len(library.suggestions()) >= 6
        for question in library.suggestions():
            evidence = await library.search(question)
            assert evidence.status == "found"
            assert evidence.passages[0].heading.endswith(question)


def test_a_sample_left_by_another_install_is_replaced(tmp_path, monkeypatch):
    settings = RetrievalSettings(home=tmp_path)
    monkeypatch.setattr(sample, "HANDBOOK", write(tmp_path / "old/a.md", "An old page.").parent)
    sample_settings(settings)
    (tmp_path / "new").mkdir()
    page = shutil.copy(HANDBOOK / "rate-lock-policy-2025.md", tmp_path / "new")
    monkeypatch.setattr(sample, "HANDBOOK", tmp_path / "new")
    assert list(list_sources(sample_settings(settings))) == [page]

    next(tmp_path.rglob("catalog.jsonl")).write_text('{"format": 0}')
    assert list(list_sources(sample_settings(settings))) == [page]
