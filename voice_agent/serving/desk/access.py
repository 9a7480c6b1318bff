"""Who may use the desk: its key, the cookie that stands for it, and requests from its own page only."""

import hmac
import time
from urllib.parse import urlsplit

from aiohttp import web

from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.desk.key import desk_key
from voice_agent.serving.guards import Guard, RateLimit
from voice_agent.settings import Settings

COOKIE = "voice_rag_desk"
SESSION_SECONDS = 14 * 86_400
WRONG_KEYS_A_MINUTE = 10


class Access:
    def __init__(self, settings: Settings) -> None:
        if settings.desk_key and settings.desk_key == settings.access_key:
            raise UsageError(
                "VOICE_RAG_DESK_KEY is the same as VOICE_RAG_ACCESS_KEY, which callers know: change it."
            )
        self._key, self._closed_because = b"", ""
        try:
            self._key = desk_key(settings).encode()
        except VoiceRagError:  # A full disk closes the desk, and callers are still answered.
            self._closed_because = (
                "The desk has no key. Set VOICE_RAG_DESK_KEY, or free some disk, and restart."
            )
        self._public_host = urlsplit(settings.public_url or "").netloc.lower()
        self._client = Guard(settings).client
        self._wrong_keys = RateLimit(WRONG_KEYS_A_MINUTE)

    def check(self, request: web.Request) -> None:
        self._check_origin(request)
        expires, _, signature = request.cookies.get(COOKIE, "").partition(".")
        if self._key and _same(signature, self._sign(expires)) and int(expires) > time.time():
            return
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise web.HTTPUnauthorized(
                text="This needs the desk's key.", headers={"WWW-Authenticate": "Bearer"}
            )
        self._try_key(request, offered)

    async def unlock(self, request: web.Request) -> web.Response:
        self._check_origin(request)
        self._try_key(request, (await request.read()).decode(errors="replace"))
        expires = str(int(time.time()) + SESSION_SECONDS)
        return _with_cookie(request, f"{expires}.{self._sign(expires)}", SESSION_SECONDS)

    async def lock(self, request: web.Request) -> web.Response:
        self._check_origin(request)
        return _with_cookie(request, "", 0)

    def _check_origin(self, request: web.Request) -> None:
        """Cookies also go with requests from other ports and subdomains, which may show the widget."""
        if self._closed_because:
            raise web.HTTPServiceUnavailable(text=self._closed_because)
        origin = request.headers.get("Origin")
        own = {request.host.lower(), self._public_host} - {""}
        if origin is not None and origin.lower().partition("://")[2] not in own:
            raise web.HTTPForbidden(text="Requests from other sites are refused.")

    def _try_key(self, request: web.Request, offered: str) -> None:
        client = self._client(request)
        self._wrong_keys.check(client)
        if not _same(offered.strip(), self._key.decode()):
            self._wrong_keys.spend(client)
            raise web.HTTPUnauthorized(text="That is not the desk's key.")

    def _sign(self, expires: str) -> str:
        return hmac.new(self._key, f"{COOKIE}.{expires}".encode(errors="replace"), "sha256").hexdigest()


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _with_cookie(request: web.Request, value: str, seconds: int) -> web.Response:
    response = web.Response(status=204)
    secure = request.headers.get("Origin", "").startswith("https:")
    # With no path, the browser confines the cookie to the desk, wherever a proxy has put it.
    response.set_cookie(
        COOKIE, value, max_age=seconds, path="", httponly=True, samesite="Strict", secure=secure
    )
    return response
