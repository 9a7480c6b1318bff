"""A vector for each sentence of a passage, made at ingest and stored beside its text.

A passage's own vector blurs its subjects, so a search ranks its hits by their closest sentence too.
"""

import base64
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np

from retrieval.sentences import statements
from retrieval.types import Passage

if TYPE_CHECKING:
    from retrieval.models.embedders import Embedder
    from retrieval.models.transformer import Vector

FORMAT = 1
_KEY = np.dtype("<u4")


class Closest(NamedTuple):
    """The sentence of a passage that is most like a question."""

    cosine: float
    key: int


def key_of(sentence: str) -> int:
    return crc32(sentence.encode(errors="replace"))


def _head(embedder: Embedder) -> str:
    return f"{FORMAT} {key_of(embedder.name):x} "


def packed(embedder: Embedder, passage: Passage) -> str:
    """The format, the model's checksum, and in base64 each sentence's checksum and then its int8 vector."""
    texts = statements(passage)
    keys = np.array([key_of(text) for text in texts], _KEY)
    vectors = np.array([embedder.question(text) for text in texts])
    rounded = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return _head(embedder) + " ".join(base64.b64encode(each.tobytes()).decode() for each in (keys, rounded))


def _unpacked(embedder: Embedder, passage: Passage) -> tuple[list[int], Vector] | None:
    """None for a passage that was stored without them, or with another model's."""
    if not passage.sentence_vectors.startswith(_head(embedder)):
        return None
    keys, rounded = map(base64.b64decode, passage.sentence_vectors.split()[2:])
    vectors = np.frombuffer(rounded, np.int8).reshape(len(keys) // _KEY.itemsize, -1).astype(np.float32)
    return np.frombuffer(keys, _KEY).tolist(), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_key(embedder: Embedder, passages: Iterable[Passage]) -> dict[int, Vector]:
    stored = filter(None, (_unpacked(embedder, passage) for passage in passages))
    return {key: vector for keys, vectors in stored for key, vector in zip(keys, vectors, strict=True)}


def closest(embedder: Embedder, question: str, passages: Iterable[Passage]) -> dict[str, Closest]:
    """By the passage's id, for those that have sentence vectors."""
    stored = {passage.id: each for passage in passages if (each := _unpacked(embedder, passage))}
    if not stored:
        return {}
    asked, found = embedder.question(question), {}
    for passage_id, (keys, vectors) in stored.items():
        cosines = vectors @ asked
        found[passage_id] = Closest(float(cosines.max()), keys[cosines.argmax()])
    return found
