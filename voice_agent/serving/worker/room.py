"""One call in one LiveKit room."""

import asyncio
import logging
from contextlib import suppress

import aiohttp
from livekit import api, rtc
from livekit.agents import AutoSubscribe, JobContext, utils

from retrieval.types import Filters
from voice_agent.call.events import Answered, Answering, Ended, Event, StaffJoined
from voice_agent.call.session import Call
from voice_agent.runtime import Runtime
from voice_agent.serving.messages import HEARTBEAT, HEARTBEAT_SECONDS, HEARTBEAT_TOPIC, TOPIC, encode
from voice_agent.serving.worker.parties import Caller, CallersRoom, staff_name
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
        self._name = job.job.room.name
        self._ours_to_close = False
        self._joined = asyncio.Event()
        self._task = asyncio.create_task(self._hold(switchboard, filters))
        self._task.add_done_callback(lambda _: job.shutdown())
        self._task.add_done_callback(lambda _: self._joined.set())

    async def wait_until_joined(self) -> None:
        """Or until the call is over, if that comes first."""
        await self._joined.wait()

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._task)
        if self._ours_to_close:
            await self._job.delete_room(self._name)

    @utils.log_exceptions(logger=logger)
    async def _hold(self, switchboard: Switchboard, filters: Filters) -> None:
        caller = await self._find_caller()
        if caller is None:
            return
        minutes = caller.widget_minutes()
        if caller.is_staff or (minutes is not None and minutes <= 0):
            # They have rejoined a room that had closed, which makes a new one of the same name.
            self._ours_to_close = True
            return
        call = Call(
            self._runtime,
            call_id=self._job.job.id,
            caller_id=caller.identity,
            filters=filters,
            on_event=switchboard.counting(self._events.put_nowait),
            room=CallersRoom(self._name, caller.is_phone, caller.identity, self._job.api),
            longest_minutes=minutes,
        )
        with switchboard.holding(call, "room"):
            talk = asyncio.create_task(self._talk_until_gone(call, caller.identity))
            heartbeat = asyncio.create_task(self._beat(caller))
            try:
                await self._publish(caller)
            finally:
                await utils.aio.cancel_and_wait(talk, heartbeat)
                await call.aclose()
        # Closing the room is what hangs up a telephone. A room that others are in is left to them.
        self._ours_to_close = self._room.isconnected() and all(
            other.identity == caller.identity or staff_name(other)
            for other in self._room.remote_participants.values()
        )

    async def _find_caller(self) -> Caller | None:
        """Asks the server first, so that we need not join until the session is listening.

        A client sends what it recorded while connecting as soon as an agent joins, and sends it only once.
        """
        with suppress(api.TwirpError, aiohttp.ClientError, TimeoutError):
            listed = await self._job.api.room.list_participants(api.ListParticipantsRequest(room=self._name))
            if len(listed.participants) == 1 and (caller := Caller.listed(listed.participants[0])):
                return caller
        await self._job.connect(auto_subscribe=AutoSubscribe.AUDIO_ONLY)
        self._joined.set()
        try:
            return Caller.met(await asyncio.wait_for(self._job.wait_for_participant(), ARRIVAL_SECONDS))
        except TimeoutError, RuntimeError:  # The second is the room closing first.
            return None

    @utils.log_exceptions(logger=logger)
    async def _talk_until_gone(self, call: Call, caller: str) -> None:
        def on_key(key: rtc.SipDTMF) -> None:
            if key.participant and key.participant.identity == caller:
                call.press(key.digit)

        self._room.on("connection_state_changed", lambda _: self._joined.set())
        self._room.on("sip_dtmf_received", on_key)
        try:
            # A session cannot be given an identity before we join. It then takes the room's one participant.
            named = caller if self._room.isconnected() else None
            await asyncio.wait_for(call.start(room=self._room, caller=named), ARRIVAL_SECONDS)
            self._joined.set()
            await self._follow_parties(call, caller)
        except TimeoutError:
            logger.info("Nobody is left to talk to in room %s.", self._name)
        finally:
            await call.aclose()

    async def _follow_parties(self, call: Call, caller: str) -> None:
        """Hands the call to staff who join, and ends it when they leave. Times out without the caller."""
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

    async def _publish(self, caller: Caller) -> None:
        """Until the call ends, send the events that LiveKit has no standard stream for."""
        event = None
        while not isinstance(event, Ended):
            event = await self._events.get()
            is_ours = isinstance(event, Answering | Answered | StaffJoined | Ended)
            if is_ours and caller.identity in self._room.remote_participants:
                text = encode(event, for_widget=caller.widget_deadline is not None)
                with suppress(ConnectionError, TimeoutError):
                    async with asyncio.timeout(5):
                        me = self._room.local_participant
                        await me.send_text(text, topic=TOPIC, destination_identities=[caller.identity])

    async def _beat(self, caller: Caller) -> None:
        """LiveKit takes many seconds to miss a worker that has frozen. The page misses these sooner."""
        while not caller.is_phone:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if self._room.isconnected() and caller.identity in self._room.remote_participants:
                with suppress(rtc.participant.PublishDataError):
                    await self._room.local_participant.publish_data(
                        HEARTBEAT, topic=HEARTBEAT_TOPIC, destination_identities=[caller.identity]
                    )
