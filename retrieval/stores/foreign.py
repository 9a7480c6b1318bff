"""A dense collection that was built with plain LlamaIndex, searched as it is and never written to."""

from collections.abc import Sequence
from hashlib import sha256

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores.types import MetadataFilter
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient, models

from retrieval.catalog import Catalog
from retrieval.errors import RetrievalError
from retrieval.filters import Scope
from retrieval.settings import RetrievalSettings
from retrieval.stores.connection import reaching
from retrieval.stores.snapshot import Snapshot
from retrieval.types import Hits, Passage

SOURCE_FIELDS = ("file_path", "file_name", "source", "url")
# A condition that the server cannot apply is checked on what comes back.
OVERFETCH = 10


class ForeignSnapshot(Snapshot):
    is_edited_in_place = True

    def __init__(self, client: QdrantClient, settings: RetrievalSettings, generation: str) -> None:
        self._name = settings.qdrant_collection
        if "embedding_model" not in settings.model_fields_set:
            raise RetrievalError(
                f"The collection {self._name} was built by another program: "
                "set VOICE_RAG_EMBEDDING_MODEL to the model that embedded it."
            )
        collection = client.get_collection(self._name)
        self._indexed_fields = set(collection.payload_schema)
        strict = collection.config.strict_mode_config
        self._needs_indexes = bool(strict and strict.enabled and strict.unindexed_filtering_retrieve is False)
        vectors = collection.config.params.vectors or {}
        name, self._vectors = next(iter(vectors.items())) if isinstance(vectors, dict) else (None, vectors)
        store = QdrantVectorStore(self._name, client=client, dense_vector_name=name)
        super().__init__(Catalog(generation), store, guard=reaching)

    def generation_of(self, passages: Sequence[Passage]) -> str:
        """Qdrant keeps no version of a collection, so the passages' own text stands in for one."""
        content = repr(sorted((each.source, each.text) for each in passages))
        return f"{self.catalog.generation}-{sha256(content.encode()).hexdigest()[:12]}"

    def is_empty(self, scope: Scope) -> bool:
        return not self.catalog.generation

    def require_dimensions(self, dimensions: int) -> None:
        if dimensions != self._vectors.size:
            raise RetrievalError(
                f"The collection {self._name} holds vectors of {self._vectors.size} numbers, but the "
                f"model gives {dimensions}: set VOICE_RAG_EMBEDDING_MODEL to the model that embedded it."
            )

    def nearest(self, vector: list[float], scope: Scope, limit: int) -> Hits:
        self.require_dimensions(len(vector))
        is_checked_here = scope.bounds_source or len(self._conditions(scope)) < len(scope.tags)
        hits = super().nearest(vector, scope, limit * OVERFETCH if is_checked_here else limit)[:limit]
        is_distance = self._vectors.distance in (models.Distance.EUCLID, models.Distance.MANHATTAN)
        return [(passage, -score if is_distance else score) for passage, score in hits]

    def matching(self, text: str, scope: Scope, limit: int) -> Hits:
        return []

    def _conditions(self, scope: Scope) -> list[MetadataFilter]:
        """Strict mode, which Qdrant Cloud turns on, refuses a filter on a field that has no index."""
        return [
            MetadataFilter(key=key, value=value)
            for key, value in scope.tags
            if key in self._indexed_fields or not self._needs_indexes
        ]

    def _passage(self, node: BaseNode) -> Passage:
        fields = {key: str(value) for key, value in node.metadata.items() if isinstance(value, str | int)}
        page = fields.get("page_label", "")
        return Passage(
            id=node.node_id,
            source=next(
                (fields[key] for key in SOURCE_FIELDS if key in fields), node.ref_doc_id or self._name
            ),
            page=int(page) if page.isdecimal() else None,
            heading="",
            text=" ".join(node.get_content().split()),
            tags=fields,
            position=1,  # Unknown, so none counts as the opening of its document.
        )
