"""`voice-rag traces`."""

import sys
import time
from contextlib import suppress
from typing import Annotated

import typer


def traces(
    browser: Annotated[bool, typer.Option(help="Open MLflow in a browser, when run from a terminal.")] = True,
    wait: Annotated[
        bool, typer.Option(help="Keep an MLflow that this command starts running until Ctrl+C.")
    ] = True,
) -> None:
    """Start or open MLflow, and deliver the traces that wait on disk."""
    import webbrowser
    from contextlib import closing, nullcontext

    from telemetry.backend import Backend
    from telemetry.logs import mask_logs
    from telemetry.server import Address, MlflowServer
    from telemetry.spool import Spool
    from telemetry.tracing import Tracing
    from voice_agent.cli.display import counted
    from voice_agent.settings import load_settings

    settings = load_settings()
    mask_logs(settings.secrets)
    spool = Spool(settings.home)
    spool.release_abandoned()
    waiting = spool.waiting()
    already_running = Address.current(settings.home)
    if settings.traces_endpoint:
        Backend(settings, settings.home).connect()
    server = MlflowServer.start(settings, settings.home)
    with server or nullcontext(), closing(Tracing.open(settings, settings.home)) as tracing:
        if server:
            if not already_running:
                print("Starting MLflow...", file=sys.stderr)
            server.wait_ready()
        ours = server if server and not already_running else None
        if (experiment := tracing.backend.connect()) and (wait or not ours):
            print(f"Traces: {experiment.page}", flush=True)
            if browser and sys.stdout.isatty():
                webbrowser.open(experiment.page)
        tracing.flush()
        left = spool.waiting()
        refused = f"; {left} refused, and kept for another try" if left else ""
        delivered = counted(max(0, waiting - left), "waiting trace")
        print(f"Delivered {delivered} to {tracing.backend.name}{refused}.", flush=True)
        if ours and wait:
            print("Press Ctrl+C to stop MLflow.", file=sys.stderr)
            with suppress(KeyboardInterrupt):
                while True:
                    ours.check()
                    time.sleep(0.5)
        elif left:
            raise typer.Exit(1)
