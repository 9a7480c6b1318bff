"""Who is in a room, and the ways from it to a person."""

import logging
from dataclasses import dataclass

import aiohttp
from livekit import api, rtc

from voice_agent.desk.desk import STAFF_ATTRIBUTE

logger = logging.getLogger(__name__)


def staff_name(participant: rtc.Participant) -> str | None:
    """None unless the attribute can only have come from a token, which takes our API secret to sign."""
    is_phone = participant.kind == rtc.ParticipantKind.PARTICIPANT_KIND_SIP
    if is_phone or participant.permissions.can_update_metadata:
        return None
    return participant.attributes.get(STAFF_ATTRIBUTE) or None


@dataclass(frozen=True)
class CallersRoom:
    """A `turn.parts.Room`."""

    name: str
    is_phone: bool
    caller: str
    server: api.LiveKitAPI

    async def transfer(self, to: str) -> bool:
        request = api.TransferSIPParticipantRequest(
            room_name=self.name, participant_identity=self.caller, transfer_to=to, play_dialtone=True
        )
        try:
            result = await self.server.sip.transfer_sip_participant(request)
        except (api.TwirpError, aiohttp.ClientError, TimeoutError) as error:
            logger.error("The transfer from room %s failed: %r", self.name, error)
            return False
        # An older server reports a failure as an error, and a success as an empty reply.
        if result.ByteSize() and result.status != api.SIPTransferStatus.STS_TRANSFER_SUCCESSFUL:
            logger.error("The transfer from room %s failed: %s", self.name, result.sip_status.status)
            return False
        return True
