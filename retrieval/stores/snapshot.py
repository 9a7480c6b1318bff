"""One generation of the index, open for reading."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from threading import Lock

from cachetools import LRUCache, cached
from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores.types import (
    BasePydanticVectorStore,
    MetadataFilter,
    MetadataFilters,
    VectorStoreQuery,
    VectorStoreQueryMode,
)

from retrieval.catalog import Catalog, Contents
from retrieval.filters import Scope
from retrieval.stores import nodes
from retrieval.types import Hits, Passage
from retrieval.words import terms


class Snapshot:
    """`store` is None while nothing has been ingested; `visible` picks this generation's nodes from it.

    `guard` turns the store's own exceptions into ours.
    """

    is_edited_in_place = False
    """Whether its passages can change while its generation does not, so that no search may be cached."""

    def __init__(
        self,
        catalog: Catalog,
        store: BasePydanticVectorStore | None = None,
        visible: Sequence[MetadataFilter] = (),
        guard: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.catalog = catalog
        self._store = store
        self._visible = visible
        self._guard = guard
        self._matches: LRUCache[tuple[str, Scope, int], Hits] = LRUCache(64)
        self._lock = Lock()
        self.contents = cached(LRUCache(64), lock=Lock())(lambda scope: Contents.of(catalog, scope))

    def generation_of(self, passages: Sequence[Passage]) -> str:
        """What an answer from these passages stays valid for."""
        return self.catalog.generation

    def is_empty(self, scope: Scope) -> bool:
        return not self.contents(scope).passages

    def nearest(self, vector: list[float], scope: Scope, limit: int) -> Hits:
        return self._query(VectorStoreQuery(query_embedding=vector, similarity_top_k=limit), scope)

    def matching(self, text: str, scope: Scope, limit: int) -> Hits:
        """Cached, since a call's history is the same for every interim transcript of a turn."""
        with self._lock:
            hits = self._matches.get((text, scope, limit)) if terms(text) else []
        if hits is None:
            query = VectorStoreQuery(query_str=text, similarity_top_k=limit, mode=VectorStoreQueryMode.SPARSE)
            hits = self._query(query, scope)
            with self._lock:
                self._matches[text, scope, limit] = hits
        return hits

    def passages(self, source: str) -> list[Passage]:
        """Every passage of one source, in order."""
        count = self.catalog.sources[source].passages
        if self._store is None or not count:
            return []
        filters = MetadataFilters(filters=[*self._visible, nodes.from_sources([source])])
        with self._guard():
            found = self._store.get_nodes(filters=filters, limit=count)  # type: ignore[call-arg]
        return sorted(map(nodes.to_passage, found), key=lambda passage: passage.position)

    def _conditions(self, scope: Scope) -> list[MetadataFilter]:
        sources = self.contents(scope).sources
        admits_all = len(sources) == len(self.catalog.sources)
        return [*self._visible, *([] if admits_all else nodes.within(scope, sources))]

    def _passage(self, node: BaseNode) -> Passage:
        return nodes.to_passage(node)

    def _query(self, query: VectorStoreQuery, scope: Scope) -> Hits:
        if self._store is None or self.is_empty(scope):
            return []
        if conditions := self._conditions(scope):
            query.filters = MetadataFilters(filters=[*conditions])
        with self._guard():
            result = self._store.query(query)
        hits = zip(map(self._passage, result.nodes or ()), result.similarities or (), strict=True)
        return [(passage, score) for passage, score in hits if scope.admits(passage.source, passage.tags)]
