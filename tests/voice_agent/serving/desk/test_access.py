import re
import stat
import time

import pytest

from tests.voice_agent.serving.desk.conftest import CALLERS_KEY, KEY
from voice_agent.errors import UsageError
from voice_agent.serving.desk import access
from voice_agent.serving.desk.app import desk_app
from voice_agent.serving.desk.key import desk_key, desk_link
from voice_agent.settings import Settings


def test_every_api_route_needs_the_key(runtime, visitor):
    routes = [
        route for route in desk_app(runtime, None).router.routes() if "/api/" in route.resource.canonical
    ]
    assert len(routes) > 20
    for route in routes:
        path = re.sub(r"\{\w+\}", "1", route.resource.canonical)
        assert visitor.request(route.method, path).status_code == 401, route


def test_the_page_is_open_and_may_load_nothing_from_elsewhere(visitor):
    page = visitor.get("")
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert visitor.get(str(visitor.base_url).rstrip("/"), follow_redirects=True).url == visitor.base_url


def test_the_key_gives_a_cookie_that_expires_and_signing_out_drops_it(visitor, monkeypatch):
    cookie = visitor.post("unlock", content=f" {KEY}\n").headers["Set-Cookie"]
    assert KEY not in cookie and "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert visitor.get("api/calls").headers["Cache-Control"] == "no-store"
    assert visitor.get("api/calls").status_code == 200

    visitor.post("lock")
    assert visitor.get("api/calls").status_code == 401

    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    expired = visitor.post("unlock", content=KEY).headers["Set-Cookie"].partition(";")[0]
    extended = re.sub(r"=\d+", f"={int(time.time()) + 1000}", expired)
    assert [visitor.get("api/calls", headers={"Cookie": c}).status_code for c in (expired, extended)] == [
        401,
        401,
    ]


def test_the_callers_key_does_not_open_it_and_guessing_is_slowed(visitor):
    assert visitor.get("api/calls", headers={"Authorization": f"Bearer {CALLERS_KEY}"}).status_code == 401
    statuses = [
        visitor.post("unlock", content=CALLERS_KEY).status_code for _ in range(access.WRONG_KEYS_A_MINUTE)
    ]
    assert (statuses[0], statuses[-1]) == (401, 429)
    with pytest.raises(UsageError, match="which callers know"):
        access.Access(Settings(desk_key=KEY, access_key=KEY))


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://www.example.com", "null"])
def test_another_site_cannot_use_a_signed_in_browser(visitor, origin):
    visitor.post("unlock", content=KEY)
    pin = {"questions": ["Why?"], "answer": "Because."}
    assert visitor.post("api/pins", json=pin, headers={"Origin": origin}).status_code == 403


def test_a_key_is_made_once_and_kept_private_and_the_operators_own_is_never_printed():
    settings = Settings()
    link = desk_link(settings, "http://localhost:8080/")
    assert link == f"http://localhost:8080/desk/#key={desk_key(settings)}"
    assert stat.S_IMODE((settings.home / "desk" / "key").stat().st_mode) == 0o600
    assert desk_link(Settings(desk_key=KEY), "https://example.com") == "https://example.com/desk/"
