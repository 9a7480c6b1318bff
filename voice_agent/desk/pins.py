"""The answers pinned at the desk, as calls see them, and their copy on this machine's disk."""

import hashlib
import logging
import os
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

_FILE = "pins.json"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pin:
    id: str
    questions: tuple[str, ...]
    say: str
    updated: float = 0.0


@dataclass(frozen=True)
class Pins:
    items: tuple[Pin, ...] = ()
    """The most recently changed comes first."""

    @cached_property
    def version(self) -> str:
        """The same on every machine, and empty when there are no pins."""
        return hashlib.sha256(ascii(self.items).encode()).hexdigest()[:12] if self.items else ""


class _Copy(BaseModel):
    format: Literal[1] = 1
    pins: tuple[Pin, ...]


def read_copy(folder: Path) -> Pins:
    """The copy serves until the database answers, so a start is quick and an outage loses no pin."""
    try:
        return Pins(_Copy.model_validate_json((folder / _FILE).read_bytes()).pins)
    except OSError, ValueError:
        return Pins()


def write_copy(folder: Path, pins: Pins) -> None:
    file = folder / _FILE
    draft = file.with_name(f"{file.name}.{os.getpid()}-{threading.get_ident()}")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(_Copy(pins=pins.items).model_dump_json().encode())
        draft.replace(file)
    except OSError as error:
        logger.warning("The pinned answers could not be copied to %s: %s.", file, error.strerror)
