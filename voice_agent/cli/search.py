"""`voice-rag search`."""

import sys
from typing import TYPE_CHECKING

import typer

from voice_agent.cli.questions import (
    AsJson,
    Batch,
    Filter,
    QuestionText,
    filters_of,
    gather,
    history_of,
    print_json,
)
from voice_agent.errors import UsageError

if TYPE_CHECKING:
    from retrieval.types import Evidence


def search(
    question: QuestionText = None, batch: Batch = None, filter: Filter = None, as_json: AsJson = False
) -> None:
    """Show the passages that query_info would return, best first."""
    import asyncio
    from contextlib import closing

    from retrieval.library import Library
    from voice_agent.sample import own_or_sample
    from voice_agent.settings import load_settings

    settings, questions, filters = load_settings(), gather(question, batch), filters_of(filter)
    if recorded := next((row for row in questions if not row.question), None):
        raise UsageError(f"Question {recorded.id} is only a recording: give it to `voice-rag ask`.")

    async def run(library: Library) -> bool:
        reachable = True
        for row in questions:
            evidence = await library.search(row.question, history_of(row), filters)
            if evidence.status == "unavailable":
                reachable = False
                print(f"voice-rag: {evidence.reason}", file=sys.stderr)
            if as_json:
                passages = [passage.to_json() for passage in evidence.passages]
                timings = {stage: round(ms, 1) for stage, ms in evidence.timings_ms.items()}
                print_json(row, {"status": evidence.status, "passages": passages, "timings_ms": timings})
            else:
                _print(row.question if batch else "", evidence)
        return reachable

    with closing(Library.open(own_or_sample(settings))) as library:
        if not asyncio.run(run(library)):
            raise typer.Exit(1)


def _print(question: str, evidence: Evidence) -> None:
    import shutil
    import textwrap

    from voice_agent.cli.display import place, printable

    if question:
        typer.secho(f"{printable(question)}\n", bold=True, underline=True)
    if evidence.status == "no_match":
        typer.echo("Nothing matches." + (" The nearest passages:\n" if evidence.passages else ""))
    width = min(100, shutil.get_terminal_size().columns)
    for rank, passage in enumerate(evidence.passages, 1):
        typer.secho(f"{rank}. {place(passage)} ({passage.score:.1f})", bold=True)
        typer.echo(textwrap.indent(textwrap.fill(printable(passage.text), width - 3), "   ") + "\n")
