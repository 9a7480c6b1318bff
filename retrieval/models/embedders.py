"""Text to unit vectors, here or at an OpenAI-compatible endpoint."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Protocol

import numpy as np
from cachetools import LRUCache, cached

from retrieval.errors import RetrievalError, UnreachableError
from retrieval.models.transformer import Vector, load, on_all_cores
from retrieval.settings import RetrievalSettings

QUESTION_TIMEOUT_S = 1.5
BATCH_TIMEOUT_S = 120
BATCH_RETRIES = 3
RECENT_TEXTS = 8192
# A passage says what it is about first, so later tokens count for less (benchmarks.retrieval).
FADE_TOKENS = 60


class Embedder(Protocol):
    name: str

    def question(self, text: str) -> Vector: ...
    def passages(self, texts: Sequence[str]) -> Vector: ...
    def close(self) -> None: ...


def _unit(rows: object) -> Vector:
    vectors = np.asarray(rows, np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self.name, self._model = model, load(model)
        if self._model.run("is it").ndim != 2:
            raise RetrievalError(f"{model} is not an embedding model: mend VOICE_RAG_EMBEDDING_MODEL.")
        self._first_token = self._model.description("1_Pooling/config.json").get("pooling_mode_cls_token")
        # The E5 models need these prefixes, and say so only in their model cards.
        usual = {"query": "query: ", "passage": "passage: "} if "e5-" in model.lower() else {}
        prompts = self._model.description("config_sentence_transformers.json").get("prompts") or usual
        self._question_prefix = prompts.get("query", "")
        self._passage_prefix = prompts.get("passage", prompts.get("document", ""))
        self._recent = cached(LRUCache(RECENT_TEXTS), lock=Lock())(self._question)

    def _embed(self, text: str, fade: float = np.inf) -> Vector:
        states = self._model.run(text)
        weights = np.exp(-np.arange(len(states)) / fade)
        return np.asarray(states[0] if self._first_token else np.average(states, axis=0, weights=weights))

    def _question(self, text: str) -> Vector:
        return _unit(self._embed(self._question_prefix + text))

    def question(self, text: str) -> Vector:
        return self._recent(text).copy()

    def passages(self, texts: Sequence[str]) -> Vector:
        return _unit(on_all_cores(lambda text: self._embed(self._passage_prefix + text, FADE_TOKENS), texts))

    def close(self) -> None:
        """The model belongs to the process."""


class EndpointEmbedder:
    """A caller's question gets one quick try; an ingest's passages wait and retry."""

    def __init__(self, url: str, model: str, key: str | None) -> None:
        import openai
        from llama_index.embeddings.openai import OpenAIEmbedding

        self.name = model
        self._http = openai.DefaultHttpxClient()
        endpoint = partial(
            OpenAIEmbedding,
            model_name=model,
            api_base=url,
            api_key=key or "none",  # Left out, it would be OPENAI_API_KEY, which is not for this endpoint.
            http_client=self._http,  # type: ignore[arg-type]  # LlamaIndex only hands it to OpenAI.
            additional_kwargs={"encoding_format": "float"},  # Not every server speaks base64.
        )
        self._quick = endpoint(timeout=QUESTION_TIMEOUT_S, max_retries=0)
        self._patient = endpoint(timeout=BATCH_TIMEOUT_S, max_retries=BATCH_RETRIES)

    def question(self, text: str) -> Vector:
        with self._reporting():
            return _unit(self._quick.get_query_embedding(text))

    def passages(self, texts: Sequence[str]) -> Vector:
        with self._reporting():
            return _unit(self._patient.get_text_embedding_batch(list(texts))).reshape(len(texts), -1)

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APIConnectionError as error:
            raise UnreachableError(
                f"Cannot reach the embedding endpoint ({type(error).__name__}): "
                "check VOICE_RAG_EMBEDDING_URL."
            ) from error
        except (openai.RateLimitError, openai.InternalServerError) as error:
            raise UnreachableError(
                f"The embedding endpoint answered {error.status_code}: try again later."
            ) from error
        except openai.APIStatusError as error:
            setting = "API_KEY" if error.status_code in (401, 403) else "MODEL and VOICE_RAG_EMBEDDING_URL"
            raise RetrievalError(
                f"The embedding endpoint answered {error.status_code} for {self.name}: "
                f"check VOICE_RAG_EMBEDDING_{setting}."
            ) from error
        except (ValueError, TypeError, AttributeError) as error:
            raise RetrievalError(
                "The embedding endpoint sent no embeddings: check VOICE_RAG_EMBEDDING_URL."
            ) from error


def open_embedder(settings: RetrievalSettings) -> Embedder:
    if settings.embedding_url is None:
        return LocalEmbedder(settings.embedding_model)
    key = settings.embedding_api_key
    return EndpointEmbedder(
        settings.embedding_url, settings.embedding_model, key.get_secret_value() if key else None
    )
