"""The newest generation of the index, followed in the background."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from typing import TYPE_CHECKING

from retrieval.errors import RetrievalError, UnreachableError
from retrieval.stores.shelf import Shelf

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

logger = logging.getLogger(__name__)

POLL_S = 0.5


class Current:
    """`snapshot` is None until a server that was down at the start has answered; `problem` says why.

    `accept` sees each generation before any search does, and refuses it by raising.
    """

    def __init__(self, shelf: Shelf, accept: Callable[[Snapshot], None]) -> None:
        self._shelf = shelf
        self._accept = accept
        self.snapshot: Snapshot | None = None
        self.problem = ""
        self._refused: str | None = None
        self._closed = Event()
        try:
            self._refresh()
        except UnreachableError as error:
            self.problem = str(error)
        self._follower = Thread(target=self._follow, name="index-follower", daemon=True)
        self._follower.start()

    def _refresh(self) -> None:
        generation = self._shelf.generation()
        if generation == self._refused or (self.snapshot and self.snapshot.catalog.generation == generation):
            return
        snapshot = self._shelf.open()
        try:
            self._accept(snapshot)
        except RetrievalError:
            self._refused = generation
            raise
        self.snapshot, self.problem = snapshot, ""

    def _follow(self) -> None:
        while not self._closed.wait(POLL_S):
            try:
                self._refresh()
            except Exception as error:
                if str(error) != self.problem:
                    logger.warning("Cannot move to a newer index. %s", error)
                self.problem = str(error)

    def close(self) -> None:
        self._closed.set()
        self._follower.join()
        self.snapshot, self.problem = None, "The library is closed."
