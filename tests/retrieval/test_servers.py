"""A Qdrant server and an embedding endpoint: outages, several machines, and other programs' collections."""

import pytest
from llama_index.core.schema import TextNode
from llama_index.vector_stores.qdrant import QdrantVectorStore
from pydantic import SecretStr
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse
from qdrant_client.models import StrictModeConfig

from retrieval.errors import RetrievalError, UnreachableError
from retrieval.library import Library, has_documents
from retrieval.models.embedders import LocalEmbedder
from retrieval.settings import RetrievalSettings
from retrieval.stores import lease, locking, server
from retrieval.writer import IndexWriter
from tests.retrieval.conftest import STORES, store_settings, texts, until
from tests.retrieval.documents import index, one, put
from tests.retrieval.endpoint import KEY


@pytest.fixture(params=STORES[1:])
def settings(request, tmp_path):
    with store_settings(request.param, tmp_path / "home") as settings:
        yield settings


@pytest.fixture
def elsewhere(settings, tmp_path):
    return settings.model_copy(update={"home": tmp_path / "another machine"})


async def test_another_machine_sees_the_documents_and_their_vocabulary(settings, elsewhere, opened):
    index(settings)
    library = opened(elsewhere)
    assert library.vocabulary() == ["Acme", "Zenith"]
    assert library.generation == opened(settings).generation
    assert (await library.search("Do I need flood insurance?")).status == "found"


def test_two_machines_cannot_ingest_at_once(settings, elsewhere, monkeypatch):
    monkeypatch.setattr(locking, "WAIT_S", 0)
    with IndexWriter(settings), pytest.raises(RetrievalError, match="Another ingest"):
        index(elsewhere, one("New."))
    assert index(elsewhere, one("New."))


async def test_a_stalled_ingest_is_undone_by_the_next_and_cannot_publish(
    settings, elsewhere, opened, monkeypatch
):
    index(settings, one("Old."))
    with IndexWriter(settings) as stalled:
        put(stalled, "note.md", {"Note": "Lost."})
        put(stalled, "note.md", {"Note": "Lost too."})
        later = lease.time() + 10 * lease.TERM_S
        monkeypatch.setattr(lease, "time", lambda: later)
        index(elsewhere, one("Other.", "other.md"))
        with pytest.raises(RetrievalError, match="took over"):
            stalled.publish()
    assert await texts(opened(settings)) == ["Old.", "Other."]


async def test_a_server_that_was_down_at_the_start_is_used_once_it_is_up(tmp_path, opened, monkeypatch):
    def down(*_, **__):
        raise ResponseHandlingException(ConnectionRefusedError())

    with store_settings("memory", tmp_path) as settings:
        index(settings, one("Back."))
        client = server.connect(settings, 1)
        with monkeypatch.context() as patch:
            patch.setattr(client, "collection_exists", down)
            library = opened(settings)
            assert (await library.search("note")).status == "unavailable"
        await until(lambda: library.generation)
        with monkeypatch.context() as patch:
            patch.setattr(client, "query_batch_points", down)
            assert "Cannot reach the Qdrant server" in (await library.search("note")).reason
        assert await texts(library, "note") == ["Back."]


@pytest.mark.parametrize("fault", [503, "hang"])
async def test_a_broken_server_is_an_outage_and_not_an_empty_index(
    tmp_path, endpoint, opened, fault, monkeypatch
):
    monkeypatch.setattr(server, "READ_TIMEOUT_S", 1)
    endpoint.fault = fault
    settings = RetrievalSettings(home=tmp_path, qdrant_url=endpoint.url)
    library = opened(settings)
    evidence = await library.search("Do I need flood insurance?")
    assert (evidence.status, library.is_empty, has_documents(settings)) == ("unavailable", False, True)
    assert "Qdrant" in evidence.reason
    with pytest.raises(UnreachableError, match="Qdrant"):
        library.retriever().retrieve("Do I need flood insurance?")


def test_a_wrong_qdrant_key_is_named_at_the_start(tmp_path, endpoint):
    endpoint.fault = 403
    with pytest.raises(RetrievalError, match="QDRANT_API_KEY"):
        Library.open(RetrievalSettings(home=tmp_path, qdrant_url=endpoint.url))


@pytest.mark.parametrize("fault", [500, 429, "hang"])
async def test_the_embedding_endpoint_fails_and_recovers(
    tmp_path, endpoint, endpoint_settings, opened, fault
):
    settings = RetrievalSettings(home=tmp_path, **endpoint_settings)
    index(settings)
    library = opened(settings)
    endpoint.fault = fault
    assert (await library.search("Do I need flood insurance?")).status == "unavailable"
    endpoint.fault = None
    assert "flood zone" in (await library.search("Do I need flood insurance?")).passages[0].text


def test_the_openai_key_is_never_sent_to_the_embedding_endpoint(tmp_path, endpoint_settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(RetrievalError, match="answered 401"):
        Library.open(RetrievalSettings(home=tmp_path, **endpoint_settings | {"embedding_api_key": None}))


def test_a_wrong_embedding_key_is_named_at_the_start(tmp_path, endpoint_settings):
    settings = RetrievalSettings(
        home=tmp_path, **endpoint_settings | {"embedding_api_key": SecretStr("wrong")}
    )
    with pytest.raises(RetrievalError, match="VOICE_RAG_EMBEDDING_API_KEY"):
        Library.open(settings)


@pytest.fixture
def foreign(settings):
    """Settings that name the model of a collection built with plain LlamaIndex."""
    filler = "The committee met on a Tuesday and noted the minutes. " * 60
    pages = {
        "guide.pdf": f"{filler}Escrow accounts pay the property tax. {filler}",
        "pets.pdf": "Dogs need a lead.",
    }
    embedder = LocalEmbedder(settings.embedding_model)
    nodes = [
        TextNode(
            text=text,
            embedding=embedder.question(text).tolist(),
            metadata={"file_name": name, "page_label": "7"},
        )
        for name, text in pages.items()
    ]
    QdrantVectorStore(settings.qdrant_collection, client=server.connect(settings, 30)).add(nodes)
    return settings.model_copy(update={"embedding_model": settings.embedding_model})


async def test_a_plain_llama_index_collection_is_searched_as_it_is(foreign, opened):
    library, question = opened(foreign), "What pays the property tax?"
    quote = await library.quote(question, await library.search(question))
    assert "Escrow accounts pay the property tax." in quote.text
    assert (quote.passage.source, quote.passage.page) == ("guide.pdf", 7)
    for boundary in ({"source": "pets.pdf"}, {"file_name": "pets.pdf"}):
        assert await texts(library.scoped(boundary), question) == ["Dogs need a lead."]


async def test_a_plain_collection_that_is_edited_in_place_gives_its_new_text(foreign, opened):
    library, question = opened(foreign), "Do dogs need a lead?"
    before = await library.search(question)
    assert (await library.search(question)).generation == before.generation
    edited = TextNode(
        id_=before.passages[0].id,
        text="Dogs need no lead.",
        embedding=LocalEmbedder(foreign.embedding_model).question("Dogs need no lead.").tolist(),
        metadata={"file_name": "pets.pdf"},
    )
    QdrantVectorStore(foreign.qdrant_collection, client=server.connect(foreign, 30)).add([edited])
    after = await library.search(question)
    assert after.passages[0].text == "Dogs need no lead."
    assert after.generation != before.generation


async def test_a_strict_server_is_never_asked_to_filter_on_a_field_without_an_index(
    foreign, opened, monkeypatch
):
    client = server.connect(foreign, 30)
    described, query_points = client.get_collection(foreign.qdrant_collection), client.query_points
    described.config.strict_mode_config = StrictModeConfig(enabled=True, unindexed_filtering_retrieve=False)

    def strict_query(*args, query_filter=None, **kwargs):
        if query_filter and query_filter.must:
            raise UnexpectedResponse(400, "Bad Request", b"Index required but not found", {})
        return query_points(*args, **kwargs)

    monkeypatch.setattr(client, "get_collection", lambda *_, **__: described)
    monkeypatch.setattr(client, "query_points", strict_query)
    monkeypatch.setattr(server, "connect", lambda *_: client)
    assert await texts(opened(foreign).scoped({"file_name": "pets.pdf"})) == ["Dogs need a lead."]


def test_a_plain_collection_is_never_written_to(foreign):
    for rebuild in (False, True):
        with pytest.raises(RetrievalError, match="only searched"), IndexWriter(foreign, rebuild=rebuild):
            pass
    assert server.connect(foreign, 30).count(foreign.qdrant_collection).count == 2


def test_a_plain_collection_needs_its_own_model_named(settings, foreign, endpoint_settings):
    for wrong in (settings, foreign.model_copy(update=endpoint_settings)):
        with pytest.raises(RetrievalError, match="VOICE_RAG_EMBEDDING_MODEL"):
            Library.open(wrong)
