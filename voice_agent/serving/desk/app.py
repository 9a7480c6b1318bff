"""The desk's application, for the page's server to mount at /desk."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from retrieval.errors import RetrievalError
from voice_agent.errors import VoiceRagError
from voice_agent.runtime import Runtime
from voice_agent.serving.browsers import MEDIA_TYPES
from voice_agent.serving.desk.access import Access
from voice_agent.serving.desk.calls import call_routes
from voice_agent.serving.desk.documents import document_routes
from voice_agent.serving.desk.fixes import gap_routes, keep_grouping, pin_routes
from voice_agent.serving.desk.intake import Intake
from voice_agent.serving.desk.live import OpenPages
from voice_agent.serving.tokens import LiveKit

STATIC = Path(__file__).parent / "static"
VENDOR = Path(__file__).parents[1] / "web" / "static" / "vendor"


def desk_app(runtime: Runtime, livekit: LiveKit | None) -> web.Application:
    """Without `livekit`, staff can do everything but take a call."""
    access = Access(runtime.settings)
    pages = OpenPages(runtime, can_take_calls=livekit is not None)
    intake = Intake(runtime.settings, runtime.desk.store.sites)
    headers = _security_headers(livekit)

    async def page(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def to_page(_: web.Request) -> web.StreamResponse:
        raise web.HTTPFound("desk/")

    async def describe(_: web.Request) -> web.StreamResponse:
        return web.json_response(
            {"can_take_calls": livekit is not None, "keeps_words": runtime.settings.trace_content}
        )

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.match_info.route not in open_routes:
            access.check(request)
        try:
            return await handler(request)
        except (VoiceRagError, RetrievalError) as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from None

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        is_file = request.match_info.route in open_routes
        response.headers.update({**headers, "Cache-Control": "no-cache" if is_file else "no-store"})
        if is_file and response.status == 200 and (media_type := MEDIA_TYPES.get(Path(request.path).suffix)):
            response.headers["Content-Type"] = media_type

    async def chores(_: web.Application) -> AsyncIterator[None]:
        tasks = [
            asyncio.create_task(chore)
            for chore in (keep_grouping(runtime), intake.keep_reading(), intake.keep_sites_fresh())
        ]
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    app = web.Application(middlewares=[guard])
    # Only these answer without the key, so a route that is added later is closed by default.
    open_routes = app.add_routes(
        [
            web.get("", to_page),
            web.get("/", page),
            web.static("/static", STATIC),
            web.static("/vendor", VENDOR),
            web.post("/unlock", access.unlock),
            web.post("/lock", access.lock),
        ]
    )
    app.add_routes([web.get("/api/desk", describe), web.get("/api/live", pages.connect)])
    for routes in (
        call_routes(runtime, livekit),
        gap_routes(runtime),
        pin_routes(runtime),
        document_routes(runtime, intake),
    ):
        app.add_routes(routes)
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(pages.close)
    app.cleanup_ctx.append(chores)
    return app


def _security_headers(livekit: LiveKit | None) -> dict[str, str]:
    peers = f"'self' {livekit.origins}" if livekit else "'self'"
    return {
        "Content-Security-Policy": f"default-src 'self'; connect-src {peers}; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'",
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
