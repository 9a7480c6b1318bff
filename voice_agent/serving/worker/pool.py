"""One worker on every core. Python runs on one core at a time, so the first process starts others."""

import asyncio
import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import aiohttp
import psutil
from aiohttp import WSCloseCode, web

from voice_agent.runtime import Runtime
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker import machine
from voice_agent.serving.worker.child import run_child
from voice_agent.serving.worker.metrics import CallRefused, Metrics, Tally
from voice_agent.serving.worker.process import Logs, Plan, Process
from voice_agent.serving.worker.roster import Roster
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.supervisor import QUICK_DEATHS, STEADY_SECONDS, report
from voice_agent.serving.worker.websocket import Dial, accept, hold_call, relay

CALLS_A_CORE = 6
FEWEST_MAX_CALLS = 12
MEMORY_MARGIN = 1.5
"""Another process starts only if this many times the first one's memory is free."""
LOOK_SECONDS = 0.5
EXIT_SECONDS = 10


class Child:
    def __init__(self, plan: Plan, roster: Roster, number: int, count: Callable[[Tally], None]) -> None:
        self.address: str | None = None
        """Where it takes WebSocket calls, once it has loaded."""
        self.started = time.monotonic()
        self._pipe, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("spawn")
        self.process = context.Process(target=run_child, args=(theirs, roster, number))
        self.process.start()
        theirs.close()
        threading.Thread(target=self._listen, args=(plan, count), name="child", daemon=True).start()

    def signal(self, number: int) -> None:
        if self.address is None:
            self.process.kill()  # It holds no call yet.
        else:
            with suppress(OSError):
                self._pipe.send(number)

    def _listen(self, plan: Plan, count: Callable[[Tally], None]) -> None:
        with self._pipe, suppress(EOFError, OSError):
            self._pipe.send(plan)
            self.address = self._pipe.recv()
            while True:
                count(self._pipe.recv())


class Pool:
    """Each process holds its own copy of the models, so they are started only a step ahead of need."""

    def __init__(self, runtime: Runtime, livekit: LiveKit | None, logs: Logs) -> None:
        settings, cores = runtime.settings, machine.cores()
        max_calls = settings.max_calls or max(FEWEST_MAX_CALLS, int(CALLS_A_CORE * cores))
        # LiveKit Cloud counts a hosted agent's registrations as its replicas.
        usual = 1 if os.environ.get("LIVEKIT_WORKER_TOKEN") else math.ceil(cores)
        self._roster = Roster(min(settings.processes or usual, max_calls))
        self._runtime, self._plan = runtime, Plan(settings, runtime.places, livekit, logs, max_calls)
        self.count = Metrics(self._roster.calls).count
        self.first = Process(runtime, self._plan, self._roster, self.count)
        self._children: dict[int, Child] = {}
        self._quick_deaths = 0

    @property
    def has_room(self) -> bool:
        return self.first.switchboard.has_room or any(map(self._roster.has_room, self._children))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with self.first.running():
                yield
        finally:
            self._signal(signal.SIGINT)
            for child in self._children.values():
                await asyncio.to_thread(child.process.join, EXIT_SECONDS)
                child.process.kill()

    async def serve_until(self, stop: Stop) -> None:
        """Looks after the other processes until a signal comes, and returns when no call is left."""
        stop.on_signal = self._signal
        tending = asyncio.create_task(self._tend(stop))
        try:
            await stop.drain(self.first.switchboard, self._plan.settings.drain_seconds)
        finally:
            tending.cancel()

    async def hold_call(self, request: web.Request, dial: Dial) -> web.StreamResponse:
        """A WebSocket call, in the least busy process that has room."""
        for number in sorted([0, *self._children], key=self._roster.calls):
            if number == 0:
                answer = await hold_call(request, dial, self._runtime, self.first.switchboard)
            else:
                answer = await self._pass_on(request, dial, number)
            if answer is not None:
                return answer
        return await self.refuse(request)

    async def refuse(self, request: web.Request) -> web.StreamResponse:
        self.count(CallRefused())
        socket = await accept(request)
        await socket.close(code=WSCloseCode.TRY_AGAIN_LATER)
        return socket

    async def _pass_on(self, request: web.Request, dial: Dial, number: int) -> web.StreamResponse | None:
        child = self._children.get(number)
        if not (child and child.address and self._roster.has_room(number)):
            return None
        query = {"rate": str(dial.rate), "widget_minutes": str(dial.widget_minutes or "")}
        if dial.heartbeat:
            query["heartbeat"] = "1"
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=5)) as session:
            try:
                theirs = await session.ws_connect(child.address, params=query)
            except aiohttp.ClientError, TimeoutError:
                return None
            await relay(caller := await accept(request), theirs)
        return caller

    def _signal(self, number: int) -> None:
        for child in self._children.values():
            child.signal(number)

    async def _tend(self, stop: Stop) -> None:
        while True:
            self._bury_dead(expected=stop.asked.is_set())
            if not stop.asked.is_set() and self._needs_another():
                number = min(set(range(1, self._roster.processes)) - set(self._children))
                self._children[number] = Child(self._plan, self._roster, number, self.count)
            await asyncio.sleep(LOOK_SECONDS)

    def _bury_dead(self, *, expected: bool) -> None:
        for number, child in list(self._children.items()):
            if child.process.is_alive():
                continue
            del self._children[number]
            self._roster.clear(number)
            if not expected:
                was_quick = time.monotonic() - child.started < STEADY_SECONDS
                self._quick_deaths = self._quick_deaths + 1 if was_quick else 0
                then = "They keep stopping, so no more are started." * (self._quick_deaths == QUICK_DEATHS)
                report(f"A worker process stopped with status {child.process.exitcode}. {then}".strip())

    def _needs_another(self) -> bool:
        """There is always a second process, and one more whenever each holds two calls."""
        started = 1 + len(self._children)
        if started == self._roster.processes or self._quick_deaths >= QUICK_DEATHS:
            return False
        is_loading = self._roster.running < started
        is_wanted = started == 1 or self._roster.calls() >= 2 * started
        if is_loading or not is_wanted:
            return False
        return bool(machine.free_bytes() > MEMORY_MARGIN * psutil.Process().memory_info().rss)
