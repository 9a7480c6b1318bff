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


class Embedder(Protocol):
    def questions(self, texts: Sequence[str]) -> Vector: ...
    def passages(self, texts: Sequence[str]) -> Vector: ...
    def close(self) -> None: ...


def _unit(rows: object) -> Vector:
    vectors = np.asarray(rows, np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self._model = load(model)
        self._first_token = self._model.description("1_Pooling/config.json").get("pooling_mode_cls_token")
        # The E5 models need these prefixes, and say so only in their model cards.
        usual = {"query": "query: ", "passage": "passage: "} if "e5-" in model.lower() else {}
        prompts = self._model.description("config_sentence_transformers.json").get("prompts") or usual
        self._question_prefix = prompts.get("query", "")
        self._passage_prefix = prompts.get("passage", prompts.get("document", ""))

    def _embed(self, text: str) -> Vector:
        states = self._model.run(text)
        return np.asarray(states[0] if self._first_token else states.mean(axis=0))

    def questions(self, texts: Sequence[str]) -> Vector:
        return _unit([self._embed(self._question_prefix + text) for text in texts])

    def passages(self, texts: Sequence[str]) -> Vector:
        return _unit(on_all_cores(self._embed, [self._passage_prefix + text for text in texts]))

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
                f"Cannot reach the embedding endpoint ({type(error).__name__}): check VOICE_RAG_EMBEDDING_URL."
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

    def questions(self, texts: Sequence[str]) -> Vector:
        return self._embed(texts, QUESTION_TIMEOUT_S)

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
    return EndpointEmbedder(settings.embedding_url, settings.embedding_model, key and key.get_secret_value())
