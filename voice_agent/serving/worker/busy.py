"""Telling a caller that no worker has room. LiveKit itself would leave them waiting in an empty room."""

import asyncio
import json
from contextlib import suppress

import aiohttp
from livekit import api

from voice_agent.serving.messages import TOPIC
from voice_agent.serving.tokens import LiveKit

OFFER_SECONDS = 0.7
"""How long the dispatcher is given to offer the room to other workers."""
CONNECT_SECONDS = 10
POLL_SECONDS = 0.25


async def turn_away(livekit: LiveKit, room: str) -> bool:
    """Closes `room` if its one caller is still without an agent. That ends a telephone's ringing too."""
    await asyncio.sleep(OFFER_SECONDS)
    with suppress(api.TwirpError, aiohttp.ClientError, TimeoutError):  # The room may have closed already.
        async with livekit.client() as server, asyncio.timeout(CONNECT_SECONDS):
            while not any(each.state.jobs for each in await server.agent_dispatch.list_dispatch(room)):
                listed = await server.room.list_participants(api.ListParticipantsRequest(room=room))
                if len(listed.participants) > 1:
                    break
                if any(map(_can_be_told, listed.participants)):
                    busy = json.dumps({"type": "busy"}).encode()
                    await server.room.send_data(api.SendDataRequest(room=room, data=busy, topic=TOPIC))
                    await server.room.delete_room(api.DeleteRoomRequest(room=room))
                    return True
                await asyncio.sleep(POLL_SECONDS)
    return False


def _can_be_told(caller: api.ParticipantInfo) -> bool:
    """A browser that is still connecting would take the room's end for a fault of its network."""
    return caller.state == api.ParticipantInfo.State.ACTIVE or caller.kind == api.ParticipantInfo.Kind.SIP
