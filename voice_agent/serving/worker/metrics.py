"""What a worker counts for Prometheus. Its other processes send their counts to the first."""

from collections.abc import Callable
from dataclasses import dataclass

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram

REPLY_BUCKETS = (0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10)


@dataclass(frozen=True)
class CallBegun:
    transport: str


@dataclass(frozen=True)
class CallRefused:
    pass


@dataclass(frozen=True)
class TurnFinished:
    status: str
    failed_stages: tuple[str, ...]
    reply_ms: float | None


type Tally = CallBegun | CallRefused | TurnFinished


class Metrics:
    def __init__(self, calls_held: Callable[[], int], registry: CollectorRegistry = REGISTRY) -> None:
        Gauge("voice_rag_calls_held", "Calls in progress", registry=registry).set_function(calls_held)
        self._begun = Counter("voice_rag_calls", "Calls begun", ["transport"], registry=registry)
        self._refused = Counter("voice_rag_refusals", "Callers told that we are busy", registry=registry)
        self._turns = Counter("voice_rag_turns", "Turns finished", ["status"], registry=registry)
        self._faults = Counter(
            "voice_rag_faults", "Parts that failed in a turn", ["stage"], registry=registry
        )
        self._reply = Histogram(
            "voice_rag_reply_seconds",
            "End of speech to first audio",
            buckets=REPLY_BUCKETS,
            registry=registry,
        )

    def count(self, tally: Tally) -> None:
        match tally:
            case CallBegun(transport):
                self._begun.labels(transport).inc()
            case CallRefused():
                self._refused.inc()
            case TurnFinished(status, failed_stages, reply_ms):
                self._turns.labels(status).inc()
                for stage in failed_stages:
                    self._faults.labels(stage).inc()
                if reply_ms is not None:
                    self._reply.observe(reply_ms / 1000)
