"""Sending stored traces through OpenTelemetry's OTLP exporters, and learning why one was not taken."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import get_ident
from typing import Any

import requests
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode

from telemetry.errors import RefusedError, TelemetryError

TIMEOUT_S = (3, 30)
"""To connect, and to answer."""
_GRPC_TIMEOUT_S = 10
_GRPC_REFUSALS = ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED")

Unreachable = Callable[[object], TelemetryError]


class CheckedSession(requests.Session):
    """Raises our errors, so the exporter leaves retries to the spool and takes no redirect for success."""

    def __init__(self, name: str, unreachable: Unreachable) -> None:
        super().__init__()
        self._name, self._unreachable = name, unreachable

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        try:
            response = super().send(request, **options | {"timeout": TIMEOUT_S, "allow_redirects": False})
        except requests.RequestException as error:
            raise self._unreachable(_root_cause(error)) from error
        if 200 <= response.status_code < 300:
            return response
        answer = f"{self._name} answered {response.status_code} {response.reason}"
        failure: TelemetryError
        if response.status_code in (400, 413, 422) or "RESOURCE_DOES_NOT_EXIST" in response.text:
            failure = RefusedError(f"{answer}: {' '.join(response.text.split())[:200]}")
        else:
            setting = "HEADERS" if response.status_code in (401, 403) else "ENDPOINT"
            failure = TelemetryError(f"{answer}. Check the server and OTEL_EXPORTER_OTLP_{setting}.")
        failure.response = response
        raise failure


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error


def export_http(
    traces: Sequence[bytes], endpoint: str, headers: Mapping[str, str], session: CheckedSession
) -> None:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    exporter = OTLPSpanExporter(endpoint, headers=headers, session=session)
    if (
        reasons := _export(exporter, traces, "opentelemetry.exporter.otlp.proto.http.trace_exporter")
    ) is not None:
        ours = (reason for reason in reasons if isinstance(reason, TelemetryError))
        raise next(ours, RefusedError(f"The trace could not be sent: {reasons}"))


def export_grpc(
    traces: Sequence[bytes], endpoint: str, headers: Mapping[str, str], unreachable: Unreachable
) -> None:
    import grpc
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter

    exporter = OTLPSpanExporter(endpoint, headers=dict(headers), timeout=_GRPC_TIMEOUT_S)
    try:
        reasons = _export(exporter, traces, "opentelemetry.exporter.otlp.proto.grpc.exporter")
    finally:
        exporter.shutdown()
    if reasons is not None:
        code = next((reason.name for reason in reasons if isinstance(reason, grpc.StatusCode)), "no answer")
        raise (
            RefusedError(f"The backend refused a trace: {code}")
            if code in _GRPC_REFUSALS
            else unreachable(code)
        )


def _export(exporter: SpanExporter, traces: Sequence[bytes], log: str) -> Sequence[object] | None:
    """None on success; else the arguments of its last message in `log`, the only place that says why."""
    spans = [span for trace in traces for span in _decode(trace)]
    with _intercepted(logging.getLogger(log)) as records:
        if exporter.export(spans) is SpanExportResult.SUCCESS:
            return None
    return tuple(records[-1].args or ()) if records else ()


@contextmanager
def _intercepted(logger: logging.Logger) -> Iterator[list[logging.LogRecord]]:
    """Takes this thread's records out of a log. Those of the host program's own exporters pass."""
    records: list[logging.LogRecord] = []
    thread = get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if get_ident() == thread:
            records.append(record)
        return get_ident() != thread

    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)


def _decode(trace: bytes) -> Iterator[ReadableSpan]:
    """The spool keeps a trace as OTLP, and an exporter takes it as spans."""
    try:
        request = ExportTraceServiceRequest.FromString(trace)
    except DecodeError as error:
        raise RefusedError("The stored trace is damaged.") from error
    for group in request.resource_spans:
        resource = Resource(_attributes(group.resource.attributes))
        for scoped in group.scope_spans:
            scope = InstrumentationScope(scoped.scope.name, scoped.scope.version)
            yield from (_span(span, resource, scope) for span in scoped.spans)


def _span(span: Span, resource: Resource, scope: InstrumentationScope) -> ReadableSpan:
    def context(span_id: bytes) -> SpanContext:
        return SpanContext(int.from_bytes(span.trace_id), int.from_bytes(span_id), is_remote=False)

    return ReadableSpan(
        span.name,
        context(span.span_id),
        context(span.parent_span_id) if span.parent_span_id else None,
        resource,
        _attributes(span.attributes),
        [Event(event.name, _attributes(event.attributes), event.time_unix_nano) for event in span.events],
        kind=SpanKind[Span.SpanKind.Name(span.kind).removeprefix("SPAN_KIND_")],
        status=Status(StatusCode(span.status.code), span.status.message or None),
        start_time=span.start_time_unix_nano,
        end_time=span.end_time_unix_nano,
        instrumentation_scope=scope,
    )


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case "array_value":
            return tuple(map(_value, value.array_value.values))
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case kind:
            return kind and getattr(value, kind)
