"""`voice-rag up`."""

from typing import Annotated

import typer

from voice_agent.cli.web import PortOption


def up(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files, folders or URLs to ingest. Changes on disk are followed."
        ),
    ] = None,
    port: PortOption = None,
) -> None:
    """Start everything on this machine, and print the link to the page."""
    from voice_agent.serving.worker.stopping import exiting_on_signals

    with exiting_on_signals():
        from voice_agent.serving.up.run import run_everything
        from voice_agent.settings import load_settings

        run_everything(load_settings(), paths or [], port)
