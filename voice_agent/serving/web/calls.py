"""The routes that a caller's browser uses. The page has them at the root, and the widget under /widget."""

import mimetypes
import time
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, StrictBool, ValidationError

from retrieval.filters import parse_boundary
from voice_agent.runtime import Runtime
from voice_agent.serving.guards import Guard, RateLimit
from voice_agent.serving.messages import BUSY, HEARTBEAT_TOPIC, TOPIC
from voice_agent.serving.web.lines import Lines
from voice_agent.serving.web.look import look, what_is_kept
from voice_agent.serving.web.quota import Quota
from voice_agent.serving.worker.metrics import CallRefused
from voice_agent.serving.worker.websocket import Dial

STATIC = Path(__file__).parent / "static"
CALLS_A_MINUTE = 20
RATINGS_A_MINUTE = 60
TRACE_ID = "{trace_id:[0-9a-f]{32}}"


class Rating(BaseModel):
    positive: StrictBool


class CallRoutes:
    def __init__(self, runtime: Runtime, lines: Lines, guard: Guard, quota: Quota | None = None) -> None:
        """With a `quota`, these are the widget's."""
        self._runtime, self._lines, self._client, self._quota = runtime, lines, guard.client, quota
        self._calls, self._ratings = RateLimit(CALLS_A_MINUTE), RateLimit(RATINGS_A_MINUTE)
        settings = runtime.settings
        self._widget_minutes = min(settings.widget_call_minutes, settings.max_call_minutes) if quota else None

    def under(self, prefix: str) -> list[web.AbstractRouteDef]:
        turns = "turns" if self._quota else "traces"
        return [
            web.get(f"{prefix}/", self._page),
            web.static(f"{prefix}/static", STATIC),
            web.get(f"{prefix}/api/page", self._describe),
            web.get(f"{prefix}/api/logo", self._logo),
            web.post(f"{prefix}/api/token", self._token),
            web.get(f"{prefix}/api/call", self._call),
            web.post(f"{prefix}/api/{turns}/{TRACE_ID}/feedback", self._feedback),
        ]

    async def _page(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def _describe(self, _: web.Request) -> web.StreamResponse:
        runtime = self._runtime
        described = {
            "transports": self._lines.transports,
            "topic": TOPIC,
            "heartbeat_topic": HEARTBEAT_TOPIC,
            "suggestions": runtime.library.suggestions(),
            "look": look(runtime.playbook),
            "kept": what_is_kept(runtime.settings),
        }
        if self._quota:
            return web.json_response(described)
        has_traces = runtime.tracing.trace_url("0" * 32) is not None
        return web.json_response(described | {"traces": has_traces, "sample": runtime.using_sample})

    async def _logo(self, _: web.Request) -> web.StreamResponse:
        logo = self._runtime.playbook.page.logo
        if logo is None or not (mimetypes.guess_file_type(logo)[0] or "").startswith("image/"):
            raise web.HTTPNotFound(text="The playbook names no logo.")
        # An SVG that is opened by itself could otherwise run scripts as our own.
        return web.FileResponse(logo, headers={"Content-Security-Policy": "sandbox"})

    async def _token(self, request: web.Request) -> web.StreamResponse:
        lines, client = self._lines, self._client(request)
        if lines.livekit is None:
            raise web.HTTPNotFound(text="There is no LiveKit server. Calls use the WebSocket at /api/call.")
        self._calls.spend(client)
        if not await lines.ready():
            raise web.HTTPServiceUnavailable(text="The agent cannot take a call just now. Try again shortly.")
        if lines.pool and not (lines.has_other_workers or lines.pool.has_room):
            lines.pool.count(CallRefused())
            raise web.HTTPServiceUnavailable(text=BUSY, headers={"Retry-After": "5"})
        if self._quota:
            self._quota.spend(client)
        deadline = self._widget_minutes and time.time() + 60 * self._widget_minutes
        invitation = lines.livekit.invite(parse_boundary(self._runtime.settings.filter), deadline)
        return web.json_response(invitation, status=201)

    async def _call(self, request: web.Request) -> web.StreamResponse:
        """A browser is not told why a WebSocket was refused, so it repeats the request as a plain one."""
        pool, client = self._lines.pool, self._client(request)
        if pool is None:
            raise web.HTTPNotFound(text="Calls use LiveKit rooms. Get a token from /api/token.")
        self._calls.spend(client)
        dial = Dial.of(request, self._widget_minutes)
        if self._quota:
            self._quota.check(client)
        if not web.WebSocketResponse().can_prepare(request):
            raise web.HTTPBadRequest(text="The call needs a WebSocket, which a proxy may be blocking.")
        if not pool.has_room:
            return await pool.refuse(request)
        if self._quota:
            self._quota.spend(client)
        return await pool.hold_call(request, dial)

    async def _feedback(self, request: web.Request) -> web.StreamResponse:
        self._ratings.spend(self._client(request))
        try:
            rating = Rating.model_validate_json(await request.read())
        except ValidationError:
            raise web.HTTPBadRequest(text='Send {"positive": true} or {"positive": false}.') from None
        self._runtime.tracing.feedback(request.match_info["trace_id"], rating.positive)
        self._runtime.desk.rate(request.match_info["trace_id"], rating.positive)
        return web.Response(status=204)
