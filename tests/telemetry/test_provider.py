"""Spans that other code opens during a turn."""

import subprocess
import sys
from dataclasses import replace

import pytest
from opentelemetry import trace

from telemetry.turn import ToolCall
from tests.telemetry.collector import attributes, spans_of
from tests.telemetry.turns import usual_turn

tracer = trace.get_tracer("operator")


def recorded(tracing, collector, turn):
    tracing.record(turn)
    tracing.flush()
    return {span.name: span for span in spans_of(collector.accepted[-1])}


def test_a_tools_spans_land_under_its_call_masked(collector, open_tracing):
    tracing, turn = open_tracing(collector.url), usual_turn("This is Priya Raman")
    turn = replace(turn, tool_calls=(ToolCall(turn.start, turn.end, "balance", {}, "ok", id="call_1"),))
    request = {
        "url.full": "https://crm.example/loans/4821344?holder=Priya+Raman",
        "http.request.header.authorization": ("opaque",),
        "http.response.status_code": 404,
    }
    with (
        tracing.under(turn.trace_id, "call_1"),
        pytest.raises(LookupError),
        tracer.start_as_current_span("find loan"),
        tracer.start_as_current_span("GET", attributes=request),
    ):
        raise LookupError("no loan for Priya Raman")
    spans = recorded(tracing, collector, turn)
    assert spans["find loan"].parent_span_id == spans["balance"].span_id
    assert spans["GET"].parent_span_id == spans["find loan"].span_id
    assert attributes(spans["GET"])["url.full"] == "https://crm.example/loans/[NUMBER]?holder=[NAME]"
    assert attributes(spans["GET"])["http.response.status_code"] == 404
    assert spans["GET"].status.message == "LookupError: no loan for [NAME]"
    assert b"Priya" not in collector.accepted[-1] and b"opaque" not in collector.accepted[-1]


def test_spans_of_a_discarded_draft_or_of_no_turn_go_nowhere(collector, open_tracing):
    tracing, turn = open_tracing(collector.url), usual_turn()
    with tracing.under(usual_turn().trace_id):
        tracer.start_span("of a draft").end()
    with tracer.start_as_current_span("of no turn") as span:
        assert not span.is_recording()
    with tracing.under(turn.trace_id):
        tracer.start_span("of the turn").end()
    spans = recorded(tracing, collector, turn)
    assert spans["of the turn"].parent_span_id == spans["turn"].span_id
    assert [name for name in spans if name.startswith("of ")] == ["of the turn"]


def test_of_livekits_spans_only_attempts_at_a_provider_are_kept(collector, open_tracing):
    from livekit.agents.telemetry import tracer as livekit

    tracing, turn = open_tracing(collector.url), usual_turn()
    with tracing.under(turn.trace_id), livekit.start_as_current_span("llm_request"):
        facts = {"lk.provider_request_ids": ["req_1"], "lk.pii.chat_ctx": "the whole prompt"}
        livekit.start_span("llm_request_run", attributes=facts).end()
    spans = recorded(tracing, collector, turn)
    assert spans["model request"].parent_span_id == spans["turn"].span_id and "llm_request" not in spans
    assert b"req_1" in collector.accepted[-1] and b"whole prompt" not in collector.accepted[-1]


def test_a_host_programs_provider_stays_and_its_spans_still_join_the_turn(collector, home):
    script = """
import pathlib, sys
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from telemetry.turn import Turn
trace.set_tracer_provider(own := TracerProvider())
settings = TelemetrySettings(otlp_endpoint=sys.argv[1], trace_content=False)
tracing = Tracing.open(settings, pathlib.Path(sys.argv[2]))
assert trace.get_tracer_provider() is own
with tracing.under("a" * 32):
    trace.get_tracer("host").start_span("private words").end()
tracing.record(Turn("a" * 32, "call", 1, 0, 1, "Hello?", "Hello.", "small_talk", {}))
tracing.flush()
"""
    subprocess.run([sys.executable, "-c", script, collector.url, home], check=True)
    assert [span.name for span in spans_of(collector.accepted[0])] == ["turn", "span"]
