"""The page, the desk and the worker's first process, sharing one copy of each model."""

import asyncio
import socket
from contextlib import suppress

from voice_agent.runtime import Runtime
from voice_agent.serving.listening import serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.app import page_app
from voice_agent.serving.web.lines import Lines
from voice_agent.serving.worker.pool import Pool
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import Supervisor, report

REGISTER_SECONDS = 15


async def serve(
    runtime: Runtime,
    listener: socket.socket,
    livekit: LiveKit | None,
    own_server: Supervisor | None,
    banner: str,
) -> None:
    pool = Pool(runtime, livekit, "quiet")
    if pool.first.worker and own_server:
        own_server.on_death = pool.first.worker.link_lost

    async def ready() -> bool:
        if own_server and own_server.given_up:
            return not pool.first.switchboard.draining
        return await pool.first.ready()

    app = page_app(runtime, Lines(ready, livekit, pool, has_other_workers=own_server is None))
    with Stop().listening() as stop:
        async with pool.running(), serving(app, listener):
            with suppress(TimeoutError):
                async with asyncio.timeout(REGISTER_SECONDS):
                    while not (await ready() or stop.asked.is_set()):
                        await asyncio.sleep(0.02)
            report(banner)
            await pool.serve_until(stop)
