"""`voice-rag ingest`."""

from typing import Annotated

import typer

from retrieval.errors import RetrievalError
from voice_agent.errors import UsageError


def ingest(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH_OR_URL...", help="Files, folders, web pages or sitemaps.", show_default=False
        ),
    ] = None,
    tag: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Tag these documents, and any added to these folders later."),
    ] = None,
    site: Annotated[
        bool,
        typer.Option("--site", help="Read the whole website under each URL, by its sitemap or its links."),
    ] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Embed every indexed passage again with the current model.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a document.")] = False,
) -> None:
    """Add or refresh documents. Those deleted from a named folder or sitemap are removed."""
    from ingest.files import NOT_FOUND
    from ingest.sync import sync
    from voice_agent.cli.ingest_display import print_outcomes, progress_bar
    from voice_agent.settings import load_settings

    if (not targets and (tag or not rebuild)) or "" in (targets or ()):
        raise UsageError("Name what to ingest: a file, a folder, a web page or a sitemap.")
    tags = _tags(tag or [])
    settings = load_settings()
    with progress_bar() as progress:
        outcomes = sync(settings, targets or [], tags, progress, rebuild=rebuild, site=site)
    print_outcomes(outcomes, as_json)
    if rebuild and not as_json:
        print("Rebuilt the index.")
    if targets and all(outcome.status == "skipped" for outcome in outcomes):
        raise UsageError(
            f"No documents in {', '.join(targets)}: name a folder of PDF, Office, HTML or text files."
        )
    if any(outcome.status == "failed" for outcome in outcomes):
        mistyped = all(outcome.reason == NOT_FOUND for outcome in outcomes)
        raise typer.Exit(2 if mistyped else 1)


def _tags(pairs: list[str]) -> dict[str, str]:
    from retrieval.filters import SOURCE, parse_filters

    try:
        tags = parse_filters(pairs)
    except RetrievalError as error:
        raise UsageError(f"--tag: {error}") from error
    if SOURCE in tags:
        raise UsageError(f"--tag: {SOURCE!r} always means a document's path or URL, so choose another key.")
    return tags
