"""The life of `up`. Its children start first, so that they and our own slow imports run side by side."""

import asyncio
import shutil
from collections.abc import Sequence
from contextlib import ExitStack

from voice_agent.serving.listening import is_exposed, listen_for_page, local_url
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.up.documents import Documents
from voice_agent.serving.up.livekit_server import PROGRAM, LiveKitServer
from voice_agent.serving.worker.supervisor import Supervisor, own_mlflow
from voice_agent.settings import Settings

NO_SERVER = (
    f"over a WebSocket, since there is no {PROGRAM} on PATH. For LiveKit rooms, set LIVEKIT_URL, or get it\n"
    "          with `brew install livekit` or from https://github.com/livekit/livekit/releases"
)
NOT_LOCAL = "over a WebSocket. For LiveKit rooms, set LIVEKIT_URL to a server that callers can reach."


def run_everything(settings: Settings, targets: Sequence[str], port: int | None) -> None:
    with ExitStack() as stack:
        listener = stack.enter_context(listen_for_page(settings, port))
        documents = stack.enter_context(Documents(targets, settings)) if targets else None
        livekit = supervisor = None
        if settings.livekit_url:
            livekit = LiveKit.from_settings(settings)
            asyncio.run(livekit.check())
        elif not is_exposed(settings) and (program := shutil.which(PROGRAM)):
            server = LiveKitServer(program, settings.home / "livekit.log", settings.livekit_agent_name)
            server.launch()
            livekit, supervisor = server.livekit, stack.enter_context(Supervisor(server))
        mlflow = stack.enter_context(own_mlflow(settings))

        from voice_agent.runtime import Runtime
        from voice_agent.serving.up.serve import serve
        from voice_agent.serving.web.app import links

        if documents:
            documents.wait_until_indexed()
        runtime = stack.enter_context(Runtime.open(settings, places=documents.places if documents else ()))
        runtime.print_parts()
        no_rooms = NOT_LOCAL if is_exposed(settings) else NO_SERVER
        lines = links(settings, local_url(listener)) | {
            "Traces": mlflow and mlflow.page,
            "Calls": f"in LiveKit rooms at {livekit.url}" if livekit else no_rooms,
            "Watching": documents and ", ".join(documents.watched),
        }
        banner = "".join(f"\n{name:10}{link}" for name, link in lines.items() if link)
        asyncio.run(
            serve(runtime, listener, livekit, supervisor, f"{banner}\n\nReady. Ctrl-C stops everything.")
        )
