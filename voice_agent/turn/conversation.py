"""The call so far, as a turn sees it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from retrieval.types import Message
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.tool_contract import LONGEST_QUERY


@dataclass(frozen=True)
class Exchange:
    words: str
    """The caller's."""
    heard: str
    """The reply, as far as the caller heard it."""
    outcome: Outcome | None = None
    """None where the reply was cut off early, or the history came from outside the call."""
    tool_results: tuple[str, ...] = ()
    """What the operator's tools returned."""

    @property
    def is_withheld(self) -> bool:
        """Refused text and the details of a message go to no search and no model."""
        return len(self.words) > LONGEST_QUERY or bool(self.outcome and self.outcome.confidential)

    @property
    def has_subject(self) -> bool:
        if not self.outcome:
            return bool(self.words)
        return self.outcome.model_asked or self.outcome.status not in ("small_talk", "handed_over")


@dataclass(frozen=True)
class Conversation:
    words: str
    """What the caller has just said."""
    earlier: Sequence[Exchange] = ()

    @property
    def last_outcome(self) -> Outcome | None:
        return self.earlier[-1].outcome if self.earlier else None

    @property
    def history(self) -> list[Message]:
        """For the search: the exchanges that had a subject."""
        return _messages(each for each in self.earlier if each.has_subject)

    @property
    def transcript(self) -> list[Message]:
        """For the model: everything since the small talk that opens a call."""
        first = next((n for n, each in enumerate(self.earlier) if each.has_subject), len(self.earlier))
        return _messages(self.earlier[first:])

    @property
    def caller_said(self) -> list[str]:
        return [*(message.text for message in self.transcript if message.role == "user"), self.words]


def exchanges_of(history: Sequence[Message]) -> list[Exchange]:
    """History from outside the call, paired up."""
    exchanges: list[Exchange] = []
    for message in history:
        if message.role == "user":
            exchanges.append(Exchange(message.text, ""))
        else:
            last = exchanges.pop() if exchanges else Exchange("", "")
            exchanges.append(Exchange(last.words, f"{last.heard} {message.text}".strip()))
    return exchanges


def _messages(exchanges: Iterable[Exchange]) -> list[Message]:
    shown = (each for each in exchanges if not each.is_withheld)
    lines = (
        line for each in shown for line in (Message("user", each.words), Message("assistant", each.heard))
    )
    return [line for line in lines if line.text]
