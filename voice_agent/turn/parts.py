"""What a turn works with: the parts that answer, and the line to the caller."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol

from livekit.agents import llm

from retrieval.library import Library
from voice_agent.checking.checker import Checker
from voice_agent.desk.desk import Desk
from voice_agent.playbook.playbook import Playbook
from voice_agent.providers.hedge import Hedge
from voice_agent.settings import Settings
from voice_agent.turn.answer_store import AnswerStore
from voice_agent.turn.intents import Triage
from voice_agent.turn.steps import Step


class Room(Protocol):
    """The LiveKit room that a call is in, and so the ways from it to a person."""

    @property
    def name(self) -> str: ...
    @property
    def is_phone(self) -> bool: ...
    async def transfer(self, to: str) -> bool:
        """Put a telephone caller through. False if that failed and they are still here."""


@dataclass(frozen=True)
class Model:
    """A chat model never comes without the check on what it writes."""

    hedge: Hedge
    checker: Checker
    tools: Sequence[llm.Tool]
    """The operator's."""


@dataclass(frozen=True)
class Parts:
    """Taken afresh for each turn, so that a turn sees one playbook and one library throughout."""

    call_id: str
    playbook: Playbook
    library: Library
    scope: Hashable
    """The filters that narrow `library` for this call."""
    answers: AnswerStore | None
    """None in a trial or an evaluation, which must see what a first caller would."""
    triage: Triage
    desk: Desk
    settings: Settings
    model: Model | None
    room: Room | None


class Line(Protocol):
    """A turn may start while the caller is still talking. None of this reaches them until it is committed."""

    def say(self, sentences: str) -> None: ...

    def prepare(self, opening: str) -> None:
        """Start synthesising words that `say` will probably begin with. They are dropped if it does not."""

    def note(self, step: Step) -> None:
        """For the trace."""

    async def committed(self) -> None:
        """Waits until the caller has finished. Anything with a lasting effect must await this first."""

    async def run_tools(self, calls: Sequence[llm.FunctionToolCall]) -> list[llm.FunctionCallOutput]:
        """Has LiveKit run the operator's tools, which it does only for a committed turn."""
