"""Who is in a room, and the ways from it to a person."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass

import aiohttp
from livekit import api, rtc

from voice_agent.desk.desk import STAFF_ATTRIBUTE
from voice_agent.serving.tokens import DEADLINE_ATTRIBUTE

logger = logging.getLogger(__name__)


def staff_name(participant: rtc.Participant) -> str | None:
    """None unless the attribute can only have come from a token, which takes our API secret to sign."""
    if _is_phone(participant) or participant.permissions.can_update_metadata:
        return None
    return participant.attributes.get(STAFF_ATTRIBUTE) or None


@dataclass(frozen=True)
class Caller:
    identity: str
    is_phone: bool
    widget_deadline: float | None
    is_staff: bool = False

    @classmethod
    def listed(cls, info: api.ParticipantInfo) -> Caller | None:
        """None for agents, recorders and anyone who claims to be staff."""
        kinds = api.ParticipantInfo.Kind
        if info.kind not in (kinds.STANDARD, kinds.SIP) or STAFF_ATTRIBUTE in info.attributes:
            return None
        return cls(info.identity, info.kind == kinds.SIP, _deadline(info.attributes))

    @classmethod
    def met(cls, who: rtc.RemoteParticipant) -> Caller:
        return cls(who.identity, _is_phone(who), _deadline(who.attributes), staff_name(who) is not None)

    def widget_minutes(self) -> float | None:
        """How long a caller at the widget may still talk."""
        return None if self.widget_deadline is None else (self.widget_deadline - time.time()) / 60


def _is_phone(participant: rtc.Participant) -> bool:
    return participant.kind == rtc.ParticipantKind.PARTICIPANT_KIND_SIP


def _deadline(attributes: Mapping[str, str]) -> float | None:
    written = attributes.get(DEADLINE_ATTRIBUTE, "")
    return float(written) if written.isdecimal() else None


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
