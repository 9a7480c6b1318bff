"""The sound of replies that have been spoken, so that the same words need no second synthesis."""

import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from cachetools import LRUCache

_MOST_BYTES = 128 * 2**20
"""Some 45 minutes of speech."""


@dataclass(frozen=True)
class Recording:
    pcm: bytes
    voice: str


def key_of(text: str, pronunciations: Mapping[str, str]) -> Hashable:
    return text, tuple(pronunciations.items())


class Recordings:
    """In memory, and shared by the calls of one process, which all have the same voice."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: LRUCache[Hashable, Recording] = LRUCache(
            _MOST_BYTES, getsizeof=lambda each: len(each.pcm)
        )

    def get(self, key: Hashable) -> Recording | None:
        with self._lock:
            return self._kept.get(key)

    def keep(self, key: Hashable, recording: Recording) -> None:
        with self._lock:
            if len(recording.pcm) < _MOST_BYTES:
                self._kept[key] = recording
