"""`voice-rag eval`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from voice_agent.errors import UsageError


def evaluate(
    path: Annotated[Path, typer.Argument(metavar="QUESTIONS", help="A question set, as JSON lines or CSV.")],
    spoken: Annotated[
        bool, typer.Option("--spoken", help="Ask through synthesised speech and recognition.")
    ] = False,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Also score with this judge model.")
    ] = None,
    gates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Limits to keep. Default: gates.toml beside the questions."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail if a question got worse than in this.")
    ] = None,
    save_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save this run as a baseline.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start again, where an interrupted run would resume.")
    ] = False,
    draft: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000,
            help="Score nothing: add up to N questions drafted from the documents.",
        ),
    ] = None,
    from_feedback: Annotated[
        bool, typer.Option("--from-feedback", help="Score nothing: add the turns that got a thumbs-down.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the scores and each result as one JSON line.")
    ] = False,
) -> None:
    """Score the agent on a set of questions, and record the run in MLflow. Exits 1 when a gate fails."""
    from evaluation.baseline import Baseline
    from evaluation.gates import read_gates
    from evaluation.questions import read_questions
    from telemetry.logs import mask_logs
    from voice_agent.cli.display import counted, printable, quiet_logs
    from voice_agent.settings import load_settings

    settings = load_settings()
    quiet_logs()
    mask_logs(settings.secrets)
    if draft or from_feedback:
        from voice_agent.evaluating.cases import add_cases

        added = add_cases(settings, path, draft or 0, from_feedback)
        advice = " Check the wording and labels before you rely on them." if added else ""
        print(
            json.dumps({"added": added})
            if as_json
            else f"Added {counted(added, 'question')} to {path}.{advice}"
        )
        return

    questions = read_questions(path)
    if missing := next((q for q in questions if q.audio and not q.audio.is_file()), None):
        raise UsageError(f"{path}: the recording of question {missing.id}, {missing.audio}, is not there.")
    if not gates and path.with_name("gates.toml").is_file():
        gates = path.with_name("gates.toml")
    limits = read_gates(gates) if gates else []
    earlier = Baseline.read(baseline) if baseline else None
    if save_baseline:
        Baseline.check_target(save_baseline)

    from evaluation.scorecard import Scorecard
    from voice_agent.evaluating.run import Evaluation

    with Evaluation.open(
        settings, questions, spoken=spoken, judge=judge or settings.judge_model
    ) as evaluation:
        card = Scorecard.of(evaluation.ask_all(fresh=fresh), limits, earlier)
        print(json.dumps(card.to_json()) if as_json else "\n".join(map(printable, card.lines())), flush=True)
        if not card.failures and (gates or baseline) and not as_json:
            print(f"Passed {' and '.join(str(file) for file in (gates, baseline) if file)}.", flush=True)
        had_errors = any(result.errors for result in card.results)
        if save_baseline and (had_errors or (card.failures and _is_same(save_baseline, baseline))):
            print(f"{save_baseline} was not written, because the run failed.", file=sys.stderr)
        elif save_baseline:
            Baseline(metrics=card.metrics, results=list(card.results)).save(save_baseline)
        print(evaluation.record(path, card), file=sys.stderr)
        if not had_errors:
            evaluation.progress.discard()
    if card.failures:
        raise typer.Exit(1)


def _is_same(target: Path, other: Path | None) -> bool:
    """However the two are spelt, and through links."""
    return other is not None and target.exists() and target.samefile(other)
