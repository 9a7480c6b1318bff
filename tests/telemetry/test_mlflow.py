"""Traces and feedback, read back from a real MLflow."""

import json
import secrets

import pytest

from telemetry.history import past_turns
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from tests.telemetry.turns import ANSWER, PASSAGE, QUESTION, usual_turn


def test_a_turn_reads_well_in_the_embedded_mlflow(mlflow_server, open_tracing):
    turn, tracing = usual_turn(interrupted=True), open_tracing(home=mlflow_server.home)
    tracing.record(turn)
    scores = mlflow_server.scores(turn.trace_id, "answered", "grounded_share", "figures_supported")
    assert scores == {"answered": True, "grounded_share": 1, "figures_supported": True}
    trace = mlflow_server.trace(turn.trace_id)
    assert (trace.info.request_preview, trace.info.response_preview, trace.info.state) == (
        QUESTION,
        ANSWER,
        "OK",
    )
    assert trace.info.trace_metadata["mlflow.trace.session"] == turn.call_id
    tags = {
        "status": "answered",
        "reply_ms": "1150",
        "reply_time": "1-2s",
        "interrupted": "true",
        "reused": "false",
    }
    assert (tags | {"llm_model": "gpt-5.6-luna", "index_generation": "g7"}).items() <= trace.info.tags.items()
    assert {span.name: span.span_type for span in trace.data.spans} == {
        "turn": "AGENT",
        "listen": "TASK",
        "query_info": "TOOL",
        "retrieval": "RETRIEVER",
        "embed": "EMBEDDING",
        "search": "TASK",
        "rerank": "RERANKER",
        "discarded draft": "CHAT_MODEL",
        "answer": "CHAT_MODEL",
        "check figures": "GUARDRAIL",
        "speak": "TASK",
    }
    assert trace.search_spans(span_type="RETRIEVER")[0].outputs[0]["page_content"] == PASSAGE
    assert trace.info.token_usage["total_tokens"] == 2230
    cost = json.loads(trace.info.trace_metadata["mlflow.trace.cost"])["total_cost"]
    assert cost == pytest.approx(tracing.prices.turn(turn)) and cost > 0
    assert len(trace.to_json()) < 25_000
    assert tracing.trace_url(turn.trace_id).startswith(mlflow_server.url)


def test_a_trace_sent_twice_is_stored_once(mlflow_server, open_tracing):
    turn, tracing = usual_turn(), open_tracing(mlflow_server.url)
    stored = []
    for _ in range(2):
        tracing.record(turn)
        tracing.flush()
        trace = mlflow_server.trace(turn.trace_id)
        stored.append(
            (len(trace.data.spans), len(trace.info.assessments), trace.info.token_usage["total_tokens"])
        )
    assert stored == [(11, 3, 2230)] * 2


def test_a_thumb_waits_for_its_trace_and_a_later_one_replaces_it(mlflow_server, open_tracing, home):
    turn = usual_turn()
    page, worker = open_tracing(mlflow_server.url, home=home / "web"), open_tracing(mlflow_server.url)
    page.feedback(turn.trace_id, True)
    page.flush()
    worker.record(turn)
    assert mlflow_server.scores(turn.trace_id, "user_feedback")["user_feedback"] is True
    page.feedback(turn.trace_id, False)
    page.flush()
    thumbs = [
        a for a in mlflow_server.info(turn.trace_id)["assessments"] if a["assessment_name"] == "user_feedback"
    ]
    assert [(thumb["feedback"]["value"], thumb["source"]["source_type"]) for thumb in thumbs] == [
        (False, "HUMAN")
    ]


def test_a_shared_mlflow_gives_every_workers_turns_as_their_own_records_do(mlflow_server, open_tracing, home):
    name = f"desk-{secrets.token_hex(4)}"
    worker = open_tracing(mlflow_server.url, service_name=name)
    first, second = usual_turn(), usual_turn("Do you lend on boats?", status="declined")
    worker.record(first)
    worker.record(second)
    worker.feedback(second.trace_id, False)
    worker.origin = "eval"
    worker.record(usual_turn())
    worker.flush()
    shared = past_turns(TelemetrySettings(otlp_endpoint=mlflow_server.url, service_name=name), home / "other")

    def facts(turns):
        return {
            (t.trace_id, t.call_id, t.question, t.answer, t.helpful, t.cost, *t.timings_ms.items())
            for t in turns
        }

    assert facts(shared) == facts(past_turns(TelemetrySettings(), home))
    assert {turn.trace_id: turn.helpful for turn in shared} == {first.trace_id: None, second.trace_id: False}


def test_mlflows_own_header_chooses_the_experiment(mlflow_server, open_tracing):
    chosen = open_tracing(mlflow_server.url, service_name=secrets.token_hex(4)).backend.connect().id
    turn, tracing = (
        usual_turn(),
        open_tracing(mlflow_server.url, otlp_traces_headers=f"x-mlflow-experiment-id={chosen}"),
    )
    tracing.record(turn)
    assert (
        mlflow_server.wait(turn.trace_id)["trace_location"]["mlflow_experiment"]["experiment_id"]
        == chosen
        != "0"
    )


def test_a_second_server_on_a_home_shares_the_first(mlflow_server, open_tracing):
    with MlflowServer.start(TelemetrySettings(), mlflow_server.home) as second:
        assert second.url == mlflow_server.url and second.ready()
    assert "read back" in open_tracing(home=mlflow_server.home).round_trip()


def test_the_traces_command_delivers_what_waits(mlflow_server, open_tracing, home, monkeypatch, capsys):
    from voice_agent.cli.traces import traces

    turn, offline = usual_turn(), open_tracing()
    offline.record(turn)
    offline.close()
    assert offline.trace_url(turn.trace_id) is None
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", mlflow_server.url)
    traces()
    assert f"/traces\nDelivered 1 waiting trace to {mlflow_server.url}." in capsys.readouterr().out
    assert mlflow_server.info(turn.trace_id)["state"] == "OK"
    assert Spool(home).waiting() == 0
