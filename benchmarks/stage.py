"""What the benchmarks of calls share: an index, simulated providers, and threads to call from."""

import asyncio
import copy
import multiprocessing
import statistics
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ingest.sync import sync
from tests.fakes.clips import Clip
from tests.fakes.openai import prompt_tokens
from tests.fakes.profiles import Profile
from tests.fakes.server import Providers, environment
from voice_agent.cli.display import quiet_logs
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.settings.call import CallSettings


@contextmanager
def indexed(documents: Path) -> Iterator[Callable[..., Settings]]:
    """Gives default settings on a scratch index, whatever keys and servers the environment names."""
    quiet_logs()
    with TemporaryDirectory() as home:

        def settings(url: str | None = None) -> Settings:
            hosted = CallSettings.model_validate(environment(url) if url else {})
            return Settings.model_construct(home=Path(home), **dict(hosted))

        sync(settings(), [str(documents)])
        yield settings


def on_account(runtime: Runtime, settings: Settings) -> Runtime:
    """The same models and index, with other providers."""
    view = copy.copy(runtime)
    view.settings = settings
    return view


class Simulated:
    """Providers in another process, so that they take no turns at this one's interpreter lock."""

    def __init__(self, profile: Profile, clips: Sequence[Clip], accounts: Sequence[str] = ("",)) -> None:
        """Each of `accounts` gets a server of its own, alike but for its count of requests."""
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(theirs, profile, clips, accounts), daemon=True
        )
        self._process.start()
        self.urls: dict[str, str] = self._pipe.recv()

    def restart(self, profile: Profile, clips: Sequence[Clip]) -> None:
        """Changes the delays, adds clips, and counts requests from nothing."""
        self._pipe.send((profile, clips))
        self._pipe.recv()

    def finish(self) -> dict[str, list[tuple[str, int]]]:
        """Each account's requests: the caller's last words, and the prompt's tokens."""
        self._pipe.send(None)
        requests: dict[str, list[tuple[str, int]]] = self._pipe.recv()
        self._process.join()
        return requests


def _serve(pipe: Connection, profile: Profile, clips: Sequence[Clip], accounts: Sequence[str]) -> None:
    servers = {account: Providers(profile).__enter__() for account in accounts}
    for server in servers.values():
        server.ink.learn(*clips)
    pipe.send({account: server.url for account, server in servers.items()})
    while order := pipe.recv():
        for server in servers.values():
            server.gpt.profile = server.ink.profile = server.sonic.profile = order[0]
            server.ink.learn(*order[1])
            server.gpt.requests.clear()
        pipe.send(None)
    pipe.send(
        {
            name: [(_asked(body), prompt_tokens(body)) for body in s.gpt.requests]
            for name, s in servers.items()
        }
    )


def _asked(body: dict[str, Any]) -> str:
    return str([message for message in body["messages"] if message["role"] == "user"][-1]["content"])


def on_threads[T](calls: Sequence[Callable[[], Awaitable[T]]], at_once: int) -> list[T]:
    """Each call on a thread and event loop of its own, as the worker runs them."""

    async def run(call: Callable[[], Awaitable[T]]) -> T:
        return await call()

    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(lambda call: asyncio.run(run(call)), calls))


def percentiles(seconds: Sequence[float]) -> dict[str, int]:
    cuts = statistics.quantiles([*seconds] * (2 if len(seconds) == 1 else 1), n=20, method="inclusive")
    return {"p50_ms": round(1000 * cuts[9]), "p95_ms": round(1000 * cuts[18])}
