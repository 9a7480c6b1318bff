"""What a process tells its orchestrator and Prometheus."""

from collections.abc import Awaitable, Callable

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler


def health_routes(ready: Callable[[], Awaitable[bool]]) -> list[web.RouteDef]:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ready") if await ready() else web.Response(status=503, text="not ready")

    return [web.get("/healthz", healthz), web.get("/metrics", make_aiohttp_handler())]
