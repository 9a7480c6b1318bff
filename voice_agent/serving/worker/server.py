"""The worker's link to LiveKit's dispatcher. Each call runs on a thread of its own and shares the models."""

import asyncio
import logging
import math
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from livekit.agents import AgentServer, JobContext, JobExecutorType, JobRequest

from retrieval.filters import parse_boundary
from voice_agent.errors import VoiceRagError
from voice_agent.runtime import Runtime
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.busy import turn_away
from voice_agent.serving.worker.dispatch import room_filter
from voice_agent.serving.worker.ffi import route_sound, unsubscribe_loop
from voice_agent.serving.worker.metrics import CallRefused
from voice_agent.serving.worker.room import RoomCall
from voice_agent.serving.worker.switchboard import Switchboard

logger = logging.getLogger(__name__)

BUSY_LOAD = 0.69
"""What a full process reports. From 0.7 on, no room would be offered to it, and so no caller turned away."""
IDLE_THREADS = 4


class Worker:
    def __init__(self, runtime: Runtime, livekit: LiveKit, switchboard: Switchboard) -> None:
        self._runtime, self._livekit, self._switchboard = runtime, livekit, switchboard
        self._own_filter = parse_boundary(runtime.settings.filter)
        self._follow_ups: set[asyncio.Task[None]] = set()
        self._registered = False
        # The framework would load 240 MB of turn detector that no call uses.
        os.environ.setdefault("LIVEKIT_AGENTS_PRELOAD_LOCAL_INFERENCE", "0")
        # Its watch for a blocked loop would wake two threads 50 times a second for each call.
        os.environ.setdefault("LIVEKIT_AGENTS_LOOP_BLOCK_WARN_MS", "0")
        route_sound()
        self._server = AgentServer(
            ws_url=livekit.url,
            api_key=livekit.key,
            api_secret=livekit.secret,
            job_executor_type=JobExecutorType.THREAD,
            multiprocessing_context="spawn",
            num_idle_processes=IDLE_THREADS,
            initialize_process_timeout=60,
            load_fnc=self._load,
            load_threshold=math.inf,
            max_retry=sys.maxsize,
            host="127.0.0.1",
            port=0,
        )
        self._server.rtc_session(self._serve, agent_name=livekit.agent_name, on_request=self._consider)
        self._server.on("worker_registered", self._on_registered)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        started = asyncio.Event()
        self._server.once("worker_started", started.set)
        task = asyncio.create_task(self._server.run())
        task.add_done_callback(lambda _: started.set())
        try:
            await started.wait()
            if task.done():
                task.result()
            yield
        finally:
            await self._server.aclose()
            task.cancel()

    async def ready(self) -> bool:
        """Whether LiveKit can send us calls. The framework reports a lost link only on its own port."""
        if self._switchboard.draining or not self._registered:
            return False
        with suppress(aiohttp.ClientError):
            async with aiohttp.request(
                "GET", f"http://127.0.0.1:{self._server.worker_info.http_port}"
            ) as health:
                return health.ok
        return False

    def link_lost(self) -> None:
        """For an owner who knows sooner than the framework, which allows a lost link 30 seconds."""
        self._registered = False

    def _on_registered(self, *_: object) -> None:
        self._registered = True

    def _load(self) -> float:
        """It only steers the dispatcher. Admission is in `_consider`, since LiveKit Cloud ignores this."""
        if self._switchboard.draining:
            return 1.0
        return BUSY_LOAD * min(1.0, self._switchboard.admitted / self._switchboard.capacity)

    async def _consider(self, request: JobRequest) -> None:
        room = request.room.name
        if room in self._switchboard.roster:
            # A restarted server dispatches every room anew, while the call that we hold is rejoining it.
            return await request.reject()
        try:
            room_filter(request.job, self._own_filter)
        except VoiceRagError as error:
            logger.error("Refused room %s: %s", room, error)
            return await request.reject()
        if not self._switchboard.admit(room):
            await request.reject(terminate=False)
            return self._follow_up(room)
        try:
            # LiveKit admits an identity once, so two workers can never both speak in a room.
            await request.accept(identity=f"agent-{self._livekit.agent_name or 'voice-rag'}")
        except BaseException:
            self._switchboard.release(room)
            raise

    def _follow_up(self, room: str) -> None:
        async def follow_up() -> None:
            if await turn_away(self._livekit, room):
                logger.warning("No worker had room for the caller in room %s.", room)
                self._switchboard.count(CallRefused())

        self._follow_ups.add(task := asyncio.create_task(follow_up()))
        task.add_done_callback(self._follow_ups.discard)

    async def _serve(self, job: JobContext) -> None:
        # Otherwise a job that ends before its session starts would upload its logs to LiveKit Cloud.
        job.init_recording({"audio": False, "traces": False, "logs": False, "transcript": False})
        call = RoomCall(job, self._runtime, self._switchboard, room_filter(job.job, self._own_filter))

        async def leave() -> None:
            self._switchboard.release(job.job.room.name)
            try:
                await call.aclose()
            finally:
                unsubscribe_loop()

        job.add_shutdown_callback(leave)
        await call.wait_until_joined()
