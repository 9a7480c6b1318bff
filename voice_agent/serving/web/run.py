"""The life of a process that serves only the page, the widget and the desk."""

import asyncio
import socket

from voice_agent.runtime import Runtime
from voice_agent.serving.listening import listen_for_page, local_url, serving
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.app import links, page_app
from voice_agent.serving.web.lines import Lines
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
        async with serving(page_app(runtime, Lines(ready, livekit)), listener):
            for name, link in links(runtime.settings, local_url(listener)).items():
                report(f"{name:10}{link}")
            await stop.asked.wait()
