"""Who counts as staff, and transfers through LiveKit's own client to a stand-in for its SIP service."""

from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from livekit import api, rtc

from voice_agent.desk.desk import STAFF_ATTRIBUTE
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.parties import CallersRoom, staff_name

BROWSER, PHONE = rtc.ParticipantKind.PARTICIPANT_KIND_STANDARD, rtc.ParticipantKind.PARTICIPANT_KIND_SIP
Status, Reply = api.SIPTransferStatus, api.TransferSIPParticipantResponse


@pytest.mark.parametrize(
    ("kind", "can_update_metadata", "name"),
    [(BROWSER, False, "Ana"), (BROWSER, True, None), (PHONE, False, None)],
)
def test_nobody_can_make_themselves_staff(kind, can_update_metadata, name):
    permissions = SimpleNamespace(can_update_metadata=can_update_metadata)
    who = SimpleNamespace(kind=kind, permissions=permissions, attributes={STAFF_ATTRIBUTE: "Ana"})
    assert staff_name(who) == name


@pytest.mark.parametrize(
    ("reply", "is_through"),
    [
        (Reply(transfer_id="1", status=Status.STS_TRANSFER_SUCCESSFUL), True),
        (Reply(), True),
        (Reply(transfer_id="1", status=Status.STS_TRANSFER_FAILED), False),
        (Reply(transfer_id="1", status=Status.STS_TRANSFER_ONGOING), False),
        ({"code": "resource_exhausted", "msg": "busy", "meta": {"sip_status_code": "486"}}, False),
    ],
)
async def test_a_transfer_says_whether_the_caller_is_through(reply, is_through):
    asked = []

    async def transfer(request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        assert api.TokenVerifier("key", "s" * 32).verify(token).sip.call
        asked.append(api.TransferSIPParticipantRequest.FromString(await request.read()))
        if isinstance(reply, dict):
            return web.json_response(reply, status=429)
        return web.Response(body=reply.SerializeToString(), content_type="application/protobuf")

    app = web.Application()
    app.router.add_post("/twirp/livekit.SIP/TransferSIPParticipant", transfer)
    async with TestServer(app) as stand_in:
        url = str(stand_in.make_url(""))
        async with LiveKit(url, url, "key", "s" * 32).client() as server:
            room = CallersRoom("call-1", True, "sip-caller", server)
            assert await room.transfer("tel:+18005550142") is is_through
    [sent] = asked
    assert (sent.room_name, sent.participant_identity, sent.transfer_to) == (
        "call-1",
        "sip-caller",
        "tel:+18005550142",
    )
