"""The spans that other code opened during a turn: an operator's tools, their HTTP clients, and LiveKit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_plus

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import SpanKind, StatusCode

_LIVEKIT_SCOPE = "livekit-agents"
# Each attempt at a provider, with the id that its support asks for. LiveKit's other spans repeat ours.
_LIVEKIT_SPANS = {"llm_request_run": "model request", "tts_request_run": "speech request"}
_LIVEKIT_ATTRIBUTES = ("lk.retry_count", "lk.provider_request_ids")
_MOST_LIVEKIT_SPANS = 4

Event = tuple[str, float, Mapping[str, object]]


@dataclass(frozen=True)
class ForeignSpan:
    id: int
    parent_id: int
    name: str
    kind: SpanKind
    start: float
    end: float
    attributes: Mapping[str, object]
    events: tuple[Event, ...]
    error: str
    is_livekit: bool


def worth_keeping(spans: Sequence[ReadableSpan]) -> list[ForeignSpan]:
    """All but LiveKit's, and those of LiveKit's that tell a reviewer something: failures first."""
    found = [_read(span) for span in spans if not _is_livekit(span) or span.name in _LIVEKIT_SPANS]
    telling = [span for span in found if span.is_livekit and (span.error or any(span.attributes.values()))]
    telling.sort(key=lambda span: not span.error)
    return [span for span in found if not span.is_livekit] + telling[:_MOST_LIVEKIT_SPANS]


def _is_livekit(span: ReadableSpan) -> bool:
    return bool(span.instrumentation_scope and span.instrumentation_scope.name == _LIVEKIT_SCOPE)


def _read(span: ReadableSpan) -> ForeignSpan:
    name, attributes = span.name, dict[str, object](span.attributes or {})
    if _is_livekit(span):
        name = _LIVEKIT_SPANS[name]
        attributes = {key: value for key, value in attributes.items() if key in _LIVEKIT_ATTRIBUTES}
    for key, value in attributes.items():
        # Escapes in a URL would hide a detail from masking.
        if isinstance(value, str) and key.startswith(("url.", "http.url", "http.target")):
            attributes[key] = unquote_plus(value)
    failed = span.status.status_code is StatusCode.ERROR
    return ForeignSpan(
        id=span.context.span_id,
        parent_id=span.parent.span_id if span.parent else 0,
        name=name,
        kind=span.kind,
        start=(span.start_time or 0) / 1e9,
        end=(span.end_time or 0) / 1e9,
        attributes=attributes,
        events=tuple(
            (event.name, event.timestamp / 1e9, dict(event.attributes or {})) for event in span.events
        ),
        error=(span.status.description or "failed") if failed else "",
        is_livekit=_is_livekit(span),
    )
