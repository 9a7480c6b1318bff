"""What a call tells whoever shows it: the console, the page or `ask`."""

from dataclasses import dataclass
from typing import Literal

from telemetry.turn import Turn


@dataclass(frozen=True)
class State:
    state: Literal["initializing", "idle", "listening", "thinking", "speaking"]


@dataclass(frozen=True)
class Line:
    """A line of the transcript so far. A later line with the same `id` replaces it."""

    id: str
    role: Literal["user", "assistant"]
    text: str
    final: bool


@dataclass(frozen=True)
class Answering:
    """The answer has begun. `turn` holds its sources and reply time; its words are still to come."""

    turn: Turn


@dataclass(frozen=True)
class Answered:
    """The turn is over, and on its way to the trace store."""

    turn: Turn


@dataclass(frozen=True)
class Hush:
    """The caller has broken in, so speech that is waiting to be played must be dropped."""


@dataclass(frozen=True)
class StaffJoined:
    """A person has taken the call over, and the agent no longer listens."""

    name: str


@dataclass(frozen=True)
class Ended:
    reason: str


Event = State | Line | Answering | Answered | Hush | StaffJoined | Ended


def turn_json(turn: Turn) -> dict[str, object]:
    """A turn as `ask --json` prints it and the page receives it."""
    return {
        "transcript": turn.question,
        "answer": turn.answer,
        "status": turn.status,
        "topics": list(turn.topics),
        "passages": [
            {
                "source": d.source,
                "page": d.page,
                "heading": d.heading,
                "text": d.text,
                "score": round(d.score, 4),
            }
            for d in turn.documents
        ],
        "timings_ms": {stage: round(ms, 1) for stage, ms in turn.timings_ms.items()},
        "trace_id": turn.trace_id,
        "interrupted": turn.interrupted,
        "reused": turn.reused,
        "faults": [f"{fault.stage}: {fault.cause}" for fault in turn.faults],
    }
