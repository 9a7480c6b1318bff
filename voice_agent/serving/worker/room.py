"""One call in one LiveKit room."""

import asyncio
import logging
from contextlib import suppress

from livekit.agents import JobContext, utils

from retrieval.types import Filters
from voice_agent.call.events import Answered, Answering, Ended, Event
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.serving.web.messages import TOPIC, encode
from voice_agent.serving.worker.switchboard import Switchboard

logger = logging.getLogger(__name__)

ARRIVAL_SECONDS = 60
RETURN_SECONDS = 15
"""How long a call waits for a caller who dropped out without hanging up."""


class RoomCall:
    """Ends when the call does, when the caller is gone, or when the framework ends the job."""

    def __init__(self, job: JobContext, runtime: Runtime, switchboard: Switchboard, filters: Filters) -> None:
        self._job, self._room = job, job.room
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._ours_to_close = False
        self._task = asyncio.create_task(self._hold(runtime, switchboard, filters))
        self._task.add_done_callback(lambda _: job.shutdown())

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._task)
        if self._ours_to_close:
            await self._job.delete_room()

    @utils.log_exceptions(logger=logger)
    async def _hold(self, runtime: Runtime, switchboard: Switchboard, filters: Filters) -> None:
        try:
            caller = (await asyncio.wait_for(self._job.wait_for_participant(), ARRIVAL_SECONDS)).identity
        except TimeoutError, RuntimeError:  # The second is the room closing first.
            return
        on_event = switchboard.counting(self._events.put_nowait)
        call = Call(runtime, call_id=self._job.job.id, caller_id=caller, filters=filters, on_event=on_event)
        with switchboard.holding(call, "room"):
            talk = asyncio.create_task(self._talk_until_gone(call, caller))
            try:
                await self._publish(caller)
            finally:
                await utils.aio.cancel_and_wait(talk)
                await call.aclose()
        # Closing the room is what hangs up a telephone. A room that others are in is left to them.
        self._ours_to_close = self._room.isconnected() and set(self._room.remote_participants) <= {caller}

    @utils.log_exceptions(logger=logger)
    async def _talk_until_gone(self, call: Call, caller: str) -> None:
        changed = asyncio.Event()
        self._room.on("participant_connected", lambda _: changed.set())
        self._room.on("participant_disconnected", lambda _: changed.set())
        try:
            await asyncio.wait_for(call.start(room=self._room), ARRIVAL_SECONDS)
            while True:
                here = caller in self._room.remote_participants
                await asyncio.wait_for(changed.wait(), None if here else RETURN_SECONDS)
                changed.clear()
        except TimeoutError:
            logger.info("The caller in room %s is gone.", self._room.name)
        finally:
            await call.aclose()

    async def _publish(self, caller: str) -> None:
        """Until the call ends, send the events that LiveKit has no standard stream for."""
        event = None
        while not isinstance(event, Ended):
            event = await self._events.get()
            if isinstance(event, Answering | Answered | Ended) and caller in self._room.remote_participants:
                with suppress(ConnectionError, TimeoutError):
                    async with asyncio.timeout(5):
                        me = self._room.local_participant
                        await me.send_text(encode(event), topic=TOPIC, destination_identities=[caller])
