"""Passages as LlamaIndex nodes, in the one shape that both stores keep."""

from collections.abc import Sequence
from uuid import uuid4

from llama_index.core.schema import BaseNode, MetadataMode, TextNode
from llama_index.core.vector_stores.types import FilterOperator, MetadataFilter
from qdrant_edge import SparseVector

from retrieval.codes import with_code_terms
from retrieval.filters import Scope
from retrieval.types import Passage
from retrieval.words import bm25

DENSE, SPARSE = "text-dense", "text-sparse-new"
KEYWORD_FIELDS = ("source", "tags")


def to_node(passage: Passage, embedding: list[float]) -> TextNode:
    metadata = {
        "heading": passage.heading,
        "source": passage.source,
        "page": passage.page,
        "position": passage.position,
        "sentence_vectors": passage.sentence_vectors,
        "tags": [f"{key}={value}" for key, value in passage.tags.items()],
    }
    return TextNode(
        id_=str(uuid4()),
        text=passage.text,
        embedding=embedding,
        metadata=metadata,
        excluded_embed_metadata_keys=[key for key in metadata if key != "heading"],
        metadata_template="{value}",
    )


def indexed_text(node: BaseNode) -> str:
    return node.get_content(MetadataMode.EMBED)


def to_passage(node: BaseNode) -> Passage:
    fields = node.metadata
    return Passage(
        id=node.node_id,
        source=fields["source"],
        page=fields["page"],
        heading=fields["heading"],
        text=node.get_content(),
        tags=dict(tag.split("=", 1) for tag in fields["tags"]),
        position=fields["position"],
        sentence_vectors=fields.get("sentence_vectors", ""),
    )


def from_sources(sources: Sequence[str]) -> MetadataFilter:
    return MetadataFilter(key="source", value=list(sources), operator=FilterOperator.IN)


def within(scope: Scope, sources: Sequence[str]) -> list[MetadataFilter]:
    """Older servers cannot match a prefix, so a bound on the source lists the `sources` that it admits."""
    if scope.bounds_source:
        return [from_sources(sources)]
    return [MetadataFilter(key="tags", value=f"{key}={value}") for key, value in scope.tags]


def sparse_passage(text: str) -> SparseVector:
    return bm25().embed_document(with_code_terms(text))


def sparse_question(text: str) -> SparseVector:
    return bm25().embed_query(text)
