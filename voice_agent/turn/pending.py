"""What the agent's own last question leaves open, and so how the caller's next words are read."""

from dataclasses import dataclass
from enum import Enum, auto


class Asked(Enum):
    ANYTHING_ELSE = auto()
    WANT_PERSON = auto()
    TO_WAIT = auto()
    """For staff to join."""


class Part(Enum):
    """Of a message."""

    NAME = auto()
    NUMBER = auto()
    REASON = auto()


@dataclass(frozen=True)
class Draft:
    """A message that is being taken. The agent asks for its first empty part, or else reads it back."""

    name: str = ""
    number: str = ""
    reason: str = ""
    first_digits: str = ""
    """Of a number that is being given in pieces."""
    is_disputed: bool = False
    """The caller has said that the read-back is wrong, but not yet which part."""
    failures: int = 0
    """Replies in a row that could not be used."""

    @property
    def missing(self) -> Part | None:
        parts = {Part.NAME: self.name, Part.NUMBER: self.number, Part.REASON: self.reason}
        return next((part for part, given in parts.items() if not given), None)


@dataclass(frozen=True)
class Suggestion:
    """The caller has been asked whether they meant a pinned question, and "yes" gets its answer."""

    say: str


type Pending = Asked | Draft | Suggestion
