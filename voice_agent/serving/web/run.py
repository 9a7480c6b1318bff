"""The life of a process that serves only the page."""

import asyncio
import socket

from voice_agent.runtime import Runtime
from voice_agent.serving.listening import listen_for_page, local_url, serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.app import page_app
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import report
from voice_agent.settings import Settings


def run_page(settings: Settings, port: int | None) -> None:
    with listen_for_page(settings, port) as listener:
        livekit = LiveKit.from_settings(settings)
        asyncio.run(livekit.check())
        with Runtime.open(settings, speech=False) as runtime:
            asyncio.run(_serve(runtime, livekit, listener))


async def _serve(runtime: Runtime, livekit: LiveKit, listener: socket.socket) -> None:
    async def ready() -> bool:
        """Only the dispatcher knows whether a worker is free. The page tells a caller when none answers."""
        return True

    with Stop().listening() as stop:
        async with serving(page_app(runtime, ready=ready, livekit=livekit), listener):
            report(f"Page  {runtime.settings.public_url or local_url(listener)}")
            await stop.asked.wait()
