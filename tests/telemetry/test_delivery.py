"""Traces outlast a backend that is down, slow or wrong, and arrive once."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from pydantic import ValidationError

from telemetry.errors import TelemetryError
from telemetry.server import Address, MlflowServer, server_lock
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from telemetry.summary import Summary
from tests.telemetry.collector import spans_of
from tests.telemetry.turns import usual_turn


def record(tracing, count):
    turns = [usual_turn() for _ in range(count)]
    for turn in turns:
        tracing.record(turn)
    return [turn.trace_id for turn in turns]


@pytest.mark.parametrize(("status", "advice"), [(503, "ENDPOINT"), (302, "ENDPOINT"), (401, "HEADERS")])
def test_traces_wait_through_an_outage_and_a_restart(collector, open_tracing, home, status, advice):
    collector.status = lambda body: status
    first = open_tracing(collector.url)
    trace_ids = record(first, 3)
    with pytest.raises(TelemetryError, match=f"{status}.*{advice}"):
        first.flush()
    first.close()
    assert Spool(home).waiting() == 3
    collector.status = lambda body: 200
    open_tracing(collector.url).flush()
    assert collector.trace_ids == trace_ids
    assert Spool(home).waiting() == 0


def test_a_hung_backend_holds_up_neither_turns_nor_exit(collector, open_tracing, home):
    hung, release = threading.Event(), threading.Event()
    collector.status = lambda body: hung.set() or (release.wait(60) and 503)
    tracing = open_tracing(collector.url)
    record(tracing, 1)
    assert hung.wait(60)
    record(tracing, 2)
    tracing.close()
    assert Spool(home).waiting() == 3
    release.set()


def test_tracers_that_share_a_home_send_each_trace_once(collector, open_tracing):
    tracers = [open_tracing(collector.url) for _ in range(3)]
    trace_ids = [trace_id for tracing in tracers for trace_id in record(tracing, 8)]
    for tracing in tracers:
        tracing.flush()
    assert sorted(collector.trace_ids) == sorted(trace_ids)


def test_one_refused_trace_is_kept_and_holds_up_no_other(collector, open_tracing, home):
    offline = open_tracing()
    offline.record(usual_turn("far too large"))
    others = record(offline, 2)
    offline.close()
    collector.status = lambda body: 413 if b"far too large" in body else 200
    open_tracing(collector.url).flush()
    assert collector.trace_ids == others
    assert Spool(home).waiting() == 1


def test_a_full_store_drops_its_oldest_traces_and_says_so(home, caplog):
    spool = Spool(home, max_bytes=35_000)
    for name in "abcde":
        spool.add_turn(Summary(name, "call", 0, "", "", {}), bytes(10_000), {"answered": True})
    assert [parcel.trace_id for parcel in spool.due("trace")] == ["c", "d", "e"]
    assert "oldest trace was dropped" in caplog.text


def test_a_process_that_never_closes_keeps_its_trace_and_imports_no_mlflow(home):
    script = """
import pathlib, sys
from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from telemetry.turn import Generation, Turn
tracing = Tracing.open(TelemetrySettings(), pathlib.Path(sys.argv[1]))
tracing.prices.generation(Generation(0, 1, "gpt-5.6-luna", "openai", input_tokens=1))
tracing.record(Turn("a" * 32, "call", 1, 0, 1, "Hello?", "Hello.", "small_talk", {}))
assert "mlflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, home], check=True)
    assert Spool(home).waiting() == 1


def test_standard_variables_choose_the_url_headers_and_service(collector, open_tracing):
    tracing = open_tracing(
        otlp_traces_endpoint=f"{collector.url}/api/otel",
        otlp_headers="Authorization=Basic%20cGs6c2s=",
        service_name="desk",
    )
    assert "accepted a test trace" in tracing.round_trip()
    path, headers = collector.posts[0]
    assert (path, headers["authorization"]) == ("/api/otel", "Basic cGs6c2s=")
    assert b"desk" in collector.accepted[0]
    assert tracing.trace_url("a" * 32) is None


def test_malformed_headers_are_refused():
    with pytest.raises(ValidationError, match="name=value"):
        TelemetrySettings(otlp_headers="Bearer abc")


def test_grpc(open_tracing):
    received = []
    export = grpc.unary_unary_rpc_method_handler(lambda body, context: received.append(body) or b"")
    service = "opentelemetry.proto.collector.trace.v1.TraceService"
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler(service, {"Export": export})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    tracing = open_tracing(f"http://127.0.0.1:{port}", otlp_protocol="grpc")
    trace_ids = record(tracing, 1)
    tracing.flush()
    server.stop(0)
    assert [spans_of(body)[0].trace_id.hex() for body in received] == trace_ids


def test_another_program_on_mlflows_port_gets_nothing(collector, open_tracing, home):
    Address(collector.server_port, "token").save(home)
    with server_lock(home):
        tracing = open_tracing()
        record(tracing, 1)
        with pytest.raises(TelemetryError, match="not running"):
            tracing.flush()
    assert not collector.posts


def test_a_port_in_use_is_named_if_chosen_and_otherwise_avoided(collector, home):
    with pytest.raises(TelemetryError, match=f"port {collector.server_port} is in use"):
        MlflowServer.start(TelemetrySettings(mlflow_port=collector.server_port), home)
    Address(collector.server_port, "token").save(home)
    with MlflowServer.start(TelemetrySettings(), home) as server:
        assert server.url != collector.url
    assert Address.current(home) is None


def test_a_second_server_takes_over_when_the_first_ends(home):
    first = MlflowServer.start(TelemetrySettings(), home)
    token = Address.current(home).token
    with MlflowServer.start(TelemetrySettings(), home) as second:
        first.stop()
        while not (address := Address.current(home)) or address.token == token:
            second.check()
            time.sleep(0.05)
        assert second.url == address.url


def test_mlflow_ends_when_its_parent_is_killed(home):
    script = """
import pathlib, sys
from telemetry.server import MlflowServer, TelemetrySettings
server = MlflowServer.start(TelemetrySettings(), pathlib.Path(sys.argv[1]))
print(server.url, flush=True), input()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        assert parent.stdout.readline().decode().strip() == Address.current(home).url
        parent.kill()
    with server_lock(home).acquire(timeout=60) as lock:
        assert lock.is_locked
