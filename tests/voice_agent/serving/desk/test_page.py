"""The desk in Chromium."""

import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import require
from tests.voice_agent.desk.calls import turn
from tests.voice_agent.serving.browser.caller import LOOPBACK_ONLY
from tests.voice_agent.serving.browser.product import PATIENCE, eventually
from tests.voice_agent.serving.desk.conftest import KEY
from voice_agent.serving.up.livekit_server import LiveKitServer

MARKUP = '<img src=x onerror="alert(1)">'
MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
DIAL = """async ({ server_url, participant_token }) => {
    window.room = new LivekitClient.Room();
    room.on("trackSubscribed", (track, _, who) => (window.hearing = who.attributes["voice-rag.staff"]));
    await room.connect(server_url, participant_token);
    await room.localParticipant.setMicrophoneEnabled(true);
    return room.name;
}"""


@pytest.fixture(scope="module")
def browser():
    program = require("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY + MICROPHONE)


@pytest.fixture
def page(browser, url):
    """The desk, opened by its link. It must raise no error and ask no other host."""
    page = browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{url}#key={KEY}")
    expect(page.get_by_text("No calls yet")).to_be_visible()
    yield page
    page.close()
    assert errors == []
    assert [each for each in requests if not each.startswith("http://127.0.0.1:")] == []


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {target}")


def test_a_missed_question_is_fixed_and_tried_by_keyboard_alone(page, machine):
    assert "key" not in page.url
    machine.call(turn("Do you have a mobile app?", "declined"))
    tab_to(page, page.get_by_role("link", name="What went wrong"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("The right answer"))
    page.keyboard.type("Not yet. The portal works on a phone.")
    page.keyboard.press("Control+Enter")

    reply = page.get_by_role("log")
    expect(reply.get_by_text("Your pinned answer", exact=True)).to_be_visible()
    expect(reply).to_contain_text("The portal works on a phone.")
    tab_to(page, page.get_by_role("button", name="Finish"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to fix")).to_be_visible()


def test_a_question_near_a_pinned_one_can_get_an_answer_of_its_own(page, machine):
    machine.store.pinboard.add(["Is there an app?"], "Not yet.")
    machine.desk.refresh_pins()
    disliked = turn("Is there an application fee?", "scripted", answer="Not yet.")
    machine.call(disliked)
    machine.desk.rate(disliked.trace_id, False)
    page.get_by_role("link", name="What went wrong").click()
    expect(page.get_by_label("The right answer")).to_have_value("Not yet.")

    page.get_by_role("button", name="Write a separate one").click()
    page.keyboard.type("There is no fee.")
    page.get_by_role("button", name="Pin answer").click()
    expect(page.get_by_text("The next caller hears this answer.")).to_be_visible()
    assert [(pin.questions, pin.say) for pin in machine.desk.pins.items] == [
        (("Is there an application fee?",), "There is no fee."),
        (("Is there an app?",), "Not yet."),
    ]


def test_on_a_phone_every_view_fits_and_callers_words_stay_text(page, url, machine):
    words = f"{MARKUP} {'W' * 200}"
    call_id = machine.call(turn(words, "declined", answer=words), hang_up=False)
    machine.desk.leave_message(call_id, words, "303-555-0187", words)
    machine.desk.call_ended(call_id, "hung_up")
    pin_id = machine.store.pinboard.add([words], words)
    (gap,) = eventually(lambda: machine.store.gaps.ranked("open", 1)["gaps"])
    page.set_viewport_size({"width": 340, "height": 640})
    too_wide = """() => [...document.querySelectorAll("main *, header *")]
        .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
        .map((each) => each.className)"""

    views = {"calls": ".item", f"calls/{call_id}": ".transcript", "messages": ".message", "wrong": ".rank"}
    views |= {
        f"wrong/{gap['id']}": "textarea",
        f"pins/{pin_id}": ".pins textarea",
        "documents": ".files",
        "week": ".plot",
    }
    for route, content in views.items():
        page.goto(f"{url}#/{route}")
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate(too_wide) == [], route
        assert page.locator("main img").count() == 0
        assert route in ("documents", "week") or MARKUP in page.locator("main").inner_text()


def test_a_message_is_marked_done_and_its_call_erased(page, machine):
    call_id = machine.call(turn())
    machine.desk.leave_message(call_id, "Ann Lee", "303-555-0187 ext. 12", "A late fee")
    page.get_by_role("link", name="Messages").click()
    expect(page.get_by_role("link", name="303-555-0187")).to_have_attribute("href", "tel:3035550187")
    page.get_by_role("button", name="Mark done").click()
    expect(page.get_by_text("No messages waiting")).to_be_visible()
    page.get_by_role("button", name="Undo").click()

    page.get_by_role("link", name="Transcript").click()
    page.get_by_role("button", name="Erase").click()
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_text("No calls yet")).to_be_visible()
    assert machine.tables_holding("Ann Lee") == set()


def test_a_view_shows_that_it_is_loading_then_why_it_failed_and_can_try_again(page):
    held = []
    page.route("**/api/week*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/week*"):
        page.get_by_role("link", name="This week").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    eventually(lambda: page.title() and held)[0].fulfill(
        status=502, content_type="text/html", body="<h1>Proxy"
    )
    expect(page.get_by_text("The server can’t be reached.")).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("No calls this week")).to_be_visible()


def test_signing_out_asks_for_the_key(page):
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Desk key").fill("not the key")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not the desk's key.")).to_be_visible()
    page.get_by_label("Desk key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No calls yet")).to_be_visible()


@pytest.mark.room
class TestWithRooms:
    @pytest.fixture
    def livekit(self, tmp_path):
        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", urlsplit(server.livekit.url).port)) == 0

        server = LiveKitServer(require("livekit-server"), tmp_path / "livekit.log")
        server.launch()
        eventually(is_listening)
        yield server.livekit
        server.stop()

    def test_staff_take_a_waiting_call_and_are_heard(self, browser, page, url, machine, livekit):
        page.get_by_role("switch", name="Take calls").click()
        page.get_by_label("Your name").fill("Dana")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Callers can reach you, Dana.")).to_be_visible()
        assert machine.desk.staff_present()

        with browser.new_page() as caller:
            caller.goto(url)
            caller.add_script_tag(url="vendor/livekit-client/livekit-client.umd.js")
            room = caller.evaluate(DIAL, livekit.invite({}))
            machine.desk.ask_for_staff(machine.call(turn("Boats?", "declined"), room=room, hang_up=False))
            page.get_by_role("button", name="Take the call").click()
            expect(page.get_by_text("You are speaking with the caller")).to_be_visible()
            assert eventually(lambda: caller.evaluate("window.hearing")) == "Dana"
            eventually(lambda: not machine.desk.staff_present())

            caller.evaluate("room.localParticipant.sendText('Hello', { topic: 'lk.chat' })")
            expect(page.get_by_text("Caller types: Hello")).to_be_visible()
            caller.evaluate("room.disconnect()")
            expect(page.get_by_text("The call has ended.")).to_be_visible()
