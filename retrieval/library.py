"""The documents, as a call sees them."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from retrieval.catalog import Catalog, Contents
from retrieval.errors import RetrievalError, UnreachableError
from retrieval.filters import Scope, parse_boundary
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Evidence, Filters, Message, Preview, Quote, Topic

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever

    from retrieval.engine import Engine


def has_documents(settings: RetrievalSettings) -> bool:
    """Whether the user has an index, without loading a model. An outage is not taken for an empty index."""
    with closing(open_shelf(settings)) as shelf:
        try:
            return bool(shelf.catalog().sources)
        except RetrievalError:  # Opening the library says what is wrong.
            return True


class Library:
    """Safe to share among threads and event loops. Only `open` and `close` block."""

    def __init__(self, engine: Engine, scope: Scope) -> None:
        self._engine = engine
        self._scope = scope

    @classmethod
    def open(cls, settings: RetrievalSettings, places: Sequence[str] = ()) -> Library:
        """A wrong key, model or index raises; a server that is down only makes searches `unavailable`.

        With `places`, only the documents from those paths and URLs are served.
        """
        from retrieval.engine import Engine

        scope = Scope(places=frozenset(places)).narrowed(parse_boundary(settings.filter))
        return cls(Engine(settings), scope)

    def close(self) -> None:
        """Close the library and every view of it."""
        self._engine.close()

    def scoped(self, filters: Filters | None) -> Library:
        """A view with a hard boundary: later filters and views can only narrow it."""
        return Library(self._engine, self._scope.narrowed(filters))

    async def search(
        self,
        question: str,
        history: Sequence[Message] = (),
        filters: Filters | None = None,
        preview: Preview | None = None,
    ) -> Evidence:
        """The passages for a question, at most 800 words. An outage is a status, never an exception."""
        from retrieval.retriever import CallQuery

        query = CallQuery(question, history=history, preview=preview)
        with suppress(UnreachableError):  # The evidence says so.
            await self.scoped(filters).retriever().aretrieve(query)
        return query.evidence

    def retriever(self) -> BaseRetriever:
        """The whole search, within this view's boundary, for any LlamaIndex query engine or agent."""
        from retrieval.retriever import DocumentRetriever

        return DocumentRetriever(self._engine, self._scope)

    async def quote(self, question: str, evidence: Evidence, history: Sequence[Message] = ()) -> Quote | None:
        """The one to three sentences of the evidence that best answer, at most 60 words; None to decline."""
        return await self._engine.quote(question, evidence, history) if evidence.status == "found" else None

    async def quote_topic(self, question: str, topic: Topic) -> Quote:
        """What to say once the caller has taken an offer. `question` is the one that led to the offer."""
        quote = await self._engine.quote(question, Evidence("found", (topic.passage,)), ())
        return quote or Quote(topic.passage.text, topic.passage)

    async def pick_topic(self, words: str, topics: Sequence[Topic]) -> Topic | None:
        """The offered topic that the caller's next words mean, or None if they are about something else."""
        evidence = await self.search(words)
        best = evidence.passages[0] if evidence.status == "found" else None
        return next((topic for topic in topics if best and topic.passage.id == best.id), None)

    @property
    def generation(self) -> str:
        snapshot = self._engine.current.snapshot
        return snapshot.catalog.generation if snapshot else ""

    @property
    def is_empty(self) -> bool:
        snapshot = self._engine.current.snapshot
        return snapshot is not None and snapshot.is_empty(self._scope)

    @property
    def description(self) -> str:
        place, contents = self._engine.place, self._contents()
        if self._engine.current.snapshot is None:
            return f"{place}: unreachable"
        if not contents.sources:
            return f"{place}: {'empty' if self.is_empty else 'read-only'}"
        counts = {"document": len(contents.sources), "passage": contents.passages}
        return f"{place}: " + ", ".join(
            f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items()
        )

    def vocabulary(self) -> list[str]:
        """Up to 100 of the documents' own terms for the recogniser, best first."""
        return list(self._contents().vocabulary)

    def tags(self) -> dict[str, list[str]]:
        return {key: list(values) for key, values in self._contents().tags.items()}

    def suggestions(self) -> list[str]:
        """Questions that the documents answer."""
        return list(self._contents().suggestions)

    def _contents(self) -> Contents:
        snapshot = self._engine.current.snapshot
        return snapshot.contents(self._scope) if snapshot else Contents.of(Catalog(), self._scope)
