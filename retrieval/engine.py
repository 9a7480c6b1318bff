"""What the views of a library share: the models, the current generation, threads and recent results."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from threading import Lock
from time import perf_counter
from typing import TYPE_CHECKING

from cachetools import LRUCache

from retrieval import offers, quoting, search, verdict
from retrieval.current import Current
from retrieval.errors import RetrievalError, UnreachableError
from retrieval.filters import Scope
from retrieval.judging import Judges
from retrieval.models.embedders import LocalEmbedder, open_embedder
from retrieval.models.reranker import Reranker
from retrieval.models.similarity import Similarity
from retrieval.models.transformer import Vector
from retrieval.question import MAX_CHARACTERS, Question, understand
from retrieval.ranking import Candidate, Found, fuse, shortlist
from retrieval.settings import DEFAULT_EMBEDDING_MODEL, RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Answerable, Evidence, Message, Passage, Preview, Quote, Topic
from retrieval.weights import FITTED, Weights
from retrieval.words import plain

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

logger = logging.getLogger(__name__)

DEADLINE_S = 1.5
# Most of them only wait, for a server or for the models' own threads.
THREADS = 32

Shortlisted = tuple[Found, list[Candidate]]
Stage = Callable[[Judges, Found, Sequence[Candidate], Weights], Evidence]


def _since(start: float) -> float:
    return (perf_counter() - start) * 1000


class Engine:
    def __init__(self, settings: RetrievalSettings, *, reads_twice: bool) -> None:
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
            load_second = partial(Reranker, settings.second_reranker_model, "VOICE_RAG_SECOND_RERANKER_MODEL")
            second = self._threads.submit(load_second) if reads_twice else None
            self.current = stack.enter_context(closing(Current(shelf, self._accept)))
            embedder = stack.enter_context(closing(self._embedder.result()))
            if not isinstance(embedder, LocalEmbedder):  # Judging takes many small embeddings.
                embedder = LocalEmbedder(DEFAULT_EMBEDDING_MODEL)
            self._judges = Judges(
                reranker.result(), second.result() if second else None, Similarity(embedder)
            )
            self._stack = stack.pop_all()

    def _accept(self, snapshot: Snapshot) -> None:
        """A trial search warms the index, and finds a wrong key or model before a caller does."""
        snapshot.catalog.require_encoder(self._settings.embedding_model)
        with suppress(UnreachableError):
            self._retrieve(snapshot, understand("Is it ready?"), Scope())

    def _retrieve(self, snapshot: Snapshot, questions: Sequence[Question], scope: Scope) -> list[Shortlisted]:
        embedder = self._embedder.result()
        found = [search.retrieve(snapshot, embedder, each, scope, self._queries) for each in questions]
        return [(each, shortlist(each.question, fuse(each), FITTED.fusion, len(found))) for each in found]

    def _judge(self, stage: Stage, halves: Sequence[Shortlisted]) -> Evidence:
        return verdict.combined([stage(self._judges, *half, FITTED) for half in halves])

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
        self, snapshot: Snapshot, questions: Sequence[Question], scope: Scope, preview: Preview | None
    ) -> Evidence:
        """Separate hops to the threads, so that a cancelled search is never reranked."""
        loop, start = asyncio.get_running_loop(), perf_counter()
        try:
            async with asyncio.timeout(self._deadline):
                halves = await loop.run_in_executor(self._threads, self._retrieve, snapshot, questions, scope)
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
        if preview:
            guess = await loop.run_in_executor(self._threads, self._judge, search.first_guess, halves)
            if guess.passages:
                await preview(guess)
        evidence = await loop.run_in_executor(self._threads, self._judge, search.conclude, halves)
        return replace(evidence, timings_ms={"retrieve": retrieving, "rerank": _since(start)})

    async def quote(self, answerable: Sequence[Answerable], passages: Sequence[Passage]) -> Quote | None:
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, quoting.choose, self._judges, answerable, passages, FITTED.quoting
        )

    async def pick_topic(self, words: str, topics: Sequence[Topic], scope: Scope) -> Topic | None:
        words = offers.wanted_part(words[-MAX_CHARACTERS:])
        evidence = await self.search(words, (), scope)
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, offers.picked, self._judges.similarity, words, evidence, topics
        )

    def embed(self, texts: Sequence[str]) -> Vector:
        return self._embedder.result().passages(texts)
