"""One call in one LiveKit room."""

import asyncio
import logging
from contextlib import suppress

from livekit import rtc
from livekit.agents import JobContext, utils

from retrieval.types import Filters
from voice_agent.call.events import Answered, Answering, Ended, Event, StaffJoined
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.serving.messages import TOPIC, encode
from voice_agent.serving.worker.parties import CallersRoom, staff_name
from voice_agent.serving.worker.switchboard import Switchboard

logger = logging.getLogger(__name__)

ARRIVAL_SECONDS = 60
RETURN_SECONDS = 15
"""How long a call waits for a caller, or for staff, who dropped out without hanging up."""


class RoomCall:
    """Ends when the call does, when the caller or the staff are gone, or when the framework ends the job."""

    def __init__(self, job: JobContext, runtime: Runtime, switchboard: Switchboard, filters: Filters) -> None:
        self._job, self._room, self._runtime = job, job.room, runtime
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._ours_to_close = False
        self._task = asyncio.create_task(self._hold(switchboard, filters))
        self._task.add_done_callback(lambda _: job.shutdown())

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._task)
        if self._ours_to_close:
            await self._job.delete_room()

    @utils.log_exceptions(logger=logger)
    async def _hold(self, switchboard: Switchboard, filters: Filters) -> None:
        try:
            first = await asyncio.wait_for(self._job.wait_for_participant(), ARRIVAL_SECONDS)
        except TimeoutError, RuntimeError:  # The second is the room closing first.
            return
        caller = first.identity
        is_phone = first.kind == rtc.ParticipantKind.PARTICIPANT_KIND_SIP
        call = Call(
            self._runtime,
            call_id=self._job.job.id,
            caller_id=caller,
            filters=filters,
            on_event=switchboard.counting(self._events.put_nowait),
            room=CallersRoom(self._job.job.room.name, is_phone, caller, self._job.api),
        )
        with switchboard.holding(call, "room"):
            talk = asyncio.create_task(self._talk_until_gone(call, caller))
            try:
                await self._publish(caller)
            finally:
                await utils.aio.cancel_and_wait(talk)
                await call.aclose()
        # Closing the room is what hangs up a telephone. A room that others are in is left to them.
        self._ours_to_close = self._room.isconnected() and all(
            other.identity == caller or staff_name(other) for other in self._room.remote_participants.values()
        )

    @utils.log_exceptions(logger=logger)
    async def _talk_until_gone(self, call: Call, caller: str) -> None:
        def on_key(key: rtc.SipDTMF) -> None:
            if key.participant and key.participant.identity == caller:
                call.press(key.digit)

        self._room.on("sip_dtmf_received", on_key)
        try:
            await asyncio.wait_for(call.start(room=self._room, caller=caller), ARRIVAL_SECONDS)
            await self._follow_parties(call, caller)
        except TimeoutError:
            logger.info("Nobody is left to talk to in room %s.", self._room.name)
        finally:
            await call.aclose()

    async def _follow_parties(self, call: Call, caller: str) -> None:
        """Hands the call to staff who join, and ends it when they leave. Times out once the caller is gone."""
        changed = asyncio.Event()
        has_had_staff = staff_hung_up = False

        def on_left(participant: rtc.RemoteParticipant) -> None:
            nonlocal staff_hung_up
            if staff_name(participant):
                staff_hung_up = participant.disconnect_reason == rtc.DisconnectReason.CLIENT_INITIATED
            changed.set()

        self._room.on("participant_connected", lambda _: changed.set())
        self._room.on("participant_disconnected", on_left)
        while True:
            changed.clear()
            present = self._room.remote_participants
            staff = [name for who in present.values() if who.identity != caller and (name := staff_name(who))]
            if caller not in present:
                await asyncio.wait_for(changed.wait(), RETURN_SECONDS)
            elif staff and not has_had_staff:
                has_had_staff = True
                await call.hand_to_staff(staff[0])
            elif has_had_staff and not staff:
                try:
                    await asyncio.wait_for(changed.wait(), 0 if staff_hung_up else RETURN_SECONDS)
                except TimeoutError:
                    return await call.hang_up(self._runtime.playbook.phrases.goodbye, "staff_left")
            else:
                await changed.wait()

    async def _publish(self, caller: str) -> None:
        """Until the call ends, send the events that LiveKit has no standard stream for."""
        event = None
        while not isinstance(event, Ended):
            event = await self._events.get()
            is_ours = isinstance(event, Answering | Answered | StaffJoined | Ended)
            if is_ours and caller in self._room.remote_participants:
                with suppress(ConnectionError, TimeoutError):
                    async with asyncio.timeout(5):
                        me = self._room.local_participant
                        await me.send_text(encode(event), topic=TOPIC, destination_identities=[caller])
