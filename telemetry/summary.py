"""The tags that a trace is filtered by, and what a report reads back from them."""

from collections.abc import Mapping
from dataclasses import dataclass

from telemetry.turn import LIVE as LIVE
from telemetry.turn import Turn

STAGES = ("transcript", "search", "llm", "speech")
UNFINISHED = "unfinished"
"""The `status` tag of a turn that has begun, and keeps it if the process dies during the answer."""


def tags(turn: Turn, cost: float) -> dict[str, str]:
    reply_ms = turn.timings_ms.get("first_audio")
    answering = [generation for generation in turn.generations if not generation.discarded]
    found = {
        "status": turn.status,
        "reply_ms": "" if reply_ms is None else f"{reply_ms:.0f}",
        "reply_time": "" if reply_ms is None else _band(reply_ms),
        "interrupted": str(turn.interrupted).lower(),
        "reused": str(turn.reused).lower(),
        "fallback": str(any(fault.fallback for fault in turn.faults)).lower(),
        "stt_model": turn.listening.model if turn.listening else "",
        "llm_model": answering[-1].model if answering else "",
        "tts_model": turn.speech.model if turn.speech else "",
        "index_generation": turn.index_generation,
        "stages_ms": " ".join(f"{s}={turn.timings_ms[s]:.0f}" for s in STAGES if s in turn.timings_ms),
        "cost_usd": f"{cost:.6f}",
        "origin": turn.origin,
        "took_offer": "" if turn.took_offer is None else str(turn.took_offer).lower(),
        "stopped": "true" if any(check.stopped for check in turn.checks) else "",
        "flag": turn.flag,
        "playbook": turn.playbook,
    }
    return {name: value for name, value in found.items() if value}


def _band(reply_ms: float) -> str:
    """MLflow compares tags as text, so a range needs a tag of its own."""
    return next((f"{low}-{high}s" for low, high in ((0, 1), (1, 2), (2, 4)) if reply_ms < high * 1000), "4s+")


@dataclass(frozen=True)
class Summary:
    """A past turn, already masked."""

    trace_id: str
    call_id: str
    time: float
    question: str
    answer: str
    tags: Mapping[str, str]
    helpful: bool | None = None
    """The caller's thumb, if any."""

    @classmethod
    def of(cls, turn: Turn, tags: Mapping[str, str]) -> Summary:
        return cls(turn.trace_id, turn.call_id, turn.start, turn.question, turn.answer, tags)

    @property
    def timings_ms(self) -> dict[str, float]:
        stages = dict(stage.split("=") for stage in self.tags.get("stages_ms", "").split())
        reply = {"reply": self.tags["reply_ms"]} if "reply_ms" in self.tags else {}
        return {stage: float(ms) for stage, ms in (reply | stages).items()}

    @property
    def cost(self) -> float:
        return float(self.tags.get("cost_usd", 0))
