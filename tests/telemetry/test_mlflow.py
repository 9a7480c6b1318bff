"""Traces and feedback, read back from a real MLflow."""

import base64
import json
import secrets
import time
from dataclasses import replace

import pytest

from telemetry.erasure import Erased, forget
from telemetry.history import past_turns
from telemetry.mlflow_client import mlflow_client
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from tests.telemetry.collector import on_disk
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
        "check": "GUARDRAIL",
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


def test_a_name_that_a_later_turn_gives_away_is_masked_in_the_delivered_trace_too(
    mlflow_server, open_tracing
):
    tracing = open_tracing(home=mlflow_server.home)
    first = usual_turn("Summer wants to co-sign, is that allowed?", call_id="summer")
    tracing.record(first)
    tracing.feedback(first.trace_id, False)
    tracing.flush()
    assert mlflow_server.info(first.trace_id)["request_preview"] == first.question
    tracing.record(usual_turn("Her name is Summer.", call_id="summer"))
    tracing.flush()
    assert "Summer" not in mlflow_server.trace(first.trace_id).to_json()
    assert {"answered": True, "user_feedback": False}.items() <= mlflow_server.scores(first.trace_id).items()


def test_forgetting_a_call_leaves_nothing_of_it_on_disk_and_spares_the_others(mlflow_server, open_tracing):
    tracing = open_tracing(home=mlflow_server.home, trace_audio=True)
    gone, kept = usual_turn("Do you lend on zeppelins?", call_id="call-+14155550199"), usual_turn()
    sound = b"RIFF" + b"zeppelin" * 50
    gone = replace(gone, listening=replace(gone.listening, wav=sound))
    for turn in (gone, kept):
        tracing.record(turn)
    tracing.flush()
    assert b"zeppelins" in on_disk(mlflow_server.home)
    assert tracing.forget(gone.call_id) == Erased(1)
    assert (mlflow_server.info(gone.trace_id), mlflow_server.info(kept.trace_id)["state"]) == (None, "OK")
    left = on_disk(mlflow_server.home)
    assert b"zeppelin" not in left and base64.b64encode(sound) not in left


def test_erasure_by_age_reaches_other_workers_traces(mlflow_server, open_tracing, home):
    name = secrets.token_hex(4)
    worker = open_tracing(mlflow_server.url, service_name=name, home=home / "worker")
    old, recent = usual_turn(start=time.time() - 9000), usual_turn()
    for turn in (old, recent):
        worker.record(turn)
    worker.flush()
    assert open_tracing(mlflow_server.url, service_name=name).forget_before(time.time() - 3600) == Erased(1)
    assert mlflow_server.info(old.trace_id) is None and mlflow_server.info(recent.trace_id)


def test_erasure_says_what_it_could_not_reach(collector, open_tracing, home):
    offline = open_tracing()
    offline.record(usual_turn("Do you lend on zeppelins?", call_id="c"))
    offline.close()
    erased = forget(TelemetrySettings(otlp_endpoint=collector.url), home, "c")
    assert erased.turns == 1 and f"{collector.url} is not MLflow" in erased.unreached[0]
    assert b"zeppelin" not in on_disk(home)


def test_mlflows_client_sends_the_exporters_headers(mlflow_server, open_tracing):
    backend = open_tracing(mlflow_server.url, otlp_headers="x-team=lending").backend
    backend.connect()
    with mlflow_client(backend):
        from mlflow.tracking.request_header.registry import resolve_request_headers

        assert resolve_request_headers()["x-team"] == "lending"
    assert "x-team" not in resolve_request_headers()
