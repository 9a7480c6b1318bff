"""Both simulated providers on one loopback port."""

import asyncio
import threading

from aiohttp import web

from tests.fakes import cartesia, openai
from tests.fakes.profiles import PROMPT


class Providers:
    """A context manager. It serves from a thread of its own, so child processes can call it too."""

    def __init__(self, profile=PROMPT):
        self.gpt, self.ink, self.sonic = openai.Gpt(profile), cartesia.Ink(profile), cartesia.Sonic(profile)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def mend(self):
        self.gpt.fault = self.ink.fault = self.sonic.fault = None

    @property
    def environment(self):
        return environment(self.url)

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes(
            [
                web.get("/v1/models", self.gpt.list_models),
                web.post("/v1/chat/completions", self.gpt.complete),
                web.get("/stt/turns/websocket", self.ink.listen),
                web.get("/tts/websocket", self.sonic.speak),
            ]
        )
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"


def environment(url):
    return {
        "OPENAI_API_KEY": openai.KEY,
        "OPENAI_BASE_URL": f"{url}/v1",
        "CARTESIA_API_KEY": cartesia.KEY,
        "CARTESIA_BASE_URL": url,
    }
