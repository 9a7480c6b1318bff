"""Generations of an index on a Qdrant server.

The named collection holds only the catalog, whose head is one point: writing it publishes a generation.
Passages live in a second collection, each marked with the generations in which it was born and died, so an
ingest writes only what changed and readers of the current generation see none of it.
"""

import hashlib
import re
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any
from uuid import NAMESPACE_URL, uuid4, uuid5

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from retrieval.catalog import Catalog
from retrieval.errors import RetrievalError
from retrieval.settings import RetrievalSettings
from retrieval.stores.connection import connect, reaching
from retrieval.stores.lease import Lease
from retrieval.stores.locking import file_locked

if TYPE_CHECKING:
    from llama_index.core.schema import BaseNode
    from llama_index.vector_stores.qdrant import QdrantVectorStore

    from retrieval.stores.snapshot import Snapshot

HEAD = 0
ALIVE = 2**31
LINES_A_PART = 500
READ_TIMEOUT_S, WRITE_TIMEOUT_S = 2, 120


def _where(*conditions: models.Condition) -> models.Filter:
    return models.Filter(must=list(conditions))


def _between(key: str, **bounds: int) -> models.FieldCondition:
    return models.FieldCondition(key=key, range=models.Range(**bounds))


def _part_ids(generation: str, count: int) -> list[str]:
    return [str(uuid5(NAMESPACE_URL, f"{generation}/{n}")) for n in range(count)]


def _vector_store(client: QdrantClient, collection: str) -> QdrantVectorStore:
    from llama_index.vector_stores.qdrant import QdrantVectorStore

    from retrieval.stores import nodes

    def encoder(
        encode: Callable[[str], Any],
    ) -> Callable[[list[str]], tuple[list[list[int]], list[list[float]]]]:
        def encode_all(texts: list[str]) -> tuple[list[list[int]], list[list[float]]]:
            vectors = [encode(text) for text in texts]
            return [vector.indices for vector in vectors], [vector.values for vector in vectors]

        return encode_all

    return QdrantVectorStore(
        collection,
        client=client,
        enable_hybrid=True,
        dense_vector_name=nodes.DENSE,
        sparse_vector_name=nodes.SPARSE,
        sparse_doc_fn=encoder(nodes.sparse_passage),
        sparse_query_fn=encoder(nodes.sparse_question),
    )


class ServerDraft:
    def __init__(self, client: QdrantClient, name: str, number: int, lease: Lease) -> None:
        self.name = name
        self._client, self._number, self._lease = client, number, lease
        self._store = _vector_store(client, name)

    @reaching()
    def add(self, nodes: Sequence[BaseNode]) -> None:
        self._lease.require()
        for node in nodes:
            node.metadata.update(born=self._number, died=ALIVE)
            node.excluded_embed_metadata_keys += ["born", "died"]
        self._store.add(list(nodes))

    @reaching()
    def remove(self, sources: Sequence[str]) -> None:
        self._lease.require()
        of_sources = models.FieldCondition(key="source", match=models.MatchAny(any=list(sources)))
        self._client.set_payload(
            self.name, {"died": self._number}, _where(of_sources, _between("died", gte=ALIVE))
        )

    def finish(self) -> None:
        """Every write has waited for the server."""

    def close(self) -> None:
        """The shelf owns the connection."""


class ServerShelf:
    def __init__(self, settings: RetrievalSettings) -> None:
        self._settings = settings
        self._name = settings.qdrant_collection
        self._client = connect(settings, READ_TIMEOUT_S)
        self.place = f"Qdrant server, collection {self._name}"
        # One process at a time holds this home's file lock, so it may take over this home's lease at once.
        self._holder = hashlib.sha256(
            f"{socket.gethostname()} {settings.home.resolve()}".encode()
        ).hexdigest()

    def _is_foreign(self) -> bool:
        """Our own catalog has no vectors."""
        exists = self._client.collection_exists(self._name)
        return exists and bool(self._client.get_collection(self._name).config.params.vectors)

    def _refuse_foreign(self) -> None:
        if self._is_foreign():
            raise RetrievalError(
                f"The collection {self._name} was built by another program, so it is only searched: "
                "set VOICE_RAG_QDRANT_COLLECTION to a new name to keep documents of your own."
            )

    def _head(self) -> dict[str, Any]:
        if not self._client.collection_exists(self._name):
            return {}
        payload = next((point.payload for point in self._client.retrieve(self._name, [HEAD])), None) or {}
        return payload if "parts" in payload else {}

    @reaching()
    def generation(self) -> str:
        if head := self._head():
            return str(head["generation"])
        count = self._client.get_collection(self._name).points_count if self._is_foreign() else 0
        return f"external-{count}" if count else ""

    @reaching()
    def catalog(self) -> Catalog:
        if not (head := self._head()):
            self._refuse_foreign()
            return Catalog()
        parts = (
            self._client.retrieve(self._name, [part]) for part in _part_ids(head["generation"], head["parts"])
        )
        return Catalog.parse(
            line for found in parts for part in found for line in (part.payload or {})["lines"]
        )

    @reaching()
    def open(self) -> Snapshot:
        from llama_index.core.vector_stores.types import FilterOperator, MetadataFilter

        from retrieval.stores.foreign import ForeignSnapshot
        from retrieval.stores.snapshot import Snapshot

        if self._is_foreign():
            return ForeignSnapshot(self._client, self._settings, self.generation())
        catalog = self.catalog()
        if not catalog.store:
            return Snapshot(catalog)
        visible = [
            MetadataFilter(key="born", value=catalog.number, operator=FilterOperator.LTE),
            MetadataFilter(key="died", value=catalog.number, operator=FilterOperator.GT),
        ]
        return Snapshot(catalog, _vector_store(self._client, catalog.store), visible, reaching)

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        with file_locked(self._settings.home / "qdrant-ingest.lock", on_wait), reaching():
            self._refuse_foreign()
            self._client.close()
            self._client = connect(self._settings, WRITE_TIMEOUT_S)
            self._create_catalog()
            self._lease = Lease(self._client, self._name, self._holder)
            with self._lease.held(on_wait):
                yield

    def _create_catalog(self) -> None:
        if not self._client.collection_exists(self._name):
            try:
                self._client.create_collection(self._name, vectors_config={})
            except UnexpectedResponse:
                if not self._client.collection_exists(self._name):  # Else another machine was first.
                    raise
        self._index(self._name, number=models.PayloadSchemaType.INTEGER)

    def _index(self, collection: str, **fields: models.PayloadSchemaType) -> None:
        """Qdrant Cloud filters only on indexed fields."""
        for field, schema in fields.items():
            self._client.create_payload_index(collection, field, schema)

    @reaching()
    def draft(self, base: Catalog, dimensions: int) -> ServerDraft:
        from retrieval.stores.nodes import DENSE, KEYWORD_FIELDS, SPARSE

        name = base.store or f"{self._name}-passages-{uuid4().hex[:12]}"
        if not base.store:
            self._client.create_collection(
                name,
                vectors_config={DENSE: models.VectorParams(size=dimensions, distance=models.Distance.DOT)},
                sparse_vectors_config={SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)},
            )
            self._index(name, **dict.fromkeys(KEYWORD_FIELDS, models.PayloadSchemaType.KEYWORD))
            self._index(name, **dict.fromkeys(("born", "died"), models.PayloadSchemaType.INTEGER))
        return ServerDraft(self._client, name, base.number + 1, self._lease)

    @reaching()
    def publish(self, catalog: Catalog) -> None:
        lines = catalog.lines()
        parts = list(iter(lambda: list(islice(lines, LINES_A_PART)), []))
        for part, content in zip(_part_ids(catalog.generation, len(parts)), parts, strict=True):
            self._write(part, lines=content, number=catalog.number)
        self._lease.require()
        head = {"generation": catalog.generation, "parts": len(parts), "current": catalog.number}
        self._write(HEAD, **head, store=catalog.store, previous_store=self._head().get("store"))

    def _write(self, point: int | str, **payload: object) -> None:
        self._client.upsert(self._name, [models.PointStruct(id=point, vector={}, payload=payload)])

    @reaching()
    def sweep(self) -> None:
        """Undo any unpublished draft. The previous generation stays, for readers yet to move."""
        self._lease.require()
        head = self._head()
        number, store = head.get("current", 0), head.get("store")
        for stale in (_between("number", lt=number - 1), _between("number", gt=number)):
            self._client.delete(self._name, _where(stale))
        if store and self._client.collection_exists(store):
            for stale in (_between("born", gt=number), _between("died", lt=number)):
                self._client.delete(store, _where(stale))
            self._client.set_payload(store, {"died": ALIVE}, _where(_between("died", gt=number, lt=ALIVE)))
        ours = re.compile(re.escape(self._name) + r"-passages-[0-9a-f]{12}")
        for collection in self._client.get_collections().collections:
            if ours.fullmatch(collection.name) and collection.name not in (store, head.get("previous_store")):
                self._client.delete_collection(collection.name)

    def close(self) -> None:
        self._client.close()
