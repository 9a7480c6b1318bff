"""The page's routes."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from pydantic import BaseModel, StrictBool, ValidationError

from retrieval.filters import parse_boundary
from voice_agent.runtime import Runtime
from voice_agent.serving.guards import Guard, RateLimit
from voice_agent.serving.messages import TOPIC
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.websocket import hold_call
from voice_agent.serving.worker.health import health_routes
from voice_agent.serving.worker.switchboard import Switchboard

STATIC = Path(__file__).parent / "static"
CALLS_A_MINUTE = 20
RATINGS_A_MINUTE = 60
TRACE = "/api/traces/{trace_id:[0-9a-f]{32}}"
# Named here because Windows takes media types from its registry, where scripts are often plain text.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Rating(BaseModel):
    positive: StrictBool


def page_app(
    runtime: Runtime,
    *,
    ready: Callable[[], Awaitable[bool]],
    livekit: LiveKit | None = None,
    switchboard: Switchboard | None = None,
) -> web.Application:
    """Calls go to rooms of `livekit`, and over a WebSocket to `switchboard`, whichever are given."""
    guard = Guard(runtime.settings)
    calls, ratings = RateLimit(CALLS_A_MINUTE), RateLimit(RATINGS_A_MINUTE)
    headers = _security_headers(livekit)
    routes = web.RouteTableDef()

    @routes.get("/")
    async def page(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    @routes.get("/api/page")
    async def describe(_: web.Request) -> web.StreamResponse:
        return web.json_response(
            {
                "transports": [name for name, way in (("room", livekit), ("websocket", switchboard)) if way],
                "topic": TOPIC,
                "suggestions": runtime.library.suggestions(),
                "traces": runtime.tracing.trace_url("0" * 32) is not None,
                "sample": runtime.using_sample,
            }
        )

    @routes.post("/api/token")
    async def token(request: web.Request) -> web.StreamResponse:
        if livekit is None:
            raise web.HTTPNotFound(text="There is no LiveKit server. Calls use the WebSocket at /api/call.")
        calls.spend(guard.client(request))
        if not await ready():
            raise web.HTTPServiceUnavailable(text="The agent cannot take a call just now. Try again shortly.")
        return web.json_response(livekit.invite(parse_boundary(runtime.settings.filter)), status=201)

    @routes.get("/api/call")
    async def call(request: web.Request) -> web.StreamResponse:
        if switchboard is None:
            raise web.HTTPNotFound(text="Calls use LiveKit rooms. Get a token from /api/token.")
        calls.spend(guard.client(request))
        return await hold_call(request, runtime, switchboard)

    @routes.get(TRACE)
    async def trace(request: web.Request) -> web.StreamResponse:
        if not (url := runtime.tracing.trace_url(request.match_info["trace_id"])):
            raise web.HTTPNotFound(text="MLflow is not running, or traces go to another backend.")
        public = runtime.settings.mlflow_public_url
        raise web.HTTPFound(f"{public}/#{urlsplit(url).fragment}" if public else url)

    @routes.post(f"{TRACE}/feedback")
    async def feedback(request: web.Request) -> web.StreamResponse:
        ratings.spend(guard.client(request))
        try:
            rating = Rating.model_validate_json(await request.read())
        except ValidationError:
            raise web.HTTPBadRequest(text='Send {"positive": true} or {"positive": false}.') from None
        runtime.tracing.feedback(request.match_info["trace_id"], rating.positive)
        runtime.desk.rate(request.match_info["trace_id"], rating.positive)
        return web.Response(status=204)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(headers)
        response.headers["Cache-Control"] = "no-store" if request.path.startswith("/api/") else "no-cache"
        if response.status == 200 and (media_type := MEDIA_TYPES.get(Path(request.path).suffix)):
            response.headers["Content-Type"] = media_type

    app = web.Application(middlewares=[guard.middleware], client_max_size=16 * 1024)
    app.add_routes([*routes, web.post("/unlock", guard.unlock), web.static("/static", STATIC)])
    app.add_routes(health_routes(ready))
    app.on_response_prepare.append(add_headers)
    return app


def _security_headers(livekit: LiveKit | None) -> dict[str, str]:
    """The page may load only from us, and connect only to us and to LiveKit."""
    peers = ["'self'"]
    if livekit:
        url = urlsplit(livekit.public_url)
        # LiveKit Cloud moves a client on to a regional host.
        host = "*.livekit.cloud" if url.netloc.endswith(".livekit.cloud") else url.netloc
        secure = "s" if url.scheme in ("wss", "https") else ""
        peers += [f"ws{secure}://{host}", f"http{secure}://{host}"]
    return {
        "Content-Security-Policy": f"default-src 'self'; connect-src {' '.join(peers)}; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
