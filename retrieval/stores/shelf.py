"""A shelf holds the generations of one index: it names the current one, opens it, and takes the next."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from retrieval.catalog import Catalog
from retrieval.settings import RetrievalSettings

if TYPE_CHECKING:
    from llama_index.core.schema import BaseNode

    from retrieval.stores.snapshot import Snapshot


class Draft(Protocol):
    """The passages of the next generation, which no reader sees until its catalog is published."""

    name: str

    def add(self, nodes: Sequence[BaseNode]) -> None: ...
    def remove(self, sources: Sequence[str]) -> None: ...
    def finish(self) -> None: ...
    def close(self) -> None: ...


class Shelf(Protocol):
    place: str

    def generation(self) -> str:
        """The current generation, cheaply; empty if there is none."""

    def catalog(self) -> Catalog: ...
    def open(self) -> Snapshot: ...
    def locked(self, on_wait: Callable[[], None]) -> AbstractContextManager[None]: ...
    def draft(self, base: Catalog, dimensions: int) -> Draft:
        """A draft that starts as `base`; `dimensions` matters only when that has no store."""

    def publish(self, catalog: Catalog) -> None: ...
    def sweep(self) -> None:
        """Delete whatever the current generation does not need. The caller holds the lock."""

    def close(self) -> None: ...


def open_shelf(settings: RetrievalSettings) -> Shelf:
    if settings.qdrant_url:
        from retrieval.stores.server import ServerShelf

        return ServerShelf(settings)
    from retrieval.stores.folder import FolderShelf

    return FolderShelf(settings.home / "index")
