"""The whole search as a LlamaIndex retriever."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from llama_index.core.async_utils import asyncio_run
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from retrieval.errors import UnreachableError
from retrieval.filters import Scope
from retrieval.types import Evidence, Message, Passage, Preview

if TYPE_CHECKING:
    from retrieval.engine import Engine


@dataclass
class CallQuery(QueryBundle):
    """A question from a call. Nodes cannot say how sure a search is, so it also gets the `evidence`."""

    history: Sequence[Message] = ()
    preview: Preview | None = None
    evidence: Evidence = Evidence("unavailable")  # noqa: RUF009 (it is frozen)


class DocumentRetriever(BaseRetriever):
    """Gives the passages that answer a question, best first, or none if the documents do not cover it.

    An outage raises `UnreachableError`, so that it is never taken for a question with no answer.
    """

    def __init__(self, engine: Engine, scope: Scope) -> None:
        super().__init__()
        self._engine = engine
        self._scope = scope

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        nodes: list[NodeWithScore] = asyncio_run(self._aretrieve(query_bundle))
        return nodes

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        query = query_bundle if isinstance(query_bundle, CallQuery) else CallQuery(query_bundle.query_str)
        evidence = await self._engine.search(query.query_str, query.history, self._scope, query.preview)
        query.evidence = evidence
        if evidence.status == "unavailable":
            raise UnreachableError(evidence.reason)
        if evidence.status == "no_match":
            return []
        return [_scored_node(passage, evidence.confidence) for passage in evidence.passages]


def _scored_node(passage: Passage, confidence: float) -> NodeWithScore:
    """A model that reads the node sees where it is from, but neither its tags nor the confidence."""
    place = {"source": passage.source, "page": passage.page, "heading": passage.heading}
    unread = {"tags": dict(passage.tags), "confidence": confidence}
    node = TextNode(
        id_=passage.id,
        text=passage.text,
        metadata=place | unread,
        excluded_llm_metadata_keys=list(unread),
        excluded_embed_metadata_keys=list(unread),
    )
    return NodeWithScore(node=node, score=passage.score)
