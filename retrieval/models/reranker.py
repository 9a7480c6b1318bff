"""How well a text answers a question."""

from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache, cached

from retrieval.errors import RetrievalError
from retrieval.models.transformer import load, on_all_cores


class Reranker:
    def __init__(self, model: str, setting: str = "VOICE_RAG_RERANKER_MODEL") -> None:
        self._model = load(model)
        if self._model.run("is it", "a reranker").shape != (1,):
            raise RetrievalError(f"{model} is not a cross-encoder with one score: mend {setting}.")
        self._score = cached(LRUCache(2048), lock=Lock())(self._run)

    def _run(self, question: str, text: str) -> float:
        return float(self._model.run(question, text)[0])

    def scores(self, question: str, texts: Iterable[str]) -> list[float]:
        """Logits. Those of an MS MARCO model run from about -11 (unrelated) to 11."""
        return on_all_cores(lambda text: self._score(question, text), texts)
