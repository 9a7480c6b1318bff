import asyncio
import threading
from contextlib import contextmanager

import httpx
import pytest
from aiohttp import web
from sqlalchemy import delete

from tests.voice_agent.desk.calls import Machine
from voice_agent.desk.schema import metadata
from voice_agent.runtime import Runtime
from voice_agent.serving.desk.app import desk_app
from voice_agent.serving.tokens import LiveKit
from voice_agent.settings import Settings

KEY = "the key of the desk"
CALLERS_KEY = "the key of the callers"
LIVEKIT = LiveKit("ws://127.0.0.1:7880", "ws://127.0.0.1:7880", "key", "s" * 32)


@pytest.fixture(scope="package")
def runtime(tmp_path_factory):
    """The real search and turn, on the sample handbook."""
    settings = Settings(home=tmp_path_factory.mktemp("home"), desk_key=KEY, access_key=CALLERS_KEY)
    with Runtime.open(settings, speech=False) as runtime:
        yield runtime


@pytest.fixture
def machine(runtime):
    """The runtime's desk, emptied after each test."""
    machine = Machine(runtime.settings, runtime.tracing, runtime.desk)
    yield machine
    runtime.desk.flush()
    for table in reversed(metadata.sorted_tables):
        machine.run(delete(table))
    runtime.desk.refresh_pins()


@contextmanager
def serving(runtime, livekit):
    """The desk's URL. It is served from a thread, so that a browser can be driven from this one."""

    async def start():
        app = web.Application()
        app.add_subapp("/desk", desk_app(runtime, livekit))
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    runner = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/desk/"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture
def livekit():
    return LIVEKIT


@pytest.fixture
def url(runtime, machine, livekit):
    with serving(runtime, livekit) as url:
        yield url


@pytest.fixture
def visitor(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=90) as client:
        yield client


@pytest.fixture
def staff(visitor):
    visitor.headers["Authorization"] = f"Bearer {KEY}"
    return visitor
