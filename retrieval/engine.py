"""What the views of a library share: the models, the current generation, threads and recent results."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING

from cachetools import LRUCache

from retrieval import quoting, search
from retrieval.current import Current
from retrieval.errors import RetrievalError, UnreachableError
from retrieval.filters import Scope
from retrieval.models.embedders import open_embedder
from retrieval.models.reranker import Reranker
from retrieval.question import MAX_CHARACTERS, Question, understand
from retrieval.ranking import Candidate, Found, fuse, shortlist
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Evidence, Message, Preview, Quote
from retrieval.words import plain

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

logger = logging.getLogger(__name__)

DEADLINE_S = 1.5
# Most of them only wait, for a server or for the models' own threads.
THREADS = 32


def _since(start: float) -> float:
    return (perf_counter() - start) * 1000


class Engine:
    def __init__(self, settings: RetrievalSettings) -> None:
        self._settings = settings
        self._deadline = DEADLINE_S if settings.qdrant_url or settings.embedding_url else None
        self._recent: LRUCache[object, Evidence] = LRUCache(256)
        self._lock = Lock()
        with ExitStack() as stack:
            shelf = stack.enter_context(closing(open_shelf(settings)))
            self.place = shelf.place
            self._queries = stack.enter_context(ThreadPoolExecutor(THREADS, "retrieval-query"))
            self._threads = stack.enter_context(ThreadPoolExecutor(THREADS, "retrieval"))
            # The models load while this thread imports LlamaIndex and opens the index.
            self._embedder = self._threads.submit(open_embedder, settings)
            reranker = self._threads.submit(Reranker, settings.reranker_model)
            self.current = stack.enter_context(closing(Current(shelf, self._accept)))
            stack.enter_context(closing(self._embedder.result()))
            self._reranker = reranker.result()
            self._stack = stack.pop_all()

    def _accept(self, snapshot: Snapshot) -> None:
        """A trial search warms the index, and finds a wrong key or model before a caller does."""
        snapshot.catalog.require_encoder(self._settings.embedding_model)
        with suppress(UnreachableError):
            self._retrieve(snapshot, understand("Is it ready?"), Scope())

    def _retrieve(
        self, snapshot: Snapshot, question: Question, scope: Scope
    ) -> tuple[Found, list[Candidate]]:
        found = search.retrieve(snapshot, self._embedder.result(), question, scope, self._queries)
        return found, shortlist(found.question, fuse(found))

    def close(self) -> None:
        self._stack.close()

    async def search(
        self, question: str, history: Sequence[Message], scope: Scope, preview: Preview | None = None
    ) -> Evidence:
        start = perf_counter()
        snapshot = self.current.snapshot
        if snapshot is None:
            return Evidence("unavailable", timings_ms={"total": _since(start)}, reason=self.current.problem)
        if not plain(question[-MAX_CHARACTERS:]):
            return Evidence("no_match", (), snapshot.catalog.generation, {"total": _since(start)})
        understood = understand(question, history)
        key = (snapshot.catalog.generation, scope, understood)
        with self._lock:
            evidence = self._recent.get(key)
        if evidence is not None:
            return replace(evidence, timings_ms={"total": _since(start)})
        evidence = await self._search(snapshot, understood, scope, preview)
        evidence = replace(evidence, generation=snapshot.generation_of(evidence.passages))
        if evidence.status != "unavailable" and not snapshot.is_edited_in_place:
            with self._lock:
                self._recent[key] = evidence
        return replace(evidence, timings_ms={**evidence.timings_ms, "total": _since(start)})

    async def _search(
        self, snapshot: Snapshot, question: Question, scope: Scope, preview: Preview | None
    ) -> Evidence:
        """Two hops to the threads, so that a search cancelled by a newer transcript is never reranked."""
        loop, start = asyncio.get_running_loop(), perf_counter()
        try:
            async with asyncio.timeout(self._deadline):
                found, candidates = await loop.run_in_executor(
                    self._threads, self._retrieve, snapshot, question, scope
                )
        except TimeoutError:
            return Evidence(
                "unavailable", reason=f"Qdrant or the embedding endpoint gave no answer in {DEADLINE_S} s."
            )
        except RetrievalError as error:
            return Evidence("unavailable", reason=str(error))
        except Exception as error:
            logger.exception("The index could not be searched")
            return Evidence(
                "unavailable", reason=f"The index could not be searched ({type(error).__name__})."
            )
        retrieving, start = _since(start), perf_counter()
        if preview and candidates:
            await preview([each.passage for each in candidates])
        evidence = await loop.run_in_executor(self._threads, search.rerank, self._reranker, found, candidates)
        return replace(evidence, timings_ms={"retrieve": retrieving, "rerank": _since(start)})

    async def quote(self, question: str, evidence: Evidence, history: Sequence[Message]) -> Quote | None:
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, quoting.choose, self._reranker, understand(question, history), evidence.passages
        )
