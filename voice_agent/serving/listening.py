"""Opening a port, and serving an application on it."""

import errno
import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from voice_agent.errors import UsageError
from voice_agent.settings.web import WebSettings


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else host == "localhost"


def is_exposed(settings: WebSettings) -> bool:
    return not is_loopback(settings.host) or settings.public_url is not None


def listen_for_page(settings: WebSettings, port: int | None) -> socket.socket:
    if is_exposed(settings) and settings.access_key is None:
        raise UsageError(
            f"Other machines could call through {settings.public_url or settings.host}: "
            "set VOICE_RAG_ACCESS_KEY to a secret of 16 characters or more."
        )
    return listen(settings.host, settings.port if port is None else port, "--port")


def listen(host: str, port: int, setting: str) -> socket.socket:
    """Take a port before the slow part of start-up. `setting` is how the user picks another."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(
                f"Port {port} is in use: stop what holds it, or pick another with {setting}."
            ) from None
        raise UsageError(
            f"Cannot listen on {host}, port {port} ({error.strerror}): check VOICE_RAG_HOST and {setting}."
        ) from None


def local_url(listener: socket.socket) -> str:
    """Where a browser on this machine finds the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()
