"""What each process of a worker runs: its link to LiveKit, its switchboard and its measure of headroom."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal

from telemetry.logs import mask_logs
from voice_agent.runtime import Runtime
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker import machine
from voice_agent.serving.worker.headroom import EMBEDDED_SPEECH, HOSTED_SPEECH, Headroom
from voice_agent.serving.worker.metrics import Tally
from voice_agent.serving.worker.roster import Roster
from voice_agent.serving.worker.server import Worker
from voice_agent.serving.worker.switchboard import Switchboard
from voice_agent.settings import Settings

type Logs = Literal["quiet", "info", "debug"]
REPORT_SECONDS = 0.5


@dataclass(frozen=True)
class Plan:
    """All that it takes to start one more process."""

    settings: Settings
    places: Sequence[str]
    livekit: LiveKit | None
    logs: Logs
    max_calls: int


class Process:
    def __init__(
        self, runtime: Runtime, plan: Plan, roster: Roster, count: Callable[[Tally], None], number: int = 0
    ) -> None:
        _set_up_logs(plan)
        own = runtime.extensions
        is_hosted = plan.settings.cartesia_api_key or (own.stt and own.tts)
        workload = HOSTED_SPEECH if is_hosted else EMBEDDED_SPEECH
        self._headroom = Headroom(workload, machine.cores() / roster.processes)
        self.switchboard = Switchboard(plan.max_calls, self._headroom, roster, count, number)
        self.worker = Worker(runtime, plan.livekit, self.switchboard) if plan.livekit else None

    async def ready(self) -> bool:
        """Whether calls can reach us. A process that is merely full is still ready."""
        return await self.worker.ready() if self.worker else not self.switchboard.draining

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self.worker.running() if self.worker else nullcontext():
            with self._headroom.measuring(lambda: self.switchboard.admitted):
                reports = asyncio.create_task(self._keep_reporting())
                try:
                    yield
                finally:
                    reports.cancel()

    async def _keep_reporting(self) -> None:
        while True:
            self.switchboard.report()
            await asyncio.sleep(REPORT_SECONDS)


def _set_up_logs(plan: Plan) -> None:
    if plan.logs == "quiet":
        logging.getLogger("livekit.agents").setLevel(logging.ERROR)
        # LiveKit's media library reports each ordinary hang-up as an error.
        logging.getLogger("livekit").setLevel(logging.CRITICAL)
    else:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
        for name in ("livekit.agents", "voice_agent"):
            logging.getLogger(name).setLevel(plan.logs.upper())
    mask_logs(plan.settings.secrets)
