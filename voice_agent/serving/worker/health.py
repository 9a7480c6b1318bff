"""What a process tells its orchestrator and Prometheus."""

from collections.abc import Awaitable, Callable, Sequence

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler


def health_routes(
    ready: Callable[[], Awaitable[bool]], paths: Sequence[str] = ("/healthz",)
) -> list[web.RouteDef]:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ready") if await ready() else web.Response(status=503, text="not ready")

    return [*(web.get(path, healthz) for path in paths), web.get("/metrics", make_aiohttp_handler())]
