"""How alike two short texts are in meaning, on one scale for every embedding model."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Self

import numpy as np

from retrieval.models.embedders import LocalEmbedder
from retrieval.models.sentence_vectors import by_key, key_of
from retrieval.models.transformer import Vector, on_all_cores
from retrieval.texts import Passage
from retrieval.words import Scores

# Each pair means much the same, and has nothing to do with the others. Models differ widely in the cosines
# that they give to both cases, so these set the ends of the scale.
_PROBES = [
    ("When does the shop close?", "The store's closing time is six."),
    ("My parcel never came", "What to do about a missing delivery"),
    ("Can I bring my dog?", "Pets are allowed on a lead."),
    ("How do I get my money back?", "Refunds are paid on request."),
    ("I forgot my password", "Resetting your login details"),
    ("Is the medicine safe for kids?", "Children should not take this drug."),
]


class Similarity:
    """Scores are about 0 for unrelated texts, and about 1 for a question and a reworded answer to it."""

    def __init__(self, embedder: LocalEmbedder) -> None:
        self._embedder = embedder
        self._stored: dict[int, Vector] = {}
        questions, answers = (self._vectors(texts) for texts in zip(*_PROBES, strict=True))
        cosines, is_pair = questions @ answers.T, np.eye(len(_PROBES), dtype=bool)
        self._unrelated = float(cosines[~is_pair].mean())
        self._range = float(cosines[is_pair].mean()) - self._unrelated

    def with_stored(self, passages: Iterable[Passage]) -> Self:
        """The same, but spared embedding those sentences of the passages whose vectors the index has."""
        spared = copy(self)
        spared._stored = by_key(self._embedder, passages)
        return spared

    def _vectors(self, texts: Sequence[str]) -> Vector:
        new = [text for text in texts if key_of(text) not in self._stored]
        made = dict(zip(new, on_all_cores(self._embedder.question, new), strict=True))
        return np.array([made[text] if text in made else self._stored[key_of(text)] for text in texts])

    def _scaled(self, cosines: Vector) -> Scores:
        return np.asarray((cosines - self._unrelated) / self._range, float)

    def each(self, question: str, texts: Sequence[str]) -> Scores:
        return (
            self._scaled(self._vectors(texts) @ self._embedder.question(question)) if texts else np.zeros(0)
        )

    def together(self, question: str, texts: Sequence[str]) -> float:
        """The likeness to what the texts have in common."""
        mean = self._vectors(texts).mean(axis=0)
        return float(self._scaled(mean @ self._embedder.question(question) / np.linalg.norm(mean)))

    def nearest(self, words: Sequence[str], texts: Sequence[str]) -> Scores:
        """For each word, its likeness to the text that is most like it."""
        return self._scaled((self._vectors(words) @ self._vectors(texts).T).max(axis=1))

    def importance(self, words: Sequence[str], question: str) -> Scores:
        """Each word's share in the meaning of the question."""
        shares = np.maximum(self.each(question, words), 0.02) ** 2
        return np.asarray(shares / shares.sum())
