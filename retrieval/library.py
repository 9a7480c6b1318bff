"""The documents, as a call sees them."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from retrieval.catalog import Catalog, Contents
from retrieval.errors import RetrievalError, UnreachableError
from retrieval.filters import Scope, parse_boundary
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Answerable, Evidence, Filters, Message, Passage, Preview, Quote, Topic

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever

    from retrieval.engine import Engine
    from retrieval.models.transformer import Vector


def has_documents(settings: RetrievalSettings) -> bool:
    """Whether the user has an index, without loading a model. An outage is not taken for an empty index."""
    with closing(open_shelf(settings)) as shelf:
        try:
            return bool(shelf.catalog().sources)
        except RetrievalError:  # Opening the library says what is wrong.
            return True


def _as_asked(question: str, history: Sequence[Message], passage: Passage) -> Answerable:
    """For a passage that did not come from a search for this question."""
    from retrieval.question import understand

    return Answerable(understand(question, history)[0], passage)


class Library:
    """Safe to share among threads and event loops. Only `open`, `embed` and `close` block."""

    def __init__(self, engine: Engine, scope: Scope) -> None:
        self._engine = engine
        self._scope = scope

    @classmethod
    def open(
        cls, settings: RetrievalSettings, places: Sequence[str] = (), *, reads_twice: bool = True
    ) -> Library:
        """A wrong key, model or index raises; a server that is down only makes searches `unavailable`.

        With `places`, only the documents from those paths and URLs are served. A language model
        judges the passages for itself, so its searches can be spared the second reading.
        """
        from retrieval.engine import Engine

        scope = Scope(places=frozenset(places)).narrowed(parse_boundary(settings.filter))
        return cls(Engine(settings, reads_twice=reads_twice), scope)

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
        """The passages for a question, at most 760 words. An outage is a status, never an exception."""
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
        """The one to three sentences that best answer, or that many for each half of a double question.

        None if nothing matched. Where the search is unsure, they are those of its first topic.
        """
        if evidence.status != "found" or not evidence.passages:
            return None
        if evidence.topics:
            return await self.quote_topic(question, evidence.topics[0])
        answerable = evidence.answerable or [_as_asked(question, history, evidence.passages[0])]
        return await self._engine.quote(answerable, evidence.passages)

    async def quote_topic(self, question: str, topic: Topic) -> Quote:
        """What to say once the caller has taken an offer. `question` is the one that led to the offer."""
        passage = topic.passage
        answerable = (
            Answerable(topic.question, passage) if topic.question else _as_asked(question, (), passage)
        )
        return await self._engine.quote([answerable], topic.section) or Quote(passage.text, passage)

    async def pick_topic(self, words: str, topics: Sequence[Topic]) -> Topic | None:
        """The offered topic that the caller's next words mean, or None if they are about something else."""
        return await self._engine.pick_topic(words, topics, self._scope)

    def embed(self, texts: Sequence[str]) -> Vector:
        """A unit vector for each text, from the index's embedding model. It blocks."""
        return self._engine.embed(texts)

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

    def sources(self) -> list[str]:
        """The documents' paths and addresses."""
        return list(self._contents().sources)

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
