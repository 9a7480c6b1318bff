"""What every finder is given, and what it returns."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from telemetry.masking.name_model import NameModel

FLAGS = re.IGNORECASE | re.VERBOSE
WORD = re.compile(r"(?<![^\W_])[^\W\d_]++(?:(?:-|'(?!(?:s|d|m|t|ll|re|ve)\b))[^\W\d_]++)*+(?!\d)")
"""A word, with its hyphens and the apostrophe of "O'Brien", but without the ending of "Jo's"."""
HARMLESS = ""
"""The kind of a stretch, such as an amount, that later finders are to leave alone."""
_FIGURE = re.compile(r"\d++(?:[-.,) ]{1,2}\d++)*+")
_NATIONAL_DIGITS = 10


@dataclass(frozen=True)
class Detail:
    start: int
    end: int
    kind: str
    """The label that replaces it, such as SSN."""
    announced: bool = False
    """The speaker said what it is, so it is private even if the documents hold the same words."""


@dataclass(frozen=True)
class Public:
    """Text that any caller may be read, so that nothing in it needs hiding."""

    text: str = ""

    @cached_property
    def _letters_and_digits(self) -> str:
        return f" {_plain(self.text)} "

    @cached_property
    def _figures(self) -> set[str]:
        runs = _FIGURE.findall(self.text)
        figures = {*runs, *(piece for run in runs for piece in run.split())}
        return {re.sub(r"\D", "", figure)[-_NATIONAL_DIGITS:] for figure in figures}

    def holds(self, phrase: str) -> bool:
        """Whatever its capitals and punctuation."""
        return f" {_plain(phrase)} " in self._letters_and_digits

    def holds_digits(self, digits: str) -> bool:
        """A phone number matches with or without its country code."""
        return len(digits) <= _NATIONAL_DIGITS + 2 and digits[-_NATIONAL_DIGITS:] in self._figures


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


@dataclass(frozen=True)
class Context:
    strict: bool = False
    """For a caller's words and data: mask whatever is not plainly harmless. Otherwise, what looks private."""
    prompt: str = ""
    """What the agent has just asked, which can announce a detail."""
    public: Public = field(default_factory=Public)
    names: NameModel | None = None
    """Without it, strict masking takes every capitalised word for a name."""
    hurried: bool = False
    """Mask every word that could be a name, without running the model."""

    def asked_for(self, cue: re.Pattern[str]) -> re.Match[str] | None:
        """The cue's match in the last sentence of the prompt, if that is a request."""
        last = re.split(r"(?<=[.!?])\s+", self.prompt.strip())[-1]
        is_request = last.endswith("?") or re.search(
            r"\b(?:please|tell me|give me|I need)\b", last, re.IGNORECASE
        )
        return cue.search(last) if is_request else None


Finder = Callable[[str, Context], Iterable[Detail]]


def before(text: str, position: int, length: int = 60) -> str:
    """The words just ahead of a position."""
    return text[max(0, position - length) : position]
