import json

import pytest
import typer
from typer.testing import CliRunner

from tests.voice_agent.desk.calls import running, turn
from voice_agent.cli.forget import forget
from voice_agent.errors import UsageError
from voice_agent.settings import Settings


def run(*arguments):
    app = typer.Typer()
    app.command()(forget)
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_calls_are_erased_by_id_by_caller_and_by_age():
    with running(Settings()) as machine:
        first, second, _ = machine.call(turn(), turn()), machine.call(turn()), machine.call(turn())
        machine.desk.leave_message(second, "Ann", "303-555-0187", "")

    assert run(first).stdout == "Erased 1 call, 0 messages and 2 traces.\n"
    again = run(first)
    assert (again.exit_code, f"Nothing is stored for {first}" in again.stderr) == (1, True)
    assert run("--caller", "(303) 555-0187").stdout == "Erased 1 call, 1 message and 1 trace.\n"
    assert json.loads(run("--older-than", "1", "--json").stdout)["calls"] == 0
    assert json.loads(run("--older-than", "0", "--json").stdout)["calls"] == 1


def test_a_call_leaves_mlflow_too(mlflow_server, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", mlflow_server.url)
    asked = turn()
    with running(Settings()) as machine:
        call_id = machine.call(asked)
        mlflow_server.wait(asked.trace_id)
    assert run(call_id).stdout == "Erased 1 call, 0 messages and 1 trace.\n"
    assert mlflow_server.info(asked.trace_id) is None


@pytest.mark.parametrize("arguments", [[], [" "], ["call-a", "--older-than", "30"]])
def test_it_must_be_clear_what_to_erase(arguments):
    with pytest.raises(UsageError):
        run(*arguments)
