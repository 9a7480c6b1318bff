"""The process's tracer provider, which gathers the spans that other code opens during a turn."""

import hashlib
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from opentelemetry import context, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, ParentBased
from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags

MAX_SPANS_A_TURN = 200
# A draft that is discarded is never recorded, so its spans wait until one of these limits drops them.
_MAX_WAIT_S = 300
_MAX_OPEN_TURNS = 1000


def span_id(trace_id: str, name: str = "") -> int:
    """The id of the span called `name` within a turn, or of its root, known before that span exists."""
    return int.from_bytes(hashlib.blake2b(f"{trace_id} {name}".encode(), digest_size=8).digest()) or 1


def tool_span_id(trace_id: str, tool_call_id: str) -> int:
    return span_id(trace_id, f"tool {tool_call_id}")


@dataclass
class _OpenTurn:
    entered: float = 0.0
    spans: list[ReadableSpan] = field(default_factory=list)


class TurnSpans(SpanProcessor):
    """Holds each turn's finished spans in memory until the turn is recorded, and so masked."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns: OrderedDict[int, _OpenTurn] = OrderedDict()
        self._providers: list[TracerProvider] = []

    def install(self, service_name: str) -> None:
        """Makes a provider the global one, or joins the host program's. Later calls change nothing."""
        with self._lock:
            if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
                # Outside a turn, a span has no sampled parent, and costs next to nothing.
                resource = Resource.create({"service.name": service_name})
                trace.set_tracer_provider(TracerProvider(ParentBased(ALWAYS_OFF), resource, False))
            provider = trace.get_tracer_provider()
            if isinstance(provider, TracerProvider) and provider not in self._providers:
                provider.add_span_processor(self)
                self._providers.append(provider)

    @contextmanager
    def under(self, trace_id: str, tool_call_id: str = "") -> Iterator[None]:
        number = int(trace_id, 16)
        self._expect(number)
        parent = tool_span_id(trace_id, tool_call_id) if tool_call_id else span_id(trace_id)
        span = NonRecordingSpan(SpanContext(number, parent, False, TraceFlags(TraceFlags.SAMPLED)))
        token = context.attach(trace.set_span_in_context(span))
        try:
            yield
        finally:
            context.detach(token)

    def _expect(self, trace_id: int) -> None:
        now = time.monotonic()
        with self._lock:
            self._turns.setdefault(trace_id, _OpenTurn()).entered = now
            self._turns.move_to_end(trace_id)
            while len(self._turns) > _MAX_OPEN_TURNS or self._oldest().entered < now - _MAX_WAIT_S:
                self._turns.popitem(last=False)

    def _oldest(self) -> _OpenTurn:
        return next(iter(self._turns.values()))

    def on_end(self, span: ReadableSpan) -> None:
        with self._lock:
            turn = self._turns.get(span.context.trace_id)
            if turn and len(turn.spans) < MAX_SPANS_A_TURN:
                turn.spans.append(span)

    def take(self, trace_id: str) -> Sequence[ReadableSpan]:
        """The spans that have ended under a turn. Any that end later are dropped."""
        with self._lock:
            return self._turns.pop(int(trace_id, 16), _OpenTurn()).spans


TURN_SPANS = TurnSpans()
"""One for the process, as the global provider is."""
