"""Building the next generation of the index."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self
from uuid import uuid4

from retrieval.catalog import Catalog, SourceRecord, UnreadableIndexError
from retrieval.errors import RetrievalError
from retrieval.settings import RetrievalSettings
from retrieval.stores.folder import FolderShelf
from retrieval.stores.shelf import Draft, Shelf, open_shelf
from retrieval.types import Passage

if TYPE_CHECKING:
    from retrieval.models.embedders import Embedder
    from retrieval.models.transformer import Vector

BATCH = 64
BATCHES_AHEAD = 8


def list_sources(settings: RetrievalSettings) -> Mapping[str, SourceRecord]:
    """What is indexed now. It takes no lock and loads no model."""
    with closing(open_shelf(settings)) as shelf:
        return shelf.catalog().sources


def verify_index(settings: RetrievalSettings) -> None:
    """Raises `RetrievalError` if the index is damaged."""
    with closing(open_shelf(settings)) as shelf:
        _verify(shelf, shelf.catalog())


def _verify(shelf: Shelf, catalog: Catalog) -> None:
    """A server looks after its own files."""
    if isinstance(shelf, FolderShelf):
        shelf.verify(catalog)


def _embedded(embedder: Embedder, batch: list[Passage]) -> tuple[list[Passage], Vector]:
    """The passages as they are stored, and a vector for each. An endpoint is not asked for every sentence."""
    from retrieval.models.embedders import LocalEmbedder
    from retrieval.models.sentence_vectors import packed
    from retrieval.models.transformer import on_all_cores

    def with_sentences(passage: Passage) -> Passage:
        is_local = isinstance(embedder, LocalEmbedder)
        return replace(passage, sentence_vectors=packed(embedder, passage) if is_local else "")

    return on_all_cores(with_sentences, batch), embedder.passages([each.titled_text for each in batch])


class IndexWriter:
    """Holds the ingest lock for a `with` block. Readers see nothing of its changes until `publish`.

    With `rebuild`, every stored passage that is not put or removed is embedded again with the current model;
    a catalog that cannot be read starts empty. Where only the passages are damaged, the sources keep their
    records with no digest, which marks them to be read again.
    """

    def __init__(
        self,
        settings: RetrievalSettings,
        rebuild: bool = False,
        on_wait: Callable[[], None] = lambda: None,
        on_progress: Callable[[int], None] = lambda passages: None,
    ) -> None:
        self._settings = settings
        self._rebuild = rebuild
        self._on_wait = on_wait
        self._on_progress = on_progress
        self._stack = ExitStack()
        self._draft: Draft | None = None
        self._unreadable: UnreadableIndexError | None = None
        self._written: set[str] = set()
        self._waiting: list[Passage] = []
        self._embedding: deque[Future[tuple[list[Passage], Vector]]] = deque()

    def __enter__(self) -> Self:
        with self._reporting(), ExitStack() as stack:
            self._shelf = stack.enter_context(closing(open_shelf(self._settings)))
            stack.enter_context(self._shelf.locked(self._on_wait))
            self._base = self._current()
            self._sources = dict(self._base.sources)
            if is_damaged := self._is_damaged():
                self._sources = {
                    source: replace(record, digest="", passages=0) for source, record in self._sources.items()
                }
            if self._rebuild or is_damaged or not self._sources:
                self._base = replace(self._base, store="", sources={})
            with suppress(UnreadableIndexError):
                self._shelf.sweep()
            stack.callback(self._sweep)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def sources(self) -> Mapping[str, SourceRecord]:
        return self._sources

    def put(self, record: SourceRecord, passages: Iterable[Passage]) -> None:
        """Add or replace a source. Of each passage, only the page, heading and text are read."""
        with self._reporting():
            self.remove(record.source)
            self._written.add(record.source)
            count = 0
            for count, passage in enumerate(passages, 1):
                self._waiting.append(
                    replace(passage, source=record.source, tags=record.tags, position=count - 1)
                )
                if len(self._waiting) == BATCH:
                    self._advance(BATCHES_AHEAD)
            self._sources[record.source] = replace(record, passages=count)

    def touch(self, record: SourceRecord) -> None:
        """Update a source's record, keeping its passages and their tags."""
        known = self._sources[record.source]
        self._sources[record.source] = replace(record, passages=known.passages, tags=known.tags)

    def remove(self, source: str) -> None:
        with self._reporting():
            if source in self._written:
                self._advance(0)
            record = self._sources.pop(source, None)
            if record and record.passages and (source in self._written or source in self._base.sources):
                self._open_draft().remove([source])

    def publish(self) -> bool:
        """Make the changes current, all at once. False if there were none."""
        with self._reporting():
            if self._unreadable and not self._sources:
                raise self._unreadable
            if self._rebuild:
                self._carry_over()
            self._advance(0)
            if self._draft is None and self._sources == self._base.sources and not self._rebuild:
                return False
            if self._draft is not None:
                self._draft.finish()
            store = self._draft.name if self._draft else self._base.store
            number = self._base.number + 1
            generation = f"{number}-{uuid4().hex[:8]}"
            self._shelf.publish(
                Catalog(generation, number, store, self._settings.embedding_model, self._sources)
            )
            return True

    def _current(self) -> Catalog:
        try:
            catalog = self._shelf.catalog()
        except UnreadableIndexError as error:
            if not self._rebuild:
                raise
            self._unreadable = error
            return Catalog()
        if not self._rebuild:
            catalog.require_encoder(self._settings.embedding_model)
        return catalog

    def _is_damaged(self) -> bool:
        try:
            _verify(self._shelf, self._base)
            if self._rebuild and self._sources:
                self._old = self._shelf.open()
        except UnreadableIndexError:
            return True
        return False

    def _carry_over(self) -> None:
        for source, record in list(self._sources.items()):
            if record.passages and source not in self._written:
                self.put(record, self._old.passages(source))

    @cached_property
    def _embedder(self) -> Embedder:
        from retrieval.models.embedders import open_embedder

        return self._stack.enter_context(closing(open_embedder(self._settings)))

    @cached_property
    def _background(self) -> ThreadPoolExecutor:
        """Two batches at once, so that no core idles between them."""
        pool = ThreadPoolExecutor(2, thread_name_prefix="ingest-embed")
        self._stack.callback(pool.shutdown, cancel_futures=True)
        return pool

    def _advance(self, ahead: int) -> None:
        """Start embedding what waits, then store batches until at most `ahead` are unfinished."""
        if self._waiting:
            batch, self._waiting = self._waiting, []
            self._embedding.append(self._background.submit(_embedded, self._embedder, batch))
        while len(self._embedding) > ahead:
            from retrieval.stores.nodes import to_node

            batch, vectors = self._embedding.popleft().result()
            self._open_draft(vectors.shape[1]).add([*map(to_node, batch, vectors.tolist(), strict=True)])
            self._on_progress(len(batch))

    def _open_draft(self, dimensions: int = 0) -> Draft:
        if self._draft is None:
            self._draft = self._stack.enter_context(closing(self._shelf.draft(self._base, dimensions)))
        return self._draft

    def _sweep(self) -> None:
        with suppress(RetrievalError, OSError):  # The next ingest sweeps again.
            self._shelf.sweep()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RetrievalError(
                f"Cannot write the index in {self._settings.home} ({error.strerror or 'copying failed'}), "
                "so it is unchanged: "
                "free some space, or set VOICE_RAG_HOME to a folder you can write to."
            ) from error
