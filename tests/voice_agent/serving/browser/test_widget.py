"""The widget on another origin, and the calls that reach a person or come from a telephone."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from livekit import api, rtc
from playwright.sync_api import expect

from tests.programs import require
from tests.voice_agent.serving.browser.product import PATIENCE, Product
from tests.voice_agent.serving.browser.site import website
from voice_agent.serving.tokens import DEADLINE_ATTRIBUTE
from voice_agent.serving.up.livekit_server import LiveKitServer

pytestmark = pytest.mark.room
BUTTON = "Ask Example <b>Bank</b>"
PHONE_SIZE = {"width": 360, "height": 640}
PLAYBOOK = 'name: Example <b>Bank</b>\ncontact: {phone: "800-555-0142"}\npage: {colour: "#ffd400"}\n'
BRANCHES = "".join(f"| Branch {letter} | {hour} am |\n" for hour, letter in enumerate("ABCDEFGHIJ", 1))
GUIDE = f"""# Guide

## How much are closing costs?

Closing costs usually come to 3% of the loan amount.

## Opening times

| Branch | Opens |
|---|---|
{BRANCHES}| Riverside | 11 am |
"""
SITE = """<!doctype html><meta name="viewport" content="width=device-width"><title>Bank</title>
<meta http-equiv="Content-Security-Policy" content="default-src {product}"><h1>Bank</h1>{script}"""


@pytest.fixture(scope="module")
def bank(tmp_path_factory, mlflow_server):
    folder = tmp_path_factory.mktemp("bank")
    (folder / "guide.md").write_text(GUIDE)
    (folder / "playbook.yaml").write_text(PLAYBOOK)
    server = LiveKitServer(require("livekit-server"), folder / "livekit.log")
    with ExitStack() as stack:
        server.launch()
        stack.callback(server.stop)
        site, stranger = stack.enter_context(website(folder)), stack.enter_context(website(folder))
        settings = {
            "LIVEKIT_URL": server.livekit.url,
            "LIVEKIT_API_KEY": server.livekit.key,
            "LIVEKIT_API_SECRET": server.livekit.secret,
            "OTEL_EXPORTER_OTLP_ENDPOINT": mlflow_server.url,
            "VOICE_RAG_ALLOWED_ORIGINS": site,
            "VOICE_RAG_PLAYBOOK": "playbook.yaml",
            "VOICE_RAG_WIDGET_CALLS_AN_HOUR": "100",
        }
        up = stack.enter_context(Product(folder, "up", "guide.md", **settings)).wait_ready()
        (folder / "index.html").write_text(SITE.format(product=up.url, script=up.link("Widget")))
        (folder / "framed.html").write_text(f'<iframe src="{up.url}/widget/"></iframe>')
        yield SimpleNamespace(up=up, site=site, stranger=stranger, livekit=server.livekit)


def test_a_visitor_talks_to_the_widget_and_sees_nothing_of_the_server(bank, visit):
    caller = visit(bank.site, widget=BUTTON)
    expect(caller.view.locator("#kept")).to_contain_text("talking to an AI")
    expect(caller.view.locator("#call")).to_have_css("background-color", "rgb(255, 212, 0)")
    caller.press("Start call")
    answer = caller.answer("Closing")
    caller.hear()

    expect(answer.locator(".file")).to_have_text(["guide.md"] * answer.locator(".file").count())
    answer.get_by_label("Good answer").click()
    expect(answer.get_by_label("Good answer")).to_have_attribute("aria-pressed", "true")
    expect(answer.locator(".timing")).to_be_hidden()
    assert answer.locator("a").count() == 0


def test_a_keyboard_is_enough_at_phone_width_over_the_websocket(bank, visit):
    caller, received = visit(bank.site, viewport=PHONE_SIZE), []
    page, keyboard = caller.page, caller.page.keyboard
    page.route("**/widget/api/token", lambda route: route.abort())
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    page.get_by_role("button", name=BUTTON).wait_for()
    keyboard.press("Tab")
    keyboard.press("Enter")
    widget = page.frame_locator("iframe")
    expect(widget.get_by_label("Type a question")).to_be_focused()
    keyboard.type("When does the Riverside branch open?\n")
    widget.get_by_label("Good answer").wait_for()
    widget.locator(".source summary").first.press("Enter")
    expect(widget.locator("mark")).to_contain_text("Riverside")
    expect(widget.locator("mark")).to_be_in_viewport(ratio=0.9)
    assert widget.locator("html").evaluate("html => html.scrollWidth") == PHONE_SIZE["width"]

    keyboard.press("Escape")
    expect(page.get_by_role("button", name="Back to your call")).to_be_focused()
    events = "".join(frame for frame in received if isinstance(frame, str))
    assert "guide.md" in events and not any(word in events for word in ("timings", "trace", "/guide.md"))


def test_another_site_gets_no_button_and_cannot_frame_the_widget(bank, visit):
    page = visit(bank.stranger).page
    with page.expect_console_message(lambda message: "VOICE_RAG_ALLOWED_ORIGINS" in message.text):
        page.reload()
    assert page.get_by_role("button").count() == 0
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto(f"{bank.stranger}/framed.html")


def test_an_offers_topics_are_buttons_that_type_their_name(bank, visit):
    caller, typed = visit(f"{bank.up.url}/widget/?transport=websocket"), []

    def agent(socket):
        def on_message(text):
            if isinstance(text, str):
                typed.append(text)
                turn = {"id": str(len(typed)), "transcript": text, "answer": "Which?", "passages": []}
                offer = {"status": "offered", "topics": ["<i>Lost</i> card", "PIN"] * (len(typed) == 1)}
                socket.send(json.dumps({"type": "answered", "interrupted": False, **turn, **offer}))
                socket.send(json.dumps({"type": "state", "state": "listening"}))

        socket.on_message(on_message)
        socket.send(json.dumps({"type": "state", "state": "listening"}))

    caller.page.route_web_socket("**/api/call*", agent)
    caller.page.reload()
    caller.type("My card")
    caller.press("<i>Lost</i> card")
    expect(caller.transcript.locator(".assistant")).to_have_count(2)
    assert typed == ["My card", "<i>Lost</i> card"]
    expect(caller.transcript.get_by_role("button", name="PIN")).to_have_count(0)


def test_staff_take_a_call_over_are_heard_and_end_it_by_leaving(bank, visit):
    staff = visit(bank.up.link("Desk"))
    staff.page.get_by_role("switch").click()
    staff.page.get_by_label("Your name").fill("Ana")
    staff.press("Continue")
    expect(staff.page.get_by_text("Callers can reach you")).to_be_visible()

    caller = visit(bank.site, widget=BUTTON)
    caller.type("Can I speak to a person, please?")
    staff.press("Take the call")
    expect(caller.transcript).to_contain_text("Ana is on the line")
    expect(caller.notice).to_contain_text("Turn on your microphone")
    expect(caller.state).to_have_text("Mic off")
    caller.hear(state="listening")  # The agent is silent by now, so this is the staff's microphone.
    caller.type("How much are closing costs?")
    expect(staff.page.get_by_label("What the caller types")).to_contain_text("closing costs")

    staff.press("Hang up")
    expect(caller.transcript).to_contain_text("Goodbye")
    expect(caller.state).to_have_text("Ready")
    assert "3%" not in caller.transcript.inner_text()


def in_a_room(livekit, script, *, kind="standard", attributes=None):
    """Runs `script` as a caller with a token of their own, on a thread whose loop is not Playwright's."""

    async def call():
        room, events, reading = rtc.Room(), asyncio.Queue(), []

        async def read(reader):
            events.put_nowait(json.loads(await reader.read_all()))

        room.register_text_stream_handler(
            "voice-rag.events", lambda reader, _: reading.append(asyncio.create_task(read(reader)))
        )
        room.on("disconnected", lambda _: events.put_nowait({"type": "closed"}))
        room.on("track_subscribed", lambda *_: events.put_nowait({"type": "joined"}))
        token = api.AccessToken(livekit.key, livekit.secret).with_identity("caller").with_kind(kind)
        token.with_grants(api.VideoGrants(room_join=True, room=f"room-{time.time()}"))
        await room.connect(livekit.url, token.with_attributes(attributes or {}).to_jwt())

        async def next_event(wanted):
            while (event := await events.get())["type"] != wanted:
                pass
            return event

        try:
            return await asyncio.wait_for(script(room, next_event), PATIENCE)
        finally:
            await room.disconnect()

    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, call()).result()


def test_a_telephone_caller_presses_zero_for_a_person(bank):
    async def press_zero(room, next_event):
        await next_event("joined")
        await room.local_participant.publish_dtmf(code=0, digit="0")
        return await next_event("answered")

    assert in_a_room(bank.livekit, press_zero, kind="sip")["status"] == "handed_over"


@pytest.mark.parametrize("seconds_left", [3, -60], ids=["running out", "rejoining too late"])
def test_a_widgets_call_ends_at_the_time_in_its_token(bank, seconds_left):
    attributes = {DEADLINE_ATTRIBUTE: str(int(time.time() + seconds_left))}
    turns = bank.up.metric("voice_rag_turns_total")
    assert in_a_room(bank.livekit, lambda _, next_event: next_event("closed"), attributes=attributes)
    assert bank.up.metric("voice_rag_turns_total") == turns
