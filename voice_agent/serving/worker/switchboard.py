"""The calls that this process holds, whichever thread each runs on."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram

from voice_agent.call.events import Answered, Event
from voice_agent.call.session import Call

FAREWELL = "Sorry, I have to go now. Please call again in a moment."
FAREWELL_SECONDS = 8
REPLY_BUCKETS = (0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10)


class Switchboard:
    def __init__(self, max_calls: int, registry: CollectorRegistry = REGISTRY) -> None:
        self.max_calls = max_calls
        self.draining = False
        self._calls: dict[Call, tuple[str, asyncio.AbstractEventLoop]] = {}
        self._held = Gauge("voice_rag_calls_held", "Calls in progress", registry=registry)
        self._held.set_function(self.count)
        self._begun = Counter("voice_rag_calls", "Calls begun", ["transport"], registry=registry)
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

    def count(self, transport: str | None = None) -> int:
        return sum(transport in (None, way) for way, _ in self._calls.copy().values())

    @property
    def has_room(self) -> bool:
        return not self.draining and self.count() < self.max_calls

    @contextmanager
    def holding(self, call: Call, transport: str) -> Iterator[None]:
        self._begun.labels(transport).inc()
        self._calls[call] = (transport, asyncio.get_running_loop())
        try:
            yield
        finally:
            del self._calls[call]

    def counting(self, forward: Callable[[Event], None]) -> Callable[[Event], None]:
        """A call's `on_event` that keeps the metrics, then passes each event on."""

        def on_event(event: Event) -> None:
            if isinstance(event, Answered):
                self._turns.labels(event.turn.status).inc()
                for fault in event.turn.faults:
                    self._faults.labels(fault.stage).inc()
                if "first_audio" in event.turn.timings_ms:
                    self._reply.observe(event.turn.timings_ms["first_audio"] / 1000)
            forward(event)

        return on_event

    async def until_empty(self) -> None:
        while self._calls:
            await asyncio.sleep(0.05)

    async def hang_up(self) -> None:
        """Tell every caller that we are leaving, and end their calls."""
        for call, (_, loop) in self._calls.copy().items():
            asyncio.run_coroutine_threadsafe(call.hang_up(FAREWELL), loop)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.until_empty(), FAREWELL_SECONDS)
