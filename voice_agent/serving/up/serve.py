"""The page and the worker in one process, sharing one copy of each model."""

import asyncio
import logging
import socket
from contextlib import nullcontext, suppress

from voice_agent.runtime import Runtime
from voice_agent.serving.listening import serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.app import page_app
from voice_agent.serving.worker.server import Worker
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import Supervisor, report
from voice_agent.serving.worker.switchboard import Switchboard

REGISTER_SECONDS = 15


async def serve(
    runtime: Runtime,
    listener: socket.socket,
    livekit: LiveKit | None,
    own_server: Supervisor | None,
    banner: str,
) -> None:
    # LiveKit's media library reports each ordinary hang-up as an error.
    logging.getLogger("livekit").setLevel(logging.CRITICAL)
    logging.getLogger("livekit.agents").setLevel(logging.ERROR)
    switchboard = Switchboard(runtime.settings.max_calls)
    worker = Worker(runtime, livekit, switchboard) if livekit else None
    if worker and own_server:
        own_server.on_death = worker.link_lost

    async def ready() -> bool:
        if worker and not (own_server and own_server.given_up):
            return await worker.ready()
        return not switchboard.draining

    app = page_app(runtime, ready=ready, livekit=livekit, switchboard=switchboard)
    with Stop().listening() as stop:
        async with worker.running() if worker else nullcontext(), serving(app, listener):
            with suppress(TimeoutError):
                async with asyncio.timeout(REGISTER_SECONDS):
                    while not (await ready() or stop.asked.is_set()):
                        await asyncio.sleep(0.02)
            report(banner)
            await stop.drain(switchboard, runtime.settings.drain_seconds)
