"""A caller who wants a person gets staff, a transfer, a message, or the number."""

import asyncio
import json
import uuid
from dataclasses import dataclass, field

import pytest

from tests.voice_agent.call.line import POINTS
from voice_agent.call import events
from voice_agent.desk.desk import Desk
from voice_agent.desk.errors import DeskError
from voice_agent.english.phrases import Phrases

PERSON = "I'd like to speak to a real person."
CONTACT = 'contact: {phone: "800-555-0142", transfer_to: "tel:+18005550199", hours: "%s"}'
ALWAYS = CONTACT % "Mon-Sun 00:00-24:00"
READ_BACK = "I have Ann Lee, on 303-555-0187, about: A late fee. Is that right?"


@dataclass
class Room:
    is_phone: bool = False
    connects: bool = True
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    dialled: list = field(default_factory=list)

    async def transfer(self, to):
        self.dialled.append(to)
        return self.connects


@pytest.fixture
def call(dial, runtime_for, tmp_path):
    async def place(playbook="name: Example Bank", *hosted, room=None, **settings):
        (file := tmp_path / "playbook.yaml").write_text(playbook)
        return await dial(runtime_for(*hosted, playbook=file, **settings), typed=True, room=room)

    return place


@pytest.fixture
def messages(models, monkeypatch):
    """A desk that someone reads. Gives the messages that a call has left."""
    monkeypatch.setattr(Desk, "has_readers", True)

    def left_by(line):
        listed = models.desk.store.inbox.listed(done=False, limit=100)["messages"]
        return [(m["name"], m["number"], m["reason"]) for m in listed if m["call_id"] == line.call.id]

    return left_by


@pytest.fixture
def staff(models):
    models.desk.store.presence.report("page", available=True)
    yield
    models.desk.store.presence.report("page", available=False)


async def answers(line, *said):
    return [(await line.type(words)).answer for words in said]


async def test_with_nothing_set_up_the_caller_hears_the_plain_truth(call):
    turn = await (await call()).type(PERSON)
    assert (turn.status, turn.answer) == ("handed_over", Phrases.nobody)


async def test_pressing_zero_gives_the_number_and_hours(call):
    line = await call(CONTACT % "Mon-Fri 08:00-19:00")
    line.call.press("0")
    answer = (await line.turn()).answer
    assert "800-555-0142" in answer and "Monday to Friday" in answer


async def test_a_telephone_call_is_transferred_only_to_the_playbooks_number(call):
    line = await call(ALWAYS, room=(room := Room(is_phone=True)))
    assert (await line.type("Transfer me to a person on 900-555-0123.")).answer == Phrases.transferring
    assert (await line.until(lambda event: isinstance(event, events.Ended))).reason == "transferred"
    assert room.dialled == ["tel:+18005550199"]


async def test_a_transfer_that_fails_goes_on_to_a_message(call, messages):
    line = await call(ALWAYS, room=Room(is_phone=True, connects=False))
    await line.type(PERSON)
    await line.says(f"{Phrases.transfer_failed} {Phrases.message_name}")
    assert await answers(line, "Ann Lee") == [Phrases.message_number]


async def test_nobody_is_transferred_out_of_hours_or_from_a_browser(call, monkeypatch):
    rooms = Room(), Room(is_phone=True)
    assert "800-555-0142" in (await (await call(ALWAYS, room=rooms[0])).type(PERSON)).answer
    monkeypatch.setattr("voice_agent.playbook.hours.Hours.is_open", lambda *_: False)
    assert "800-555-0142" in (await (await call(ALWAYS, room=rooms[1])).type(PERSON)).answer
    assert not any(room.dialled for room in rooms)


async def test_when_no_staff_come_the_agent_takes_a_message(call, staff, messages):
    line = await call(room=Room(), staff_wait_seconds=0.1)
    assert await answers(line, PERSON) == [Phrases.staff_asked]
    await line.says(f"{Phrases.staff_busy} {Phrases.message_name}")


async def test_a_waiting_caller_may_ask_questions_and_cancel(call, staff, models):
    line = await call(room=Room())

    async def waiting(wanted):
        async with asyncio.timeout(20):
            while wanted != any(
                each["id"] == line.call.id for each in models.desk.store.call_log.status()["waiting"]
            ):
                await asyncio.to_thread(models.desk.flush)

    await line.type(PERSON)
    await waiting(True)
    answer, again, cancelled = await answers(line, POINTS, PERSON, "Never mind.")
    assert "1%" in answer and (again, cancelled) == (Phrases.staff_awaited, Phrases.staff_cancelled)
    await waiting(False)


async def test_a_message_is_read_back_and_stored_only_once_confirmed(call, messages):
    line = await call()
    heard = await answers(line, PERSON, "It's Ann Lee.", "three oh three", "555 0187", "A late fee.")
    assert heard[2] == "I have 3 0 3. And the rest?" and heard[-1] == READ_BACK
    assert await answers(line, "Say that again.") == [READ_BACK] and not messages(line)
    assert await answers(line, "Yes, that's right.") == [Phrases.message_stored]
    assert messages(line) == [("Ann Lee", "303-555-0187", "A late fee.")]


async def test_a_number_may_be_keyed_and_each_part_corrected(call, messages):
    line = await call()
    await answers(line, PERSON, "Dan Lee")
    for key in "3035550178#":
        line.call.press(key)
    await line.turn()
    heard = await answers(line, "Can I cancel my insurance?", "No, it's 303 555 0187.", "No.", "The name.")
    assert heard[2:] == [Phrases.message_change, Phrases.message_name_again]
    await answers(line, "Ann Lee", "Yes.")
    assert messages(line) == [("Ann Lee", "303-555-0187", "Can I cancel my insurance?")]


async def test_a_message_that_cannot_be_stored_is_not_said_to_be(call, messages, monkeypatch):
    def refuse(*_):
        raise DeskError("The disk is full.")

    monkeypatch.setattr(Desk, "leave_message", refuse)
    heard = await answers(await call(ALWAYS), PERSON, "Ann Lee, 303-555-0187", "A late fee.", "Yes.")
    assert heard[-1].startswith(Phrases.message_failed) and "800-555-0142" in heard[-1]


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        (["Never mind."], Phrases.message_dropped),
        (["Ann Lee", "purple", "banana", "the usual"], Phrases.message_failed),
        ([POINTS], "1%"),
    ],
)
async def test_a_caller_is_never_stuck_in_a_message(call, messages, said, reply):
    line = await call()
    assert reply in (await answers(line, PERSON, *said))[-1]
    assert (await line.type(POINTS)).status == "answered" and not messages(line)


async def test_a_message_reaches_neither_the_model_nor_the_transcript(call, messages, providers, models):
    line = await call("name: Example Bank", "OPENAI")
    await answers(line, PERSON, "Ann Lee", "303 555 0187", "A zebra.", "Slower, please.", "Yes.", POINTS)
    await asyncio.to_thread(models.desk.flush)
    transcript = models.desk.store.call_log.detail(line.call.id)["turns"]
    assert len(transcript) == 7 and providers.gpt.requests and messages(line)
    seen = json.dumps([providers.gpt.requests, [(turn["question"], turn["answer"]) for turn in transcript]])
    assert not any(detail in seen for detail in ("Ann Lee", "0187", "zebra"))


async def test_two_misses_in_a_row_bring_an_offer_of_a_message(call, messages):
    heard = await answers(await call(), "Who won the cup final?", "How far away is Neptune?", "Yes, please.")
    assert [Phrases.offer_message in each for each in heard[:2]] == [False, True]
    assert heard[2] == Phrases.message_name
