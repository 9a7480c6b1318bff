"""The `voice-rag` program: its commands, and how their failures reach the user."""

import sys

import typer

from evaluation.errors import EvaluationError
from retrieval.errors import RetrievalError
from telemetry.errors import TelemetryError
from voice_agent import gc_tuning
from voice_agent.cli.ask import ask
from voice_agent.cli.console import console
from voice_agent.cli.docs import docs
from voice_agent.cli.doctor import doctor, prepare
from voice_agent.cli.evaluate import evaluate
from voice_agent.cli.forget import forget
from voice_agent.cli.ingest import ingest
from voice_agent.cli.mcp import mcp
from voice_agent.cli.report import report
from voice_agent.cli.search import search
from voice_agent.cli.traces import traces
from voice_agent.cli.up import up
from voice_agent.cli.web import web
from voice_agent.cli.worker import dev, start
from voice_agent.errors import UsageError, VoiceRagError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


app.command()(up)
app.command()(console)
app.command()(ask)
app.command()(search)
app.command()(start)
app.command()(dev)
app.command()(web)
app.command()(ingest)
app.add_typer(docs, name="docs")
app.command("eval")(evaluate)
app.command()(traces)
app.command()(report)
app.command()(forget)
app.command()(doctor)
app.command()(prepare)
app.command()(mcp)


def main() -> None:
    gc_tuning.while_loading()
    try:
        app()
    except (VoiceRagError, RetrievalError, TelemetryError, EvaluationError) as error:
        print(f"voice-rag: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError | EvaluationError) else 1)
