"""Who may use the page: the Host and Origin checks, the access key and the rate limits."""

import hmac
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from voice_agent.serving.listening import ip_address, is_loopback
from voice_agent.settings.web import WebSettings

COOKIE = "voice_rag_access"
WRONG_KEYS_A_MINUTE = 10
MOST_CLIENTS = 10_000
LAUNCHER_PATH = "/widget/launcher"
OPEN_TO_OTHER_SITES = ("/widget.js", LAUNCHER_PATH)
"""All else that the widget asks for comes from its frame, whose origin is ours."""


class RateLimit:
    """A token bucket for each client: the whole allowance at once, refilled evenly over `seconds`."""

    def __init__(
        self,
        allowance: int,
        clock: Callable[[], float] = time.monotonic,
        *,
        seconds: float = 60,
        refusal: str = "Too many attempts. Wait a moment, then try again.",
    ) -> None:
        self._interval, self._seconds, self._refusal = seconds / allowance, seconds, refusal
        self._clock = clock
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def check(self, client: str) -> None:
        wait = self._full_at.get(client, -math.inf) - self._clock() + self._interval - self._seconds
        if wait > 0:
            raise web.HTTPTooManyRequests(
                text=self._refusal,
                headers={"Retry-After": str(math.ceil(wait))},
            )

    def spend(self, client: str) -> None:
        self.check(client)
        self._full_at[client] = max(self._full_at.pop(client, -math.inf), self._clock()) + self._interval
        if len(self._full_at) > MOST_CLIENTS:
            self._full_at.popitem(last=False)


class Guard:
    def __init__(self, settings: WebSettings) -> None:
        self._wide = not is_loopback(settings.host)
        self._public = urlsplit(settings.public_url.lower()) if settings.public_url else None
        self._names = {settings.host.lower(), self._public and self._public.hostname}
        self._key = settings.access_key.get_secret_value() if settings.access_key else None
        self._wrong_keys = RateLimit(WRONG_KEYS_A_MINUTE)

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Probes come by service name, and the answer holds nothing private.
        if request.path != "/healthz":
            self._check_host(request)
            if request.path not in OPEN_TO_OTHER_SITES:
                self._check_origin(request)
        if request.path.startswith(("/api/", "/metrics")):
            self._check_key(request)
        return await handler(request)

    def client(self, request: web.Request) -> str:
        """The caller's address. Behind the operator's proxy, that is the last one that the proxy added."""
        peer = ip_address(request.remote or "")
        if self._public and peer and peer.is_private:
            forwarded = ",".join(request.headers.getall("X-Forwarded-For", []))
            return _subscriber(forwarded.rpartition(",")[2].strip() or str(peer))
        return _subscriber(str(peer))

    async def unlock(self, request: web.Request) -> web.Response:
        """Trade the key for a cookie, since a browser cannot put a header on a WebSocket or a link."""
        response = web.Response(status=204)
        if self._key:
            self._try_key(request, (await request.read()).decode(errors="replace").strip())
            secure = request.headers.get("Origin", "").startswith("https:")
            response.set_cookie(COOKIE, _digest(self._key), httponly=True, samesite="Strict", secure=secure)
        return response

    def _check_host(self, request: web.Request) -> None:
        """DNS rebinding needs a name, so a bare address is safe wherever we listen on it."""
        try:
            name = urlsplit(f"//{request.host}").hostname or ""
        except ValueError:
            name = ""
        if not (is_loopback(name) or name in self._names or (self._wide and ip_address(name))):
            raise web.HTTPForbidden(text="Unknown host name. To serve it, set VOICE_RAG_PUBLIC_URL.")

    def _check_origin(self, request: web.Request) -> None:
        own = {f"{scheme}://{request.host.lower()}" for scheme in ("http", "https")}
        if self._public:
            own.add(f"{self._public.scheme}://{self._public.netloc}")
        origin = request.headers.get("Origin")
        if origin is not None and origin.lower() not in own:
            raise web.HTTPForbidden(text="Requests from other sites are refused.")

    def _check_key(self, request: web.Request) -> None:
        if self._key is None or _same(request.cookies.get(COOKIE, ""), _digest(self._key)):
            return
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise web.HTTPUnauthorized(
                text="This needs the access key.", headers={"WWW-Authenticate": "Bearer"}
            )
        self._try_key(request, offered)

    def _try_key(self, request: web.Request, offered: str) -> None:
        client = self.client(request)
        self._wrong_keys.check(client)
        if not _same(offered, self._key or ""):
            self._wrong_keys.spend(client)
            raise web.HTTPUnauthorized(text="That is not the access key.")


def _subscriber(written: str) -> str:
    """Some proxies add the port, which changes with each connection. An IPv6 subscriber has a whole /64."""
    address = ip_address(written) or ip_address(written.rpartition(":")[0].strip("[]"))
    if not isinstance(address, IPv6Address):
        return str(address or written)
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _digest(text: str) -> str:
    return hmac.new(text.encode(errors="replace"), COOKIE.encode(), "sha256").hexdigest()


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(_digest(offered), _digest(secret))
