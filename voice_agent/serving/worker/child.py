"""A further process of a worker, started by the first so that calls can use another core."""

import asyncio
import secrets
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from voice_agent.serving.worker.stopping import SIGNALS, Stop

if TYPE_CHECKING:
    from voice_agent.runtime import Runtime
    from voice_agent.serving.worker.process import Plan
    from voice_agent.serving.worker.roster import Roster


def run_child(parent: Connection, roster: Roster, number: int) -> None:
    """From `parent` come a `Plan` and then signals. To it go our address for WebSockets and then tallies."""
    for each in SIGNALS:  # A terminal or a service manager signals us all, and each signal must count once.
        signal.signal(each, signal.SIG_IGN)
    from voice_agent import gc_tuning

    gc_tuning.while_loading()
    from voice_agent.runtime import Runtime

    try:
        plan: Plan = parent.recv()
        with Runtime.open(plan.settings, places=plan.places) as runtime:
            asyncio.run(_serve(runtime, plan, roster, number, parent))
    except Exception as error:
        sys.exit(f"A worker process failed: {type(error).__name__}: {error}")


async def _serve(runtime: Runtime, plan: Plan, roster: Roster, number: int, parent: Connection) -> None:
    from aiohttp import web

    from voice_agent.serving.listening import listen, local_url, serving
    from voice_agent.serving.worker.process import Process
    from voice_agent.serving.worker.websocket import Dial, hold_call

    stop, sending, loop = Stop(), threading.Lock(), asyncio.get_running_loop()

    def send(message: object) -> None:
        with sending, suppress(OSError):
            parent.send(message)

    def obey() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(stop.note, parent.recv())
            loop.call_soon_threadsafe(stop.note, signal.SIGINT)  # The parent was killed.

    async def call(request: web.Request) -> web.StreamResponse:
        minutes = request.query.get("widget_minutes")
        dial = Dial.of(request, float(minutes) if minutes else None)
        answer = await hold_call(request, dial, runtime, process.switchboard)
        return web.Response(status=503) if answer is None else answer

    process = Process(runtime, plan, roster, send, number)
    # Only the parent knows this path, so other programs on the machine cannot get round its guards.
    path, app = f"/{secrets.token_urlsafe()}", web.Application()
    app.router.add_get(path, call)
    threading.Thread(target=obey, name="parent", daemon=True).start()
    with listen("127.0.0.1", 0, "VOICE_RAG_PROCESSES") as listener:
        send(local_url(listener) + path)
        async with serving(app, listener), process.running():
            await stop.drain(process.switchboard, plan.settings.drain_seconds)
