"""Calls, presence and fixes, over HTTP."""

import aiohttp
import pytest
from livekit import api

from tests.voice_agent.desk.calls import turn
from tests.voice_agent.serving.browser.product import eventually
from tests.voice_agent.serving.desk.conftest import KEY, LIVEKIT

APP = ["Do you have a mobile app?", "Is there a mobile app I can use?", "do you have an app for my phone"]


def test_a_staff_token_opens_the_callers_room_alone_and_for_one_person(machine, staff):
    call_id = machine.call(call_id="call/with odd?id", room="room-1", hang_up=False)
    path = "api/calls/call%2Fwith%20odd%3Fid/staff"
    token = staff.post(path, json={"name": " Ann\n"}).json()["participant_token"]
    claims = api.TokenVerifier(LIVEKIT.key, LIVEKIT.secret).verify(token)
    assert (claims.video.room, claims.attributes) == ("room-1", {"voice-rag.staff": "Ann"})
    assert not (claims.video.room_admin or claims.video.room_list or claims.video.can_update_own_metadata)

    assert staff.post(path, json={"name": "Bo"}).text == "Ann is already taking this call."
    staff.request("DELETE", path, json={"name": "Ann"})
    assert staff.post(path, json={"name": "Bo"}).status_code == 201

    machine.desk.call_ended(call_id, "hung_up")
    machine.desk.flush()
    assert staff.post(path, json={"name": "Bo"}).status_code == 409


async def test_an_open_page_hears_of_waiting_callers_and_is_present_while_available(machine, url):
    async def status_with(field):
        while not (status := await socket.receive_json())[field]:
            pass
        return status[field]

    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {KEY}"}) as session:
        socket = await session.ws_connect(f"{url}api/live")
        await socket.receive_json()
        assert not machine.desk.staff_present()
        await socket.send_str("available")
        await status_with("available")
        assert machine.desk.staff_present()

        machine.desk.ask_for_staff(machine.call(turn("Boats?", "declined"), room="r", hang_up=False))
        assert [call["summary"] for call in await status_with("waiting")] == ["Not answered: “Boats?”"]
        await socket.close()
    eventually(lambda: not machine.desk.staff_present())


def test_missed_questions_are_grouped_by_meaning_and_a_pin_answers_them(machine, staff):
    for question in (*APP, "What time does the Denver branch close?"):
        machine.call(turn(question, "declined"))
    eventually(lambda: not staff.get("api/gaps").json()["ungrouped"])
    app, branch = staff.get("api/gaps").json()["gaps"]
    assert (app["calls"], branch["calls"]) == (3, 1)

    form = {"questions": APP, "answer": "Not yet.\nThe portal works on a phone.", "gap_id": app["id"]}
    pin_id = staff.post("api/pins", json=form).json()["id"]
    reply = staff.post("api/trials", json={"question": "Have you got a mobile app?"}).json()
    assert (reply["status"], reply["answer"]) == ("scripted", "Not yet. The portal works on a phone.")
    assert [gap["id"] for gap in staff.get("api/gaps").json()["gaps"]] == [branch["id"]]

    again = staff.post("api/pins", json={"questions": ["do you have a mobile app"], "answer": "Yes."})
    assert (again.status_code, "already has a pinned answer" in again.text) == (409, True)

    staff.delete(f"api/pins/{pin_id}")
    assert staff.post("api/trials", json={"question": APP[0]}).json()["answer"] != reply["answer"]
    machine.desk.flush()
    assert len(staff.get("api/calls").json()["calls"]) == 4
    assert staff.get("api/gaps").json()["times"] == 4


@pytest.mark.parametrize(
    ("method", "path", "sent", "status", "words"),
    [
        ("POST", "api/pins", {"questions": [], "answer": "Yes."}, 400, "Check the questions"),
        ("POST", "api/pins", {"questions": ["Why?"], "answer": " … "}, 400, "it has no words"),
        ("POST", "api/pins", {"questions": ["Why?"], "answer": "a" * 1001}, 400, "at most 1000"),
        ("POST", "api/pins", {"questions": ["Why?" * 100_000], "answer": "a"}, 413, "too long"),
        ("PUT", "api/pins/gone", {"questions": ["Why?"], "answer": "So."}, 404, "removed"),
        ("POST", "api/trials", ["not", "a", "form"], 400, "Check the request"),
        ("GET", "api/calls?limit=-1", None, 400, "Check the limit"),
        ("GET", "api/calls/gone", None, 404, "no such call"),
        ("GET", "api/week?midnights=1,nan", None, 400, "Check the midnights"),
    ],
)
def test_a_bad_request_is_refused_in_a_sentence(staff, method, path, sent, status, words):
    reply = staff.request(method, path, json=sent)
    assert (reply.status_code, words in reply.text) == (status, True), reply.text
