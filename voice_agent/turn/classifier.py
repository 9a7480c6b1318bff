"""Scores words against the built-in examples, by kernel ridge regression on their embeddings.

An intent scores near 1 on its own examples, and every intent scores near 0 far from all of them.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from retrieval.model_cache import prepared
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.transformer import Vector, on_all_cores
from voice_agent.english.asking import bare
from voice_agent.english.examples import Intent, examples

# Both were set with benchmarks.triage.
KERNEL_WIDTH = 0.3
RIDGE = 0.1


class Classifier:
    def __init__(self, model: str) -> None:
        embedder = LocalEmbedder(model)
        self._embed = lru_cache(maxsize=32_768)(embedder.question)
        learned_from = repr((model, [(bare(text), intent) for text, intent in examples()], list(Intent)))
        digest = hashlib.sha256(f"{learned_from} {KERNEL_WIDTH} {RIDGE}".encode()).hexdigest()[:12]
        with np.load(prepared(f"triage-{digest}", self._learn) / "examples.npz") as learned:
            self._centre, self._examples, self._weights = (
                learned[name] for name in ("centre", "examples", "weights")
            )
        self._examples_of = {
            intent: self._examples[[intent is each for _, each in examples()]] for intent in Intent
        }

    def embed(self, text: str) -> Vector:
        return self._embed(bare(text))

    def vector(self, text: str) -> Vector:
        """Measured from the examples' centre, which puts different models' similarities on one scale."""
        away = self.embed(text) - self._centre
        return np.asarray(away / np.linalg.norm(away), np.float32)

    def vectors(self, texts: Sequence[str]) -> Vector:
        return np.array([self.vector(text) for text in texts], np.float32).reshape(-1, len(self._centre))

    def scores(self, text: str) -> dict[Intent, float]:
        row = np.einsum("e,ei->i", _kernel(similarities(self._examples, self.vector(text))), self._weights)
        return dict(zip(Intent, row.tolist(), strict=True))

    def nearest(self, text: str, intent: Intent) -> float:
        """The similarity of that intent's most similar example."""
        return float(similarities(self._examples_of[intent], self.vector(text)).max())

    def _learn(self, folder: Path) -> None:
        texts = [text for text, _ in examples()]
        self._centre = np.mean(on_all_cores(self._embed, map(bare, texts)), axis=0)
        vectors = self.vectors(texts)
        labels = np.array([[intent is each for each in Intent] for _, intent in examples()], float)
        weights = np.linalg.solve(_kernel(vectors @ vectors.T) + RIDGE * np.eye(len(texts)), labels)
        np.savez(
            folder / "examples.npz", centre=self._centre, examples=vectors, weights=weights.astype(np.float32)
        )


def similarities(rows: Vector, vector: Vector) -> Vector:
    """Not with `@`, which wakes BLAS threads that then spin on the cores that calls need."""
    return np.asarray(np.einsum("rd,d->r", rows, vector))


def _kernel(cosines: Vector) -> Vector:
    return np.exp((cosines - 1) / KERNEL_WIDTH)
