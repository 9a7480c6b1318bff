"""`voice-rag report`."""

import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from voice_agent.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from telemetry.report import Report


def report(
    days: Annotated[float, typer.Option(min=0, help="How far back to look.")] = 30,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one page with charts.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as one JSON line.")] = False,
) -> None:
    """Summarise recent calls: reply times, cost, outcomes, and what the documents could not answer."""
    from contextlib import closing
    from dataclasses import asdict

    from telemetry.errors import TelemetryError
    from telemetry.history import own_turns, past_turns
    from telemetry.logs import mask_logs
    from telemetry.report import Report
    from voice_agent.evaluating.remarks import is_question
    from voice_agent.settings import load_settings

    settings = load_settings()
    mask_logs(settings.secrets)
    since = max(0, time.time() - days * 24 * 3600)
    try:
        turns = past_turns(settings, settings.home, since)
    except TelemetryError as error:
        turns = own_turns(settings.home, since)
        print(f"voice-rag: {error} Only this machine's calls are reported.", file=sys.stderr)
    if not turns:
        unwritten = f", so {html} was not written" if html else ""
        print(
            f"No calls in the last {days:g} days{unwritten}. Make one with `voice-rag ask`.", file=sys.stderr
        )
        if as_json:
            print(json.dumps({"calls": 0, "turns": 0}))
        return

    def embed(questions: Sequence[str]) -> Any:
        from retrieval.models.embedders import open_embedder
        from retrieval.settings import RetrievalSettings

        # Always the default model: the grouping is tuned to it, and it keeps the questions on this machine.
        with closing(open_embedder(RetrievalSettings())) as embedder:
            return embedder.passages(questions)

    figures = Report.of(turns, embed, is_question)
    if html:
        try:
            html.write_text(figures.html(), encoding="utf-8")
        except OSError as error:
            raise UsageError(f"Cannot write {html}: {error.strerror}.") from error
        print(f"Wrote {html}.", file=sys.stderr)
    print(json.dumps(asdict(figures), default=str) if as_json else _text(figures))


def _text(report: Report) -> str:
    from telemetry.report import STAGE_NAMES
    from voice_agent.cli.display import counted, printable

    lines = [
        f"{counted(report.calls, 'call')}, {counted(report.turns, 'turn')}, "
        f"{report.first_day} to {report.last_day}",
        f"Cost: ${report.cost_per_call_usd:.4f} a call, ${report.cost_usd:.2f} in all",
        "",
        f"{'Reply time, ms':<18}{'p50':>8}{'p95':>8}{'p99':>8}",
    ]
    for stage, times in report.stages.items():
        lines.append(
            f"{STAGE_NAMES[stage]:<18}{times.p50_ms:>8,.0f}{times.p95_ms:>8,.0f}{times.p99_ms:>8,.0f}"
        )
    lines.append("")
    for name, rate in report.rates.items():
        lines.append(f"{name.replace('_', ' ').capitalize():<18}{rate!s:>8}  {rate.count:,} of {rate.of:,}")
    if report.gaps:
        lines += ["", f"Not in the documents ({counted(report.gap_count, 'topic')})"]
        lines.append("Calls  Question")
    for gap in report.gaps:
        lines.append(printable(f"{gap.calls:>5,}  {gap.question[:300]}"))
        lines += [printable(f"{'':>9}{wording[:160]}") for wording in gap.also_asked_as]
    return "\n".join(lines)
