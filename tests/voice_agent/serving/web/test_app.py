"""The page's routes and guards, with no call behind them."""

import json

import aiohttp
import pytest
from livekit import api

from tests.voice_agent.serving.web.conftest import DESK_KEY, LIVEKIT
from voice_agent.serving.guards import WRONG_KEYS_A_MINUTE
from voice_agent.serving.tokens import SEATS
from voice_agent.serving.web.calls import CALLS_A_MINUTE

KEY = "correct horse battery"
TRACE = "/api/traces/" + "a" * 32
GUARDED = [("GET", "/api/page"), ("POST", "/api/token"), ("GET", "/api/call?rate=16000")]
GUARDED += [("POST", f"{TRACE}/feedback"), ("GET", "/metrics")]


async def claims(response):
    body = await response.json()
    assert (response.status, body["server_url"]) == (201, "wss://rooms.example")
    return api.TokenVerifier(LIVEKIT.key, LIVEKIT.secret).verify(body["participant_token"])


async def test_the_server_alone_decides_what_a_token_holds(serve):
    client = await serve(filter="team=sales")
    wishes = {
        "room_name": "someone-elses",
        "participant_identity": "admin",
        "participant_metadata": "persona",
        "participant_attributes": {"team": "legal"},
        "room_config": {"agents": [{"agent_name": "other", "metadata": '{"filter": {}}'}]},
    }
    first, second = [await claims(await client.post("/api/token", json=wishes)) for _ in range(2)]

    assert len({first.video.room, second.video.room, "someone-elses"}) == 3
    assert len({first.identity, second.identity, "admin"}) == 3
    assert not (first.metadata or first.attributes)
    grants = first.video
    assert not (grants.room_admin or grants.room_create or grants.room_list or grants.can_update_own_metadata)
    assert first.room_config.max_participants == SEATS
    [dispatch] = first.room_config.agents
    assert (dispatch.agent_name, json.loads(dispatch.metadata)) == (
        "voice-rag",
        {"filter": {"team": "sales"}},
    )


async def test_calls_are_rate_limited_across_both_transports(serve):
    client = await serve()
    for number in range(CALLS_A_MINUTE):
        response = await client.post("/api/token", headers={"X-Forwarded-For": f"10.0.0.{number}"})
        assert response.status == 201
    statuses = set()
    for _ in range(CALLS_A_MINUTE):
        statuses.add((await client.get("/api/call")).status)
    assert 429 in statuses


async def test_behind_a_proxy_each_caller_has_their_own_limit(serve):
    client = await serve(public_url="https://ask.example")

    async def token(forwarded):
        return (await client.post("/api/token", headers={"X-Forwarded-For": forwarded})).status

    assert 429 in [await token(f"10.0.0.{claimed}, 203.0.113.1") for claimed in range(2 * CALLS_A_MINUTE)]
    assert await token("203.0.113.2") == 201


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "192.168.1.5"},
        {"Host": "[::1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
async def test_a_foreign_host_or_origin_is_refused_everywhere(serve, headers):
    client = await serve()
    for method, path in [
        *GUARDED,
        ("GET", "/"),
        ("GET", "/static/page.js"),
        ("POST", "/unlock"),
        ("GET", "/desk/"),
    ]:
        assert (await client.request(method, path, headers=headers)).status == 403, path


@pytest.mark.parametrize(
    ("settings", "host", "origin"),
    [
        ({}, "localhost:9000", "http://localhost:9000"),
        ({}, "[::1]:8080", "http://[::1]:8080"),
        ({"host": "0.0.0.0"}, "192.168.1.5:8080", "http://192.168.1.5:8080"),
        ({"public_url": "https://Ask.example/"}, "ask.example", "https://ask.example"),
        ({"public_url": "https://ask.example"}, "127.0.0.1:8080", "https://ask.example"),
    ],
)
async def test_the_pages_own_addresses_are_served(serve, settings, host, origin):
    client = await serve(**settings)
    assert (await client.post("/api/token", headers={"Host": host, "Origin": origin})).status == 201


async def test_the_access_key_guards_everything_but_the_page_and_health(serve):
    client = await serve(access_key=KEY)
    for method, path in GUARDED:
        assert (await client.request(method, path)).status == 401, path
    assert [(await client.get(path)).status for path in ("/", "/healthz")] == [200, 200]
    assert (await client.post("/api/token", headers={"Authorization": f"Bearer {KEY}"})).status == 201
    assert (await client.post("/unlock", data="wrong ключ")).status == 401

    cookie = (await client.post("/unlock", data=f" {KEY}\n")).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "horse" not in cookie
    assert (await client.post("/api/token")).status == 201


async def test_guessing_the_key_is_cut_short(serve):
    client = await serve(access_key=KEY)
    guesses = [(await client.post("/unlock", data=str(n))).status for n in range(2 * WRONG_KEYS_A_MINUTE)]
    assert guesses[0] == 401 and 429 in guesses


async def test_no_token_is_issued_while_no_call_can_start(serve):
    client = await serve(ready=False)
    assert [(await client.get("/healthz")).status, (await client.post("/api/token")).status] == [503, 503]


async def test_the_page_may_reach_only_us_and_livekit(serve):
    policy = (await (await serve()).get("/")).headers["Content-Security-Policy"]
    assert policy.startswith(
        "default-src 'self'; connect-src 'self' wss://rooms.example https://rooms.example;"
    )


async def test_a_rating_is_checked_before_it_is_kept(serve):
    client = await serve()
    for body in ("", "[]", '{"positive": "no"}', b"\xff"):
        assert (await client.post(f"{TRACE}/feedback", data=body)).status == 400
    assert (await client.post("/api/traces/other/feedback", json={"positive": True})).status == 404
    assert (await client.post(f"{TRACE}/feedback", json={"positive": False})).status == 204
    assert client.ratings == [("a" * 32, False)] * 2


async def test_a_trace_link_leads_staff_alone_to_mlflows_public_address(serve):
    client = await serve(mlflow_public_url="https://traces.example/", access_key=KEY)
    link = f"/desk/api/trace-link/{'a' * 32}"
    await client.post("/unlock", data=KEY)
    assert await (await client.get("/desk/api/visitor")).json() == {"is_staff": False}
    assert (await client.get(link, allow_redirects=False)).status == 401

    await client.post("/desk/unlock", data=DESK_KEY)
    assert await (await client.get("/desk/api/visitor")).json() == {"is_staff": True}
    response = await client.get(link, allow_redirects=False)
    assert response.headers["Location"] == f"https://traces.example/#/traces?id={'a' * 32}"


@pytest.mark.parametrize("rate", ["", "0", "fast", "-16000", "9" * 5000], ids=lambda rate: rate[:9])
async def test_the_websocket_needs_a_real_sample_rate(serve, rate):
    assert (await (await serve()).get(f"/api/call?rate={rate}")).status == 400


async def test_a_full_worker_tells_a_caller_at_once_on_either_transport(serve):
    client = await serve(max_calls=1)
    assert client.switchboard.admit("a room")
    socket = await client.ws_connect("/api/call?rate=16000")
    assert (await socket.receive()).data == aiohttp.WSCloseCode.TRY_AGAIN_LATER
    assert "busy" in await (await client.post("/api/token")).text()
    assert (await client.get("/healthz")).status == 200

    client.switchboard.release("a room")
    assert (await client.post("/api/token")).status == 201
