"""What a turn notes for its trace as it goes, so that an interrupted turn still has one."""

from dataclasses import dataclass

from telemetry.turn import Check, Fault, Generation, ToolCall
from voice_agent.providers.hedge import Request
from voice_agent.turn.query_info import Search


@dataclass(frozen=True)
class WritingBegan:
    time: float


type Step = Search | WritingBegan | Request | Generation | ToolCall | Check | Fault
