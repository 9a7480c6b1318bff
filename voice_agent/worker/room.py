"""One call in one LiveKit room."""

import asyncio
from contextlib import suppress

from livekit import rtc
from livekit.agents import AutoSubscribe, JobContext

from retrieval.types import Filters
from voice_agent.call import Call
from voice_agent.events import Answered, Answering, Event
from voice_agent.runtime import Runtime
from voice_agent.web.messages import TOPIC, encode
from voice_agent.worker.switchboard import Switchboard

ARRIVAL_SECONDS = 60
RETURN_SECONDS = 15
"""How long a call waits for a caller who dropped out without hanging up."""


async def hold_call(job: JobContext, runtime: Runtime, switchboard: Switchboard, filters: Filters) -> None:
    room = job.room
    await job.connect(auto_subscribe=AutoSubscribe.AUDIO_ONLY)
    try:
        caller = (await asyncio.wait_for(job.wait_for_participant(), ARRIVAL_SECONDS)).identity
    except (TimeoutError, RuntimeError):  # The room closed first.
        return

    events: asyncio.Queue[Event] = asyncio.Queue()
    on_event = switchboard.counting(events.put_nowait)
    call = Call(runtime, call_id=job.job.id, caller_id=caller, filters=filters, on_event=on_event)
    with switchboard.holding(call, "room"):
        publisher = asyncio.create_task(_publish_turns(room, caller, events))
        ends = [asyncio.create_task(end) for end in (_talk(call, room), _until_gone(room, caller))]
        try:
            done, _ = await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for end in ends:
                end.cancel()
            await call.aclose()
            with suppress(TimeoutError):
                await asyncio.wait_for(events.join(), 1)
            publisher.cancel()
            # Closing the room is what hangs up a telephone. A room that others are in is not ours to close.
            if room.isconnected() and set(room.remote_participants) <= {caller}:
                await job.delete_room()


async def _talk(call: Call, room: rtc.Room) -> None:
    await call.start(room=room)
    await call.wait_closed()


async def _until_gone(room: rtc.Room, caller: str) -> None:
    changed = asyncio.Event()
    for name in ("participant_connected", "participant_disconnected", "disconnected"):
        room.on(name, lambda _: changed.set())
    with suppress(TimeoutError):
        while room.isconnected():
            await asyncio.wait_for(
                changed.wait(), None if caller in room.remote_participants else RETURN_SECONDS
            )
            changed.clear()


async def _publish_turns(room: rtc.Room, caller: str, events: asyncio.Queue[Event]) -> None:
    """Lines and states reach the room through LiveKit's own streams. Sources and timings have none."""
    while True:
        event = await events.get()
        if isinstance(event, Answering | Answered) and caller in room.remote_participants:
            with suppress(ConnectionError):
                await room.local_participant.send_text(
                    encode(event), topic=TOPIC, destination_identities=[caller]
                )
        events.task_done()
