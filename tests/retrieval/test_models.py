"""The converted models, and how a quote reads."""

import shutil

import pytest

from retrieval import quoting
from retrieval.errors import RetrievalError
from retrieval.judging import Judges
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.reranker import Reranker
from retrieval.models.similarity import Similarity
from retrieval.question import understand
from retrieval.settings import RetrievalSettings
from retrieval.types import Answerable, Passage
from retrieval.weights import FITTED

DEFAULTS = RetrievalSettings()


def test_the_converted_reranker_gives_its_model_cards_scores():
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = Reranker(DEFAULTS.reranker_model).scores("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.4)


def test_a_vector_does_not_depend_on_its_batch():
    embedder = LocalEmbedder(DEFAULTS.embedding_model)
    alone, together = (
        embedder.passages(["Escrow pays tax."]),
        embedder.passages(["Escrow pays tax.", "word " * 900]),
    )
    assert (alone[0] == together[0]).all()


def test_a_folder_with_a_ready_onnx_model_is_used(tmp_path, monkeypatch):
    usual = LocalEmbedder(DEFAULTS.embedding_model)
    shutil.copytree(usual._model._folder, tmp_path / "model")
    monkeypatch.setattr("retrieval.model_cache.user_cache_path", lambda *_, **__: tmp_path / "cache")
    assert LocalEmbedder(str(tmp_path / "model")).question("escrow") @ usual.question(
        "escrow"
    ) == pytest.approx(1, 1e-4)


def test_the_wrong_kind_of_model_is_refused(tmp_path):
    with pytest.raises(RetrievalError, match="not a cross-encoder"):
        Reranker(DEFAULTS.embedding_model)
    with pytest.raises(RetrievalError, match="not an embedding model"):
        LocalEmbedder(DEFAULTS.reranker_model)
    with pytest.raises(RetrievalError, match="lacks config"):
        Reranker(str(tmp_path))


def quote(question, text):
    passage = Passage("1", "a.md", None, "", text)
    answerable = [Answerable(understand(question)[0], passage)]
    judges = Judges(
        Reranker(DEFAULTS.reranker_model), None, Similarity(LocalEmbedder(DEFAULTS.embedding_model))
    )
    return quoting.choose(judges, answerable, [passage], FITTED.quoting).text


def test_a_sentence_comes_with_the_one_it_leans_on():
    text = "We are a lender. Offices vary. A recast lowers your payment. It costs $200. Parking is free."
    assert "A recast lowers your payment. It costs $200." in quote("What costs $200?", text)


def test_a_list_is_read_with_its_lead_and_without_its_bullets():
    text = "Bring these documents to closing:\n- A photo ID\n- A cashier's check"
    assert (
        quote("What documents do I bring?", text)
        == "Bring these documents to closing: A photo ID. A cashier's check."
    )


def test_an_overlong_sentence_ends_at_a_clause():
    said = quote(
        "What does escrow pay?", "Escrow pays " + "the county property tax bill, " * 30 + "and no more."
    )
    assert said.endswith("tax bill.")
    assert len(said.split()) <= 60
