"""The search inside a stock LlamaIndex query engine."""

from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine

from retrieval.retriever import DocumentRetriever

QUESTION = "How much is the appraisal fee?"


def query_engine(library):
    """The mock model answers with its prompt."""
    return RetrieverQueryEngine.from_args(library.retriever(), llm=MockLLM())


def test_a_query_engine_reads_the_passages_within_the_boundary(library):
    response = query_engine(library.scoped({"tenant": "zenith"})).query(QUESTION)
    assert "The Zenith appraisal fee is $900." in str(response)
    assert [node.metadata["source"] for node in response.source_nodes] == ["zenith/fees.md"]


async def test_sync_and_async_queries_give_what_a_turn_is_given(library):
    engine, evidence = query_engine(library), await library.search(QUESTION)
    for response in (await engine.aquery(QUESTION), engine.query(QUESTION)):
        found = [(node.text, node.score) for node in response.source_nodes]
        assert found == [(passage.text, passage.score) for passage in evidence.passages]


async def test_a_turn_searches_through_the_retriever(library, monkeypatch):
    asked, aretrieve = [], DocumentRetriever.aretrieve

    async def watched(self, query):
        asked.append(query.query_str)
        return await aretrieve(self, query)

    monkeypatch.setattr(DocumentRetriever, "aretrieve", watched)
    assert (await library.search(QUESTION)).passages
    assert asked == [QUESTION]


def test_a_question_that_is_not_covered_retrieves_nothing(library):
    assert library.retriever().retrieve("How do I roast a chicken?") == []
