"""The life of a worker process."""

import asyncio
import logging
import socket

from aiohttp import web

from telemetry.redaction import mask_logs
from voice_agent.runtime import Runtime
from voice_agent.serving.listening import listen, local_url, serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.health import health_routes
from voice_agent.serving.worker.server import Worker
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import own_mlflow, report
from voice_agent.serving.worker.switchboard import Switchboard
from voice_agent.settings import Settings


def run_worker(settings: Settings, *, debug: bool) -> None:
    livekit = LiveKit.from_settings(settings)
    with listen(settings.host, settings.worker_port, "VOICE_RAG_WORKER_PORT") as listener:
        asyncio.run(livekit.check())
        with own_mlflow(settings), Runtime.open(settings) as runtime:
            runtime.print_parts()
            logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
            for name in ("livekit.agents", "voice_agent"):
                logging.getLogger(name).setLevel(logging.DEBUG if debug else logging.INFO)
            mask_logs(settings.secrets, content=settings.trace_content)
            asyncio.run(_serve(runtime, livekit, listener))


async def _serve(runtime: Runtime, livekit: LiveKit, listener: socket.socket) -> None:
    switchboard = Switchboard(runtime.settings.max_calls)
    worker = Worker(runtime, livekit, switchboard)
    app = web.Application()
    app.add_routes(health_routes(worker.ready))
    with Stop().listening() as stop:
        async with worker.running(), serving(app, listener):
            report(f"Taking calls from {livekit.url}. Health: {local_url(listener)}/healthz")
            await stop.drain(switchboard, runtime.settings.drain_seconds)
