from contextlib import suppress
from dataclasses import replace

import aiohttp
import psutil
import pytest
from livekit.protocol.rtc import SignalResponse

from tests.programs import require
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.up.livekit_server import LiveKitServer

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
