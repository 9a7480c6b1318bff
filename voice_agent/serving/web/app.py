"""One server for the page, the widget and the desk."""

from pathlib import Path

from aiohttp import web

from voice_agent.runtime import Runtime
from voice_agent.serving.browsers import MEDIA_TYPES, trace_link
from voice_agent.serving.desk.access import Access
from voice_agent.serving.desk.app import desk_app
from voice_agent.serving.desk.key import desk_link
from voice_agent.serving.guards import Guard
from voice_agent.serving.web import widget
from voice_agent.serving.web.calls import TRACE_ID, CallRoutes
from voice_agent.serving.web.lines import Lines
from voice_agent.serving.worker.health import health_routes
from voice_agent.settings import Settings

DESK = "/desk"


def page_app(runtime: Runtime, lines: Lines) -> web.Application:
    guard = Guard(runtime.settings)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        is_widget = request.path.startswith(f"{widget.PREFIX}/")
        framers = ("'self'", *runtime.settings.allowed_origins) if is_widget else ("'none'",)
        # The page may load only from us, and connect only to us and to LiveKit.
        policy = (
            f"default-src 'self'; connect-src 'self' {lines.livekit.origins if lines.livekit else ''}; "
            f"base-uri 'none'; form-action 'none'; frame-ancestors {' '.join(framers)}"
        )
        for name, value in {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store" if "/api/" in request.path else "no-cache",
        }.items():
            response.headers.setdefault(name, value)
        if response.status == 200 and (media_type := MEDIA_TYPES.get(Path(request.path).suffix)):
            response.headers["Content-Type"] = media_type

    app = web.Application(middlewares=[guard.middleware], client_max_size=16 * 1024)
    app.add_routes(
        [
            *CallRoutes(runtime, lines, guard).under(""),
            *widget.widget_routes(runtime, lines, guard),
            *_staff_routes(runtime),
            *health_routes(lines.ready),
            web.post("/unlock", guard.unlock),
        ]
    )
    app.add_subapp(DESK, desk_app(runtime, lines.livekit))
    app.on_response_prepare.append(add_headers)
    return app


def links(settings: Settings, local_url: str) -> dict[str, str]:
    """What to print when the server is ready."""
    page = settings.public_url or local_url
    script = {"Widget": widget.script_tag(page)} if settings.allowed_origins else {}
    return {"Page": page, "Desk": desk_link(settings, page), **script}


def _staff_routes(runtime: Runtime) -> list[web.RouteDef]:
    """The page's links to traces. They lie under the desk, since its cookie is sent nowhere else."""
    access = Access(runtime.settings)

    async def visitor(request: web.Request) -> web.StreamResponse:
        try:
            access.check(request)
        except web.HTTPError:
            return web.json_response({"is_staff": False})
        return web.json_response({"is_staff": True})

    async def trace(request: web.Request) -> web.StreamResponse:
        access.check(request)
        if not (url := trace_link(runtime, request.match_info["trace_id"])):
            raise web.HTTPNotFound(text="MLflow is not running, or traces go to another backend.")
        raise web.HTTPFound(url)

    return [web.get(f"{DESK}/api/visitor", visitor), web.get(f"{DESK}/api/trace-link/{TRACE_ID}", trace)]
