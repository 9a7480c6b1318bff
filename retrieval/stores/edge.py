"""Qdrant Edge as a LlamaIndex vector store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import qdrant_edge as edge
from llama_index.core.schema import BaseNode, TextNode
from llama_index.core.vector_stores.types import (
    BasePydanticVectorStore,
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    VectorStoreQuery,
    VectorStoreQueryMode,
    VectorStoreQueryResult,
)
from pydantic import PrivateAttr

from retrieval.stores.nodes import (
    DENSE,
    KEYWORD_FIELDS,
    SPARSE,
    indexed_text,
    sparse_passage,
    sparse_question,
)

# Candidates come from the int8 vectors, and are scored again with the exact ones.
RESCORED = edge.SearchParams(quantization=edge.QuantizationSearchParams(rescore=True, oversampling=2))


def create_shard(folder: Path, dimensions: int) -> edge.EdgeShard:
    """No HNSW graph: it is slow to build, and a scan of int8 vectors is quick (benchmarks.search_scale).

    No write-ahead log either, since an unfinished draft is thrown away.
    """
    folder.mkdir()
    config = edge.EdgeConfig(
        vectors={DENSE: edge.EdgeVectorParams(dimensions, edge.Distance.Dot)},
        sparse_vectors={SPARSE: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
        hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=16, full_scan_threshold=10_000),
        quantization_config=edge.ScalarQuantizationConfig(edge.ScalarType.Int8),
        optimizers=edge.EdgeOptimizersConfig(indexing_threshold=5_000, default_segment_number=1),
        max_search_threads=1,
        wal_enabled=False,
    )
    shard = edge.EdgeShard.create(str(folder), config)
    for name in KEYWORD_FIELDS:
        shard.update(edge.UpdateOperation.create_field_index(name, edge.PayloadSchemaType.Keyword))
    return shard


def _condition(each: MetadataFilter | MetadataFilters) -> edge.FieldCondition:
    if not isinstance(each, MetadataFilter) or each.operator not in (FilterOperator.EQ, FilterOperator.IN):
        raise NotImplementedError("Only a flat list of EQ and IN filters is supported.")
    value: Any = each.value
    match = edge.MatchAny(value) if each.operator == FilterOperator.IN else edge.MatchValue(value)
    return edge.FieldCondition(each.key, match=match)


def _filter(filters: MetadataFilters | None) -> edge.Filter | None:
    return edge.Filter(must=[_condition(each) for each in filters.filters]) if filters else None


def _node(point: edge.ScoredPoint | edge.Record) -> TextNode:
    payload = dict(point.payload or {})
    return TextNode(id_=str(point.id), text=payload.pop("text"), metadata=payload)


class EdgeVectorStore(BasePydanticVectorStore):
    stores_text: bool = True
    _shard: edge.EdgeShard = PrivateAttr()

    def __init__(self, shard: edge.EdgeShard) -> None:
        super().__init__(stores_text=True)
        self._shard = shard

    @property
    def client(self) -> edge.EdgeShard:
        return self._shard

    def add(self, nodes: Sequence[BaseNode], **_: Any) -> list[str]:
        points = [
            edge.Point(
                node.node_id,
                {DENSE: node.get_embedding(), SPARSE: sparse_passage(indexed_text(node))},
                {**node.metadata, "text": node.get_content()},
            )
            for node in nodes
        ]
        self._shard.update(edge.UpdateOperation.upsert_points(points))
        return [node.node_id for node in nodes]

    def delete(self, ref_doc_id: str, **_: Any) -> None:
        """A document's id is its source."""
        of_source = edge.Filter(must=[_condition(MetadataFilter(key="source", value=ref_doc_id))])
        self._shard.update(edge.UpdateOperation.delete_points_by_filter(of_source))

    def get_nodes(
        self, node_ids: list[str] | None = None, filters: MetadataFilters | None = None, limit: int = 9999
    ) -> list[BaseNode]:
        if node_ids is not None:
            raise NotImplementedError("Nodes are chosen by filter.")
        records, _ = self._shard.scroll(
            edge.ScrollRequest(limit=limit, filter=_filter(filters), with_payload=True)
        )
        return [_node(record) for record in records]

    def query(self, query: VectorStoreQuery, **_: Any) -> VectorStoreQueryResult:
        if query.mode == VectorStoreQueryMode.SPARSE:
            nearest = edge.Query.Nearest(sparse_question(query.query_str or ""), SPARSE)
        else:
            nearest = edge.Query.Nearest(query.query_embedding or [], DENSE)
        request = edge.QueryRequest(
            query.similarity_top_k,
            query=nearest,
            filter=_filter(query.filters),
            with_payload=True,
            params=RESCORED,
        )
        points = self._shard.query(request)
        return VectorStoreQueryResult([_node(point) for point in points], [point.score for point in points])
