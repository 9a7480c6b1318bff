"""`voice-rag docs`."""

import json
from typing import Annotated

import typer

from voice_agent.errors import UsageError

docs = typer.Typer(help="See and remove what is indexed.", no_args_is_help=True, rich_markup_mode=None)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON line a document.")]


@docs.command("list")
def list_documents(as_json: AsJson = False) -> None:
    """List the indexed documents, with their passages and tags."""
    from ingest.sync import documents
    from voice_agent.cli.display import counted, printable
    from voice_agent.cli.ingest_display import short
    from voice_agent.settings import load_settings

    records = documents(load_settings())
    if as_json:
        for record in records:
            print(
                json.dumps({"source": record.source, "passages": record.passages, "tags": dict(record.tags)})
            )
    elif records:
        print("Passages  Source and tags")
        for record in records:
            tags = ", ".join(f"{key}={value}" for key, value in sorted(record.tags.items()))
            print(
                printable(f"{record.passages:>8,}  {short(record.source)}" + (f"  [{tags}]" if tags else ""))
            )
        print(f"{counted(len(records), 'document')}; {counted(sum(r.passages for r in records), 'passage')}.")
    else:
        print("Nothing is indexed yet: add documents with `voice-rag ingest PATH`.")


@docs.command("remove")
def remove_documents(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="A document, or the folder or sitemap it came from."),
    ],
    as_json: AsJson = False,
) -> None:
    """Remove documents from the index. The files themselves are left alone."""
    from ingest.errors import NotIndexed
    from ingest.sync import remove
    from voice_agent.cli.ingest_display import print_outcomes, progress_bar
    from voice_agent.settings import load_settings

    try:
        with progress_bar() as progress:
            outcomes = remove(load_settings(), sources, progress)
    except NotIndexed as error:
        raise UsageError(str(error)) from error
    print_outcomes(outcomes, as_json)
