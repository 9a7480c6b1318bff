"""`voice-rag eval` on the sample, through the real call and a real MLflow."""

import json
import os
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from evaluation.questions import read_questions
from telemetry.settings import TelemetrySettings
from telemetry.tracing import Tracing
from tests.telemetry.turns import usual_turn
from voice_agent.cli.app import app
from voice_agent.sample import HANDBOOK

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


def test_the_sample_passes_its_gates_and_the_run_is_in_mlflow(mlflow):
    """CI's gate on answer quality."""
    questions = HANDBOOK.parent / "questions.jsonl"
    done = evaluate(questions, "--gates", HANDBOOK.parent / "gates.toml", "--json")
    card = json.loads(done.stdout)
    assert (card["failures"], done.exit_code) == ([], 0)

    run_id = done.stderr.split("evaluation-runs/")[1].split("/")[0]
    run = httpx.get(
        f"{mlflow.url}/api/2.0/mlflow/runs/get?run_id={run_id}", trust_env=False, timeout=60
    ).json()["run"]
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
    assert evaluate("q.jsonl", "--save-baseline", "base.json").exit_code == 0
    Path("q.jsonl").write_text(LATE_FEE.replace("4%", "9%"))
    Path("gates.toml").write_text("[min]\nfacts = 0.5")
    saved = Path("base.json").read_text()
    done = evaluate("q.jsonl", "--baseline", "base.json", "--save-baseline", "base.json")
    assert done.exit_code == 1 and Path("base.json").read_text() == saved
    assert "late: What is the late fee? [facts 1 -> 0]" in done.stdout
    assert "FAILED: facts is 0.000; the minimum is 0.5." in done.stdout


def test_a_spoken_question_goes_through_recognition(mlflow):
    Path("q.csv").write_text(
        "question,sources\nI need the minimum credit score for a conventional loan.,loan-programmes.md\n"
    )
    (result,) = json.loads(evaluate("q.csv", "--spoken", "--json").stdout)["results"]
    assert result["scores"]["hit_at_5"] == 1
    assert "whisper" in mlflow.info(result["trace_id"])["tags"]["stt_model"]


def test_a_judges_error_fails_the_run_and_is_shown_in_mlflow(mlflow, chat_model):
    # The simulated model cannot stream, so the quoting answerer takes over the call itself.
    chat_model.reply = lambda prompt: {"result": "yes", "rationale": "So."} if "relevant" in prompt else 400
    Path("q.jsonl").write_text(LATE_FEE)
    done = evaluate("q.jsonl", "--judge", "gpt-5.6-luna", "--json")
    card = json.loads(done.stdout)
    assert done.exit_code == 1
    assert [card["metrics"][name] for name in ("judge_correctness", "judge_relevance", "fallbacks")] == [
        0,
        1,
        1,
    ]
    recorded = {a["assessment_name"]: a for a in mlflow.info(card["results"][0]["trace_id"])["assessments"]}
    assert "not available" in recorded["judge_correctness"]["feedback"]["error"]["error_message"]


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
