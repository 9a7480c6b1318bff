"""Text to unit vectors, here or at an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from retrieval.errors import RetrievalError, UnreachableError
from retrieval.models.transformer import Vector, load, on_all_cores
from retrieval.settings import RetrievalSettings

QUESTION_TIMEOUT_S = 1.5
BATCH_TIMEOUT_S = 120
RETRY_WAITS_S = (0.5, 2, 8)
# A passage says what it is about first, so later tokens count for less (benchmarks.retrieval).
FADE_TOKENS = 60


class Embedder(Protocol):
    def question(self, text: str) -> Vector: ...
    def passages(self, texts: Sequence[str]) -> Vector: ...
    def close(self) -> None: ...


def _unit(rows: object) -> Vector:
    vectors = np.asarray(rows, np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self._model = load(model)
        if self._model.run("is it").ndim != 2:
            raise RetrievalError(f"{model} is not an embedding model: mend VOICE_RAG_EMBEDDING_MODEL.")
        self._first_token = self._model.description("1_Pooling/config.json").get("pooling_mode_cls_token")
        # The E5 models need these prefixes, and say so only in their model cards.
        usual = {"query": "query: ", "passage": "passage: "} if "e5-" in model.lower() else {}
        prompts = self._model.description("config_sentence_transformers.json").get("prompts") or usual
        self._question_prefix = prompts.get("query", "")
        self._passage_prefix = prompts.get("passage", prompts.get("document", ""))

    def _embed(self, text: str, fade: float = np.inf) -> Vector:
        states = self._model.run(text)
        weights = np.exp(-np.arange(len(states)) / fade)
        return np.asarray(states[0] if self._first_token else np.average(states, axis=0, weights=weights))

    def question(self, text: str) -> Vector:
        return _unit(self._embed(self._question_prefix + text))

    def passages(self, texts: Sequence[str]) -> Vector:
        return _unit(on_all_cores(lambda text: self._embed(self._passage_prefix + text, FADE_TOKENS), texts))

    def close(self) -> None:
        """The model belongs to the process."""


class EndpointEmbedder:
    def __init__(self, url: str, model: str, key: str | None) -> None:
        import httpx

        self._model = model
        self._client = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"} if key else {})

    def _embed(self, texts: Sequence[str], timeout: float) -> Vector:
        import httpx

        try:
            reply = self._client.post(
                "embeddings", json={"model": self._model, "input": texts}, timeout=timeout
            )
        except httpx.HTTPError as error:
            raise UnreachableError(
                f"Cannot reach the embedding endpoint ({type(error).__name__}): "
                "check VOICE_RAG_EMBEDDING_URL."
            ) from error
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS or reply.is_server_error:
            raise UnreachableError(f"The embedding endpoint answered {reply.status_code}: try again later.")
        if not reply.is_success:
            setting = "API_KEY" if reply.status_code in (401, 403) else "MODEL and VOICE_RAG_EMBEDDING_URL"
            raise RetrievalError(
                f"The embedding endpoint answered {reply.status_code} for {self._model}: "
                f"check VOICE_RAG_EMBEDDING_{setting}."
            )
        try:
            rows = {row["index"]: row["embedding"] for row in reply.json()["data"]}
            return _unit([rows[n] for n in range(len(texts))])
        except (ValueError, KeyError, TypeError) as error:
            raise RetrievalError(
                "The embedding endpoint sent no embeddings: check VOICE_RAG_EMBEDDING_URL."
            ) from error

    def question(self, text: str) -> Vector:
        return _unit(self._embed([text], QUESTION_TIMEOUT_S)[0])

    def passages(self, texts: Sequence[str]) -> Vector:
        for wait in RETRY_WAITS_S:
            try:
                return self._embed(texts, BATCH_TIMEOUT_S)
            except UnreachableError:
                time.sleep(wait)
        return self._embed(texts, BATCH_TIMEOUT_S)

    def close(self) -> None:
        self._client.close()


def open_embedder(settings: RetrievalSettings) -> Embedder:
    if settings.embedding_url is None:
        return LocalEmbedder(settings.embedding_model)
    key = settings.embedding_api_key
    return EndpointEmbedder(
        settings.embedding_url, settings.embedding_model, key.get_secret_value() if key else None
    )
