"""The worker's link to LiveKit's dispatcher. Each call runs on a thread of its own and shares the models."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from livekit.agents import AgentServer, AutoSubscribe, JobContext, JobExecutorType, JobRequest

from retrieval.filters import parse_boundary
from voice_agent.errors import VoiceRagError
from voice_agent.runtime import Runtime
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.dispatch import room_filter
from voice_agent.serving.worker.room import RoomCall
from voice_agent.serving.worker.switchboard import Switchboard

logger = logging.getLogger(__name__)

FULL_LOAD = 0.7
"""livekit-server sees no room in a worker at this load, so it stands for `max_calls` calls."""


class Worker:
    def __init__(self, runtime: Runtime, livekit: LiveKit, switchboard: Switchboard) -> None:
        self._runtime, self._livekit, self._switchboard = runtime, livekit, switchboard
        self._own_filter = parse_boundary(runtime.settings.filter)
        self._rooms: set[str] = set()
        self._registered = False
        # The framework would load 240 MB of turn detector that no call uses.
        os.environ.setdefault("LIVEKIT_AGENTS_PRELOAD_LOCAL_INFERENCE", "0")
        self._server = AgentServer(
            ws_url=livekit.url,
            api_key=livekit.key,
            api_secret=livekit.secret,
            job_executor_type=JobExecutorType.THREAD,
            multiprocessing_context="spawn",
            num_idle_processes=min(4, switchboard.max_calls),
            initialize_process_timeout=60,
            load_fnc=self._load,
            load_threshold=FULL_LOAD - 1e-6,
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
        if self._switchboard.draining:
            return 1.0
        calls = len(self._server.active_jobs) + self._switchboard.count("websocket")
        return FULL_LOAD * calls / self._switchboard.max_calls

    async def _consider(self, request: JobRequest) -> None:
        if request.room.name in self._rooms:
            # A restarted server dispatches every room anew, while the call that we hold is rejoining it.
            await request.reject()
            return
        try:
            room_filter(request.job, self._own_filter)
        except VoiceRagError as error:
            logger.error("Refused room %s: %s", request.room.name, error)
            await request.reject()
            return
        # LiveKit admits an identity once, so two workers can never both speak in a room.
        await request.accept(identity=f"agent-{self._livekit.agent_name or 'voice-rag'}")

    async def _serve(self, job: JobContext) -> None:
        await job.connect(auto_subscribe=AutoSubscribe.AUDIO_ONLY)
        name = job.job.room.name
        call = RoomCall(job, self._runtime, self._switchboard, room_filter(job.job, self._own_filter))
        self._rooms.add(name)

        async def leave() -> None:
            self._rooms.discard(name)
            await call.aclose()

        job.add_shutdown_callback(leave)
