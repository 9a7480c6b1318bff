"""One ingest at a time across machines: a point on the server that its holder keeps renewing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from time import time

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ApiException

from retrieval.errors import RetrievalError
from retrieval.stores.locking import wait_for_turn

POINT = 1
TERM_S = 60


class Lease:
    def __init__(self, client: QdrantClient, collection: str, holder: str) -> None:
        self._client, self._collection, self._holder = client, collection, holder

    def _read(self) -> tuple[str, float]:
        payload = (
            next((point.payload for point in self._client.retrieve(self._collection, [POINT])), None) or {}
        )
        return payload.get("holder", ""), payload.get("until", 0)

    def _write(self, instead_of: str, until: float) -> None:
        """Compare and swap: of two machines that saw the same holder, the server lets one through."""
        point = models.PointStruct(id=POINT, vector={}, payload={"holder": self._holder, "until": until})
        unchanged = models.Filter(
            must=[models.FieldCondition(key="holder", match=models.MatchValue(value=instead_of))]
        )
        self._client.upsert(self._collection, [point], update_filter=unchanged)

    def _take(self) -> bool:
        holder, until = self._read()
        if holder != self._holder and until > time():
            return False
        self._write(holder, time() + TERM_S)
        return self._read()[0] == self._holder

    def require(self) -> None:
        if self._read()[0] != self._holder:
            raise RetrievalError(
                "Another ingest took over this index while this one was stalled: run it again."
            )

    @contextmanager
    def held(self, on_wait: Callable[[], None]) -> Iterator[None]:
        self._client.create_payload_index(self._collection, "holder", models.PayloadSchemaType.KEYWORD)
        wait_for_turn(self._take, on_wait)
        done = Event()

        def renew() -> None:
            while not done.wait(TERM_S / 4):
                with suppress(ApiException):
                    self._write(self._holder, time() + TERM_S)

        renewer = Thread(target=renew, name="ingest-lease", daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            with suppress(ApiException):  # It lapses by itself.
                self._write(self._holder, 0)
