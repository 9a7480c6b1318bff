import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import aiohttp
import psutil
import pytest
from livekit.protocol.rtc import SignalResponse

from tests.programs import require
from tests.voice_agent.serving.browser.product import eventually
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.up.livekit_server import LiveKitServer

pytestmark = pytest.mark.room


@pytest.fixture
async def server(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVEKIT_RTC_TCP_PORT", "7881")
    server = LiveKitServer(require("livekit-server"), tmp_path / "livekit.log")
    server.launch()
    while True:
        server.check()
        with suppress(VoiceRagError):
            await server.livekit.check()
            break
    yield server
    server.stop()


async def test_it_listens_on_loopback_and_names_no_outside_server(server):
    assert {each.laddr.ip for each in psutil.Process(server.process.pid).net_connections()} == {"127.0.0.1"}

    query = {"access_token": server.livekit.invite({})["participant_token"], "protocol": "15"}
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{server.livekit.url}/rtc", params=query) as link,
    ):
        join = SignalResponse.FromString(await link.receive_bytes()).join
    assert [url.rpartition(":")[0] for ice in join.ice_servers for url in ice.urls] == ["stun:127.0.0.1"]


async def test_wrong_keys_and_a_missing_server_are_named(server):
    with pytest.raises(UsageError, match="refused the keys"):
        await replace(server.livekit, secret="x" * 32).check()
    server.stop()
    with pytest.raises(VoiceRagError, match="No LiveKit server answers"):
        await server.livekit.check()


def test_it_ends_when_its_owner_is_killed(tmp_path):
    owner = f"""
import pathlib, sys
from voice_agent.serving.up.livekit_server import LiveKitServer
server = LiveKitServer({require("livekit-server")!r}, pathlib.Path("livekit.log"))
server.launch()
print(server.process.pid, flush=True)
sys.stdin.read()
"""
    with psutil.Popen([sys.executable, "-c", owner], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as up:
        server = psutil.Process(int(up.stdout.readline()))
        assert server.is_running()
        up.kill()

    def ended():
        with suppress(psutil.NoSuchProcess):
            return server.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(ended, seconds=20)
