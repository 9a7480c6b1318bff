"""A home that commit 8b70117 wrote still opens.

`format_1/home.tar.xz` is what that commit left after `ingest /tmp/handbook --tag audience=public`, one `ask`
with no MLflow running, and `eval --save-baseline`. The handbook held fees.md and hours.md.
"""

import json
import tarfile
from pathlib import Path

from typer.testing import CliRunner

from ingest.sync import remove, sync
from retrieval.writer import verify_index
from telemetry.history import own_turns
from telemetry.spool import Spool
from tests.ingest.documents import write
from tests.telemetry.collector import Collector, spans_of
from voice_agent.cli.app import app
from voice_agent.settings import load_settings

LATE_FEE = "What is the late fee?"


def run(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_its_index_answers_its_trace_is_delivered_and_its_baseline_still_gates(monkeypatch):
    home = load_settings().home
    with tarfile.open(Path(__file__).parent / "format_1" / "home.tar.xz") as archive:
        archive.extractall(home)
    (waiting,) = Spool(home).due("trace")
    assert [turn.answer for turn in own_turns(home, 0)] == ["The late fee is $25."]
    verify_index(load_settings())

    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        assert run("ask", LATE_FEE, "--filter", "audience=public")["answer"] == "The late fee is $25."

        remove(load_settings(), ["/tmp/handbook"])
        sync(load_settings(), [str(write("fees.md", "# Fees\n\n## Late fee\n\nThe late fee is $30."))])
        write("questions.jsonl", json.dumps({"id": "late", "question": LATE_FEE, "facts": ["$25"]}))
        card = run("eval", "questions.jsonl", "--baseline", str(home / "baseline.json"))
        collector.shutdown()
    assert card["worse"] == [{"id": "late", "changes": {"facts": [1, 0]}}]
    assert spans_of(collector.accepted[0]) == spans_of(waiting.body)
