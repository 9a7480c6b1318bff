"""Who may use the widget, and how much."""

import time
from datetime import date, timedelta

import aiohttp
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.voice_agent.serving.web.test_app import KEY, claims
from voice_agent.serving.tokens import DEADLINE_ATTRIBUTE
from voice_agent.serving.web.look import ink_on, what_is_kept
from voice_agent.serving.web.quota import Quota
from voice_agent.settings import Settings, load_settings
from voice_agent.settings.web import WebSettings

SITE = "https://www.bank.example"


@pytest.mark.parametrize(
    "written",
    [
        "https://a.example,http://localhost:3000",
        " HTTPS://A.example:443/ , http://localhost:3000/, https://a.example",
        '["https://a.example", "http://localhost:3000"]',
        "https://a.example http://localhost:3000",
    ],
)
def test_origins_are_read_as_a_browser_writes_them(written, monkeypatch):
    monkeypatch.setenv("VOICE_RAG_ALLOWED_ORIGINS", written)
    assert load_settings().allowed_origins == ("https://a.example", "http://localhost:3000")


@pytest.mark.parametrize(
    "written", ["*", "a.example", "https://*.a.example", "https://a.example/help", "null"]
)
def test_what_is_not_one_site_is_refused_with_the_fix(written):
    with pytest.raises(ValidationError, match=r"(such as|write) https://"):
        WebSettings(allowed_origins=written)


@given(st.text().map("https://{}".format))
def test_no_origin_can_break_out_of_a_header(written):
    try:
        origins = WebSettings(allowed_origins=written).allowed_origins
    except ValidationError:
        return
    assert all(origin.isascii() and not set(origin) & set(" ;,'*\r\n") for origin in origins)


async def test_there_is_no_widget_until_a_site_is_allowed(serve):
    client = await serve()
    assert (await client.get("/widget/launcher", headers={"Origin": SITE})).status == 403
    assert [(await client.get(path)).status for path in ("/widget/", "/widget/api/page")] == [404, 404]
    assert (await client.post("/widget/api/token")).status == 404


async def test_an_allowed_site_gets_the_widget_and_nothing_else(serve):
    client = await serve(allowed_origins=SITE, access_key=KEY)
    launcher = await client.get("/widget/launcher", headers={"Origin": SITE})
    assert launcher.headers["Access-Control-Allow-Origin"] == SITE
    for other in ("https://bank.example", f"{SITE}.evil.example", "http://www.bank.example", "null"):
        assert (await client.get("/widget/launcher", headers={"Origin": other})).status == 403
        assert (await client.post("/widget/api/token", headers={"Origin": other})).status == 403
    assert (await client.get("/widget/")).headers["Content-Security-Policy"].endswith(f"'self' {SITE}")
    assert (await client.get("/")).headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")

    assert not {"traces", "sample"} & set(await (await client.get("/widget/api/page")).json())
    assert [(await client.get(path)).status for path in ("/api/page", "/metrics")] == [401, 401]
    assert (await client.post("/desk/unlock", headers={"Origin": SITE})).status == 403


async def test_a_widgets_token_holds_the_end_of_its_call(serve):
    client = await serve(allowed_origins=SITE, widget_call_minutes=3)
    before = time.time()
    token = await claims(await client.post("/widget/api/token"))
    assert before + 180 <= int(token.attributes[DEADLINE_ATTRIBUTE]) <= time.time() + 181
    assert not token.video.can_update_own_metadata


@pytest.mark.parametrize(
    "addresses",
    [
        ["203.0.113.1"] * 3,
        ["203.0.113.1:50001", "203.0.113.1:50002", "::ffff:203.0.113.1"],
        ["2001:db8::1", "2001:db8::2", "[2001:db8::3]:443"],
    ],
)
async def test_one_address_has_one_allowance_for_both_transports(serve, addresses):
    client = await serve(allowed_origins=SITE, public_url="https://ask.example", widget_calls_an_hour=2)
    first, second, third = ({"X-Forwarded-For": address} for address in addresses)
    for headers in (first, second):
        assert (await client.post("/widget/api/token", headers=headers)).status == 201
    assert (await client.post("/widget/api/token", headers=third)).status == 429
    with pytest.raises(aiohttp.WSServerHandshakeError, match="429"):
        await client.ws_connect("/widget/api/call?rate=16000", headers=third)
    assert (await client.post("/widget/api/token", headers={"X-Forwarded-For": "203.0.113.9"})).status == 201
    assert (await client.post("/api/token", headers=third)).status == 201


async def test_a_busy_line_costs_a_caller_nothing(serve):
    client = await serve(allowed_origins=SITE, widget_calls_a_day=1, max_calls=1)
    client.switchboard.admit("a room")
    assert (await client.post("/widget/api/token")).status == 503
    await (await client.ws_connect("/widget/api/call?rate=16000")).receive()
    client.switchboard.release("a room")
    assert [(await client.post("/widget/api/token")).status for _ in range(2)] == [201, 429]


def test_the_days_limit_outlasts_a_restart_and_ends_with_the_day(tmp_path):
    today, file = date(2027, 1, 5), tmp_path / "calls.json"
    file.write_text('{"version": 1, "da')

    def start():
        return Quota(WebSettings(widget_calls_a_day=2), file, lambda: today)

    start().spend("one")
    start().spend("another")
    quota = start()
    with pytest.raises(web.HTTPTooManyRequests):
        quota.spend("a third")
    today += timedelta(days=1)
    quota.spend("a third")


async def test_a_logo_cannot_run_scripts(serve, tmp_path):
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (tmp_path / "playbook.yaml").write_text("page: {logo: logo.svg}")
    client = await serve(allowed_origins=SITE, playbook=tmp_path / "playbook.yaml")
    described = await (await client.get("/widget/api/page")).json()
    logo = await client.get(f"/widget/{described['look']['logo']}")
    assert (logo.content_type, logo.headers["Content-Security-Policy"]) == ("image/svg+xml", "sandbox")


def test_text_is_readable_on_any_colour():
    assert [ink_on(colour) for colour in ("#ffd400", "#0a5c52", "#0000ff")] == [
        "#000000",
        "#ffffff",
        "#ffffff",
    ]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({}, "a transcript, with personal details masked"),
        ({"trace_audio": True}, "a recording"),
        ({"trace_content": False}, "no transcript"),
        ({"retention_days": 30}, "for 30 days"),
    ],
)
def test_a_caller_is_told_what_is_really_kept(settings, told):
    assert told in what_is_kept(Settings(**settings))
