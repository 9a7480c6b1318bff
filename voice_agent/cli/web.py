"""`voice-rag web`."""

from typing import Annotated

import typer

PortOption = Annotated[
    int | None, typer.Option(min=0, max=65535, help="The page's port. Default: VOICE_RAG_PORT, or 8080.")
]


def web(port: PortOption = None) -> None:
    """Serve the page and its token endpoint alone, for workers that run elsewhere."""
    from voice_agent.serving.worker.stopping import exiting_on_signals

    with exiting_on_signals():
        from voice_agent.serving.web.run import run_page
        from voice_agent.settings import load_settings

        run_page(load_settings(), port)
