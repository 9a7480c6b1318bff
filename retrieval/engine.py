"""What the views of a library share: the models, the current generation, threads and recent results."""

import asyncio
import logging
import re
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
from retrieval.errors import UnreachableError
from retrieval.filters import Scope
from retrieval.models.embedders import open_embedder
from retrieval.models.reranker import Reranker
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Evidence, Message, Quote

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

logger = logging.getLogger(__name__)

DEADLINE_S = 1.5
THREADS = 48


class Engine:
    def __init__(self, settings: RetrievalSettings) -> None:
        self._settings = settings
        self._deadline = DEADLINE_S if settings.qdrant_url or settings.embedding_url else None
        self._recent: LRUCache[object, Evidence] = LRUCache(256)
        self._lock = Lock()
        with ExitStack() as stack:
            self._threads = stack.enter_context(ThreadPoolExecutor(THREADS, thread_name_prefix="retrieval"))
            reranker = self._threads.submit(Reranker, settings.reranker_model)
            self._embedder = stack.enter_context(closing(open_embedder(settings)))
            shelf = open_shelf(settings)
            self.place = shelf.place
            self.current = stack.enter_context(closing(Current(shelf, self._accept)))
            self._reranker = reranker.result()
            self._stack = stack.pop_all()

    def _accept(self, snapshot: "Snapshot") -> None:
        snapshot.catalog.require_encoder(self._settings.embedding_model)
        with suppress(UnreachableError):
            search.gather(snapshot, self._embedder, "warm", (), Scope())

    def close(self) -> None:
        self._stack.close()

    async def search(self, question: str, history: Sequence[Message], scope: Scope) -> Evidence:
        start = perf_counter()
        snapshot = self.current.snapshot
        if snapshot is None:
            return Evidence("unavailable", reason=self.current.problem, timings_ms={"total": 0})
        generation = snapshot.catalog.generation
        key = (generation, scope, tuple(re.findall(r"\w+", question.lower())), tuple(history))
        with self._lock:
            evidence = self._recent.get(key)
        if evidence is None:
            loop = asyncio.get_running_loop()
            try:
                gathering = loop.run_in_executor(
                    self._threads, search.gather, snapshot, self._embedder, question, history, scope
                )
                passages = await asyncio.wait_for(gathering, self._deadline)
            except Exception as error:
                return Evidence(
                    "unavailable", (), generation, {"total": (perf_counter() - start) * 1000}, str(error)
                )
            evidence = await loop.run_in_executor(
                self._threads, search.rank, self._reranker, question, history, passages
            )
            with self._lock:
                self._recent[key] = evidence
        return replace(evidence, generation=generation, timings_ms={"total": (perf_counter() - start) * 1000})

    async def quote(self, question: str, evidence: Evidence, history: Sequence[Message]) -> Quote | None:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(
            self._threads, quoting.choose, self._reranker, question, evidence, history
        )
