"""The widget: a script that puts a button on another site, and the page that the button opens in a frame."""

from aiohttp import web

from voice_agent.runtime import Runtime
from voice_agent.serving.guards import LAUNCHER_PATH, Guard
from voice_agent.serving.web.calls import STATIC, CallRoutes
from voice_agent.serving.web.lines import Lines
from voice_agent.serving.web.look import look
from voice_agent.serving.web.quota import Quota

PREFIX = "/widget"


def widget_routes(runtime: Runtime, lines: Lines, guard: Guard) -> list[web.AbstractRouteDef]:
    """Until a site is allowed, there is only the script, which tells that site's developer what to set."""
    settings = runtime.settings

    async def script(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "widget.js")

    async def launcher(request: web.Request) -> web.StreamResponse:
        # A browser leaves the origin out where the site and the widget share one.
        origin = request.headers.get("Origin")
        if not settings.allowed_origins or origin not in (None, *settings.allowed_origins):
            raise web.HTTPForbidden(text="This site is not in VOICE_RAG_ALLOWED_ORIGINS.")
        allow = {"Access-Control-Allow-Origin": origin} if origin else {}
        return web.json_response(look(runtime.playbook), headers={**allow, "Vary": "Origin"})

    routes: list[web.AbstractRouteDef] = [web.get(f"{PREFIX}.js", script), web.get(LAUNCHER_PATH, launcher)]
    if settings.allowed_origins:
        quota = Quota(settings, settings.home / "widget-calls.json")
        routes += CallRoutes(runtime, lines, guard, quota).under(PREFIX)
    return routes


def script_tag(page_url: str) -> str:
    return f'<script src="{page_url}{PREFIX}.js" async></script>'
