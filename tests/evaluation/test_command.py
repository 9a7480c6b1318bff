"""`voice-rag eval` on the sample, through the real call and a real MLflow."""

import json
import os
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from evaluation.questions import read_questions
from ingest.sync import sync
from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from tests.telemetry.turns import usual_turn
from voice_agent.cli.app import app
from voice_agent.errors import VoiceRagError
from voice_agent.evaluating.staleness import require_fresh_index
from voice_agent.runtime import Runtime
from voice_agent.sample import HANDBOOK
from voice_agent.settings import load_settings

LATE_FEE = '{"id": "late", "question": "What is the late fee?", "facts": ["4%"]}'


@pytest.fixture(autouse=True)
def shared_home(scratch_home, tmp_path_factory, monkeypatch):
    """The sample is indexed once for this file."""
    monkeypatch.setenv("VOICE_RAG_HOME", str(tmp_path_factory.getbasetemp() / "evaluation-home"))


@pytest.fixture
def mlflow(mlflow_server, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", mlflow_server.url)
    return mlflow_server


def evaluate(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)], catch_exceptions=False)


def run_of(mlflow, done):
    run_id = done.stderr.split("evaluation-runs/")[1].split("/")[0]
    url = f"{mlflow.url}/api/2.0/mlflow/runs/get?run_id={run_id}"
    return httpx.get(url, trust_env=False, timeout=60).json()["run"]


def tags_of(mlflow, done):
    return {tag["key"]: tag["value"] for tag in run_of(mlflow, done)["data"]["tags"]}


def test_the_sample_passes_its_gates_and_the_run_is_in_mlflow(mlflow):
    """CI's gate on answer quality."""
    questions = HANDBOOK.parent / "questions.jsonl"
    done = evaluate(questions, "--gates", HANDBOOK.parent / "gates.toml", "--json")
    card = json.loads(done.stdout)
    assert (card["failures"], done.exit_code) == ([], 0)

    run = run_of(mlflow, done)
    run_id = run["info"]["run_id"]
    assert run["info"]["status"] == "FINISHED"
    assert {metric["key"]: metric["value"] for metric in run["data"]["metrics"]} == pytest.approx(
        card["metrics"]
    )

    from mlflow import MlflowClient

    traces = MlflowClient(mlflow.url).search_traces(
        locations=[run["info"]["experiment_id"]], run_id=run_id, include_spans=False
    )
    assert {trace.info.request_preview for trace in traces} == {
        row.question for row in read_questions(questions)
    }
    first = card["results"][0]
    assert mlflow.scores(first["trace_id"])["facts"] == first["scores"]["facts"]
    assert mlflow.info(first["trace_id"])["tags"]["origin"] == "eval"


def test_a_missed_gate_and_a_worse_question_exit_1(mlflow):
    Path("q.jsonl").write_text(LATE_FEE)
    ungated = evaluate("q.jsonl", "--save-baseline", "base.json")
    assert (ungated.exit_code, tags_of(mlflow, ungated)["gates"]) == (0, "no gates")
    Path("q.jsonl").write_text(
        LATE_FEE.replace('["4%"]', '["800-555-0199"], "sources": ["rates-and-fees.md"]')
    )
    Path("gates.toml").write_text("[min]\nfacts = 0.5")
    saved = Path("base.json").read_text()
    done = evaluate("q.jsonl", "--baseline", "base.json", "--save-baseline", Path("base.json").resolve())
    assert done.exit_code == 1 and Path("base.json").read_text() == saved
    assert "late: What is the late fee? [facts 1 -> 0]" in done.stdout
    assert "FAILED: facts is 0.000; the minimum is 0.5." in done.stdout

    tags = tags_of(mlflow, done)
    assert tags["gates"] == "failed" and "facts is 0.000" in tags["failures"]
    assert "What is the late fee?" in tags["mlflow.note.content"]
    assert "fact missing; expected in rates-and-fees.md" in tags["mlflow.note.content"]

    from mlflow import MlflowClient

    run = run_of(mlflow, done)["info"]
    (trace,) = MlflowClient(mlflow.url).search_traces(locations=[run["experiment_id"]], run_id=run["run_id"])
    recorded = {assessment.name: assessment for assessment in trace.info.assessments}
    assert recorded["expected_facts"].value == ["800-555-0199"]
    assert "fact missing" in recorded["passed"].rationale


def test_an_answer_pinned_at_the_desk_is_a_case(mlflow):
    with Runtime.open(load_settings(), speech=False) as runtime:
        pinboard = runtime.desk.store.pinboard
        pin = pinboard.add(["Do you lend on houseboats?"], "Not yet.")
        Path("q.jsonl").write_text(LATE_FEE)
        try:
            results = json.loads(evaluate("q.jsonl", "--json").stdout)["results"]
        finally:
            pinboard.remove(pin)
    assert (results[1]["id"], list(results[1]["scores"])) == (f"pin-{pin}-1", ["pinned"])


def test_a_spoken_question_goes_through_recognition(mlflow):
    Path("q.csv").write_text(
        "question,sources\nI need the minimum credit score for a conventional loan.,loan-programmes.md\n"
    )
    (result,) = json.loads(evaluate("q.csv", "--spoken", "--json").stdout)["results"]
    assert result["scores"]["hit_at_5"] == 1
    assert "whisper" in mlflow.info(result["trace_id"])["tags"]["stt_model"]


def test_a_judges_error_fails_the_run_and_is_shown_in_mlflow(mlflow, chat_model, monkeypatch):
    monkeypatch.setattr(Runtime, "has_model", False)  # The model judges, and the quoting answerer answers.
    chat_model.reply = lambda prompt: {"result": "yes", "rationale": "So."} if "relevant" in prompt else 400
    Path("q.jsonl").write_text(LATE_FEE)
    done = evaluate("q.jsonl", "--judge", "gpt-5.6-luna", "--json")
    card = json.loads(done.stdout)
    assert done.exit_code == 1
    assert [card["metrics"][name] for name in ("judge_correctness", "judge_relevance")] == [0, 1]
    recorded = {a["assessment_name"]: a for a in mlflow.info(card["results"][0]["trace_id"])["assessments"]}
    assert "not available" in recorded["judge_correctness"]["feedback"]["error"]["error_message"]


def test_a_model_that_fails_is_an_error_and_its_stand_in_is_not_scored(mlflow, chat_model, monkeypatch):
    async def all_well(self, *, speech):
        return []

    monkeypatch.setattr(Runtime, "check_providers", all_well)  # The key is revoked once the run has begun.
    chat_model.reply = lambda prompt: 401
    Path("q.jsonl").write_text(LATE_FEE)
    done = evaluate("q.jsonl", "--save-baseline", "base.json", "--json")
    card = json.loads(done.stdout)
    assert (done.exit_code, card["metrics"], Path("base.json").exists()) == (1, {"fallbacks": 1}, False)
    assert "llm failed" in card["failures"][0]


def test_questions_about_other_documents_are_not_put_to_the_sample():
    Path("q.jsonl").write_text('{"question": "What is the late fee?", "sources": ["our-fees.pdf"]}')
    with pytest.raises(VoiceRagError, match="Nothing is ingested"):
        evaluate("q.jsonl")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: Path("docs/fees.md").write_text("The late fee is 5%."), "fees.md has changed"),
        (lambda: Path("docs/fees.md").unlink(), "fees.md was moved or deleted"),
        (lambda: Path("docs").rename("handbook"), "docs was moved or deleted"),
        (lambda: Path("docs/more.md").write_text("Wires cost $20."), "more.md is new"),
    ],
)
def test_a_stale_index_fails_the_run(change, message, monkeypatch, tmp_path):
    monkeypatch.setenv("VOICE_RAG_HOME", str(tmp_path / "own"))
    Path("docs").mkdir()
    Path("docs/fees.md").write_text("The late fee is 4%.")
    Path("docs/broken.docx").write_text("never readable")
    Path("q.jsonl").write_text(LATE_FEE)
    sync(load_settings(), ["docs"])
    require_fresh_index(load_settings())
    change()
    with pytest.raises(VoiceRagError, match=f"index is stale: .*{message}"):
        evaluate("q.jsonl")


def test_drafted_questions_are_added_once_and_keep_what_the_file_held():
    Path("q.jsonl").write_text(LATE_FEE)
    evaluate("q.jsonl", "--draft", 12)
    mine, *drafted = read_questions(Path("q.jsonl"))
    assert mine.id == "late" and len(drafted) >= 8
    assert all(fact in (HANDBOOK / row.sources[0]).read_text() for row in drafted for fact in row.facts)
    assert len({row.sources for row in drafted}) > 4
    assert "Added 0 questions" in evaluate("q.jsonl", "--draft", 12).stdout


def test_a_model_drafts_when_there_is_one_but_cannot_invent_a_fact(chat_model):
    chat_model.reply = lambda prompt: {"question": "What will it cost me?", "fact": "a king's ransom"}
    evaluate("q.jsonl", "--draft", 2)
    assert [(row.question, row.facts) for row in read_questions(Path("q.jsonl"))] == [
        ("What will it cost me?", ())
    ]


def test_a_thumbs_down_becomes_a_case_with_its_history():
    tracing = Tracing.open(TelemetrySettings(), Path(os.environ["VOICE_RAG_HOME"]))
    liked, disliked = (
        usual_turn("I'm on 415 555 0132", "Noted.", call_id="c"),
        usual_turn("And the fee?", call_id="c"),
    )
    for turn in (liked, disliked):
        tracing.record(turn)
        tracing.feedback(turn.trace_id, turn is liked)
    tracing.close()
    evaluate("q.jsonl", "--from-feedback")
    (case,) = read_questions(Path("q.jsonl"))
    assert (case.id, case.question) == (f"tr-{disliked.trace_id}", "And the fee?")
    assert [line.text for line in case.history] == ["I'm on [PHONE]", "Noted."]
