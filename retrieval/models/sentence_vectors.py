"""A vector for each sentence of a passage, made at ingest and stored beside its text.

A passage's own vector blurs its subjects, so a search ranks its hits by their closest sentence too.
"""

import base64
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np

from retrieval.models.embedders import Embedder
from retrieval.models.transformer import Vector
from retrieval.sentences import statements
from retrieval.texts import Passage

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


def _unpacked(embedder: Embedder, passages: Iterable[Passage]) -> tuple[list[str], list[int], Vector]:
    """Each stored sentence's passage, key and unit vector. Another model's vectors are passed over."""
    head = _head(embedder)
    owners, keys, rounded = list[str](), bytearray(), bytearray()
    for passage in (each for each in passages if each.sentence_vectors.startswith(head)):
        its_keys, its_vectors = map(base64.b64decode, passage.sentence_vectors.removeprefix(head).split(" "))
        owners += [passage.id] * (len(its_keys) // _KEY.itemsize)
        keys += its_keys
        rounded += its_vectors
    vectors = np.frombuffer(rounded, np.int8).reshape(len(owners) or 1, -1).astype(np.float32)[: len(owners)]
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return owners, np.frombuffer(keys, _KEY).tolist(), vectors


def by_key(embedder: Embedder, passages: Iterable[Passage]) -> dict[int, Vector]:
    _, keys, vectors = _unpacked(embedder, passages)
    return dict(zip(keys, vectors, strict=True))


def closest(embedder: Embedder, question: str, passages: Iterable[Passage]) -> dict[str, Closest]:
    """By the passage's id, for those that have sentence vectors."""
    owners, keys, vectors = _unpacked(embedder, passages)
    if not owners:
        return {}
    cosines = np.einsum("ij,j->i", vectors, embedder.question(question))
    return {owners[n]: Closest(float(cosines[n]), keys[n]) for n in np.argsort(cosines).tolist()}
