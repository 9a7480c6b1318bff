"""The life of `start`."""

import asyncio
import socket

from aiohttp import web

from voice_agent.runtime import Runtime
from voice_agent.serving.listening import listen, local_url, serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.health import health_routes
from voice_agent.serving.worker.pool import Pool
from voice_agent.serving.worker.process import Logs
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import own_mlflow, report
from voice_agent.settings import Settings


def run_worker(settings: Settings, *, debug: bool) -> None:
    livekit = LiveKit.from_settings(settings)
    with listen(settings.host, settings.worker_port, "VOICE_RAG_WORKER_PORT") as listener:
        asyncio.run(livekit.check())
        with own_mlflow(settings), Runtime.open(settings) as runtime:
            runtime.print_parts()
            asyncio.run(_serve(runtime, livekit, listener, "debug" if debug else "info"))


async def _serve(runtime: Runtime, livekit: LiveKit, listener: socket.socket, logs: Logs) -> None:
    pool = Pool(runtime, livekit, logs)
    app = web.Application()
    # LiveKit's own workers answer at the root, so that is where LiveKit Cloud and its recipes probe.
    app.add_routes(health_routes(pool.first.ready, ("/", "/healthz")))
    with Stop().listening() as stop:
        async with pool.running(), serving(app, listener):
            report(f"Taking calls from {livekit.url}. Health: {local_url(listener)}/healthz")
            await pool.serve_until(stop)
