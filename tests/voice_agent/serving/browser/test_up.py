"""One `voice-rag up`, from its first call to Ctrl-C. The tests share it, so the last one must stay last."""

import signal

import psutil
import pytest
from playwright.sync_api import expect

from tests.programs import require
from tests.voice_agent.serving.browser.product import PATIENCE, Product, eventually

TRANSPORTS = [pytest.param("room", marks=pytest.mark.room), "websocket"]
MARKUP = "<img src=x onerror=alert(1)>"
GUIDE = f"""# Guide

## How much are closing costs?

Closing costs usually come to 3% of the loan amount.

## What is an escrow account?

An escrow account holds part of each monthly payment, so that the lender can pay your property taxes and your
home insurance when they are due, without your having to save for them yourself, or to remember the date on
which each bill arrives, or to write a cheque to the county at any time in the whole of the year.

## Is parking free?

Parking is free for customers.

The sign at the gate reads `{MARKUP}`.
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "documents").mkdir()
    (folder / "documents" / "guide.md").write_text(GUIDE)
    return folder


@pytest.fixture(scope="module")
def up(folder):
    with Product(folder, "up", "documents", VOICE_RAG_PROCESSES="2") as product:
        yield product.wait_ready()


@pytest.fixture
def call(up, visit):
    def over(transport, **options):
        if transport == "room":
            require("livekit-server")
        return visit(f"{up.url}/?transport={transport}", **options)

    return over


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_spoken_question_is_answered_aloud_with_its_source(up, call, transport):
    caller = call(transport)
    caller.press("Start call")
    caller.answer("Closing")
    caller.hear()

    expect(caller.transcript.locator(".user").last).to_contain_text("closing costs", ignore_case=True)
    # On a slow machine, the microphone's next question may cut the first answer short.
    answer = caller.answer("3% of the loan amount")
    answer.locator(".source summary").first.click()
    expect(answer.locator(".where").first).to_have_text("guide.md · Guide › How much are closing costs?")
    expect(answer.locator("blockquote").first).to_be_visible()
    answer.locator(".timing summary").click()
    expect(answer.locator(".legend")).to_contain_text("Hearing")
    assert answer.get_by_role("link").count() == 0
    assert up.metric(f'voice_rag_calls_total{{transport="{transport}"}}') >= 1

    caller.press("Mute")
    expect(caller.state).to_have_text("Muted")
    caller.press("Hang up")
    expect(caller.state).to_have_text("Ready")
    up.wait_for_calls(0)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_speaking_interrupts_an_answer(call, transport):
    caller = call(transport)
    caller.type("What is an escrow account?")
    first = caller.answer("An escrow")
    caller.press("Mute")  # A typed call starts with the microphone off, so this opens it.

    caller.answer("Closing")
    expect(first).to_contain_class("interrupted")
    assert "whole of the year" not in first.locator(".words").inner_text()


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_two_callers_never_cross_and_one_may_vanish_in_mid_answer(up, call, transport):
    one, two = call(transport), call(transport)
    one.type("What is an escrow account?")
    two.type("Is parking free?")
    one.answer("An escrow")
    two.answer("Parking")
    assert "parking" not in str(one.transcript.locator(".words").all_inner_texts()).lower()
    assert "escrow" not in str(two.transcript.locator(".words").all_inner_texts()).lower()

    one.leave()
    up.wait_for_calls(1)
    two.type("How much are closing costs?")
    two.answer("Closing")


def test_with_the_microphone_denied_a_caller_types_and_rates_the_answer(up, call):
    caller = call("websocket", permissions=())
    caller.page.goto(up.link("Desk"))
    eventually(lambda: caller.page.request.get(f"{up.url}/desk/api/visitor").json()["is_staff"])
    caller.page.goto(f"{up.url}/?transport=websocket")
    expect(caller.transcript).to_contain_class("traced")
    caller.press("Start call")
    expect(caller.notice).to_contain_text("microphone is blocked")
    caller.type(f"How much are closing costs? {MARKUP}")
    answer = caller.answer()
    expect(caller.transcript.locator(".user")).to_contain_text(MARKUP)
    assert caller.transcript.locator("img").count() == 0

    caller.press("Bad answer")
    expect(answer.get_by_label("Bad answer")).to_have_attribute("aria-pressed", "true")
    link = answer.get_by_role("link", name="Trace").evaluate("link => link.href")
    trace_id = link.rpartition("/")[2]
    mlflow = up.wait_for_mlflow()
    location = caller.page.request.get(link, max_redirects=0).headers["location"]
    assert location.startswith(mlflow.url) and trace_id in location
    assert mlflow.scores(trace_id, "user_feedback")["user_feedback"] is False


def test_a_new_file_is_suggested_and_answered_from_and_its_markup_stays_text(up, folder, call):
    question = "When is the office open?"
    (folder / "documents" / "hours.md").write_text(
        f"## {question}\n\nThe office is open on weekdays from nine to five `{MARKUP}`."
    )
    eventually(lambda: question in up.get("/api/page").json()["suggestions"], up.output)

    caller = call("websocket")
    caller.press(question)
    expect(caller.answer("office is open").locator("blockquote").first).to_contain_text(MARKUP)
    assert caller.transcript.locator("img").count() == 0


@pytest.mark.room
def test_a_call_goes_on_after_livekit_is_killed(up, call):
    caller = call("room")
    caller.type("Is parking free?")
    caller.answer("Parking")
    up.child("livekit-server").kill()

    expect(caller.state).to_have_text("Reconnecting…")
    caller.type("How much are closing costs?")
    caller.answer("Closing")
    caller.hear()
    assert "livekit-server stopped" in up.output()
    assert up.metric("voice_rag_calls_held") == 1


@pytest.mark.room
def test_a_browser_that_cannot_reach_livekit_uses_the_websocket(up, visit):
    require("livekit-server")
    caller = visit(up.url)
    caller.page.route_web_socket("**/rtc**", lambda link: link.close())
    caller.page.reload()
    caller.type("Is parking free?")
    caller.answer("Parking")
    expect(caller.page.get_by_text("WebSocket")).to_be_visible()


def test_a_lost_connection_is_named_and_offers_another_call(call):
    caller, links = call("websocket", permissions=()), []
    caller.page.route_web_socket("**/api/call*", lambda link: links.append((link, link.connect_to_server())))
    caller.page.reload()
    caller.press("Start call")
    greetings = caller.transcript.get_by_text("What would you like to know?")
    expect(greetings).to_have_count(1)
    for end in links[0]:
        end.close()
    expect(caller.notice).to_have_text("The connection was lost.")
    caller.press("Call again")
    expect(greetings).to_have_count(2)


def test_a_question_typed_while_no_call_can_be_placed_is_sent_on_retry(call):
    caller = call("websocket")
    caller.page.context.set_offline(True)
    caller.type("Is parking free?")
    expect(caller.transcript).to_contain_text("Not sent")
    caller.page.context.set_offline(False)
    caller.page.get_by_role("button", name="Try again").press("Enter")

    caller.answer("Parking")
    expect(caller.transcript.locator(".user")).to_have_text("You Is parking free?", use_inner_text=True)
    expect(caller.page.get_by_label("Mute")).to_have_attribute("aria-pressed", "true")
    expect(caller.page.get_by_label("Type a question")).to_be_focused()


def test_a_frozen_server_is_noticed_and_the_call_goes_on_when_it_thaws(up, call):
    caller = call("websocket")
    caller.type("Is parking free?")
    caller.answer("Parking")
    up.process.suspend()
    try:
        expect(caller.state).to_have_text("Reconnecting…")
    finally:
        up.process.resume()
    expect(caller.state).to_have_text("Mic off")


def test_what_is_cut_off_is_marked_and_a_double_click_places_one_call(call):
    caller = call("websocket", permissions=())
    caller.page.get_by_role("button", name="Start call").dblclick()
    expect(caller.transcript).to_contain_text("What would you like to know?")
    caller.page.evaluate("""() => ["Is parking free?", "What is an escrow account?"].forEach((text) => {
        document.getElementById("question").value = text;
        document.getElementById("compose").requestSubmit();
    })""")
    answer = caller.answer("An escrow")
    expect(caller.transcript.locator(".mark:not(:empty)")).to_have_count(1)
    caller.press("Hang up")
    expect(answer.locator(".mark")).to_have_text("(interrupted)")

    caller.page.route("**/feedback", lambda route: route.abort(), times=1)
    answer.get_by_label("Bad answer").click()
    expect(caller.notice).to_contain_text("wasn't saved")
    answer.get_by_label("Bad answer").click()
    expect(caller.notice).to_be_hidden()


def test_a_refused_key_brings_back_the_key_form(call):
    caller = call("websocket")
    expect(caller.state).to_have_text("Ready")
    # As after a restart with another key: the WebSocket fails, and every request is answered with 401.
    caller.page.evaluate("""() => {
        WebSocket = class extends WebSocket { constructor(url) { super(`${url}`.replace("rate", "")); } };
    }""")
    caller.page.route("**/api/*", lambda route: route.fulfill(status=401, content_type="text/plain"))
    caller.type("Is parking free?")
    expect(caller.page.get_by_label("Access key")).to_be_focused()

    caller.page.unroute("**/api/*")
    caller.page.keyboard.type("any key will do\n")
    expect(caller.notice).to_contain_text("not been sent")
    expect(caller.page.get_by_label("Type a question")).to_be_focused()


def test_calls_are_shared_with_a_second_process_which_is_replaced_if_it_dies(up, call):
    second = eventually(lambda: up.child("spawn_main"), up.output)
    eventually(lambda: any(link.status == psutil.CONN_LISTEN for link in second.net_connections()))
    up.wait_for_calls(0)
    callers = [call("websocket"), call("websocket")]
    for caller in callers:
        caller.type("Is parking free?")
        caller.answer("Parking")
    assert up.metric("voice_rag_calls_held") == 2

    second.kill()
    expect(callers[1].notice).to_have_text("The connection was lost.")
    callers[0].type("How much are closing costs?")
    callers[0].answer("Closing")
    eventually(lambda: up.child("spawn_main") not in (None, second), up.output)
    assert up.metric("voice_rag_calls_held") == 1


def test_mlflow_is_restarted(up):
    first = up.child("telemetry.serve")
    first.kill()
    eventually(lambda: up.child("telemetry.serve") not in (None, first), up.output)
    assert "MLflow stopped" in up.output()


def test_ctrl_c_says_goodbye_and_leaves_no_process(up, visit):
    caller = visit(up.url)
    caller.type("Is parking free?")
    caller.answer("Parking")
    children = up.process.children(recursive=True)
    assert up.child("spawn_main") and up.child("telemetry.serve")

    up.process.send_signal(signal.SIGINT)
    expect(caller.transcript).to_contain_text("I have to go")
    expect(caller.state).to_have_text("Ready")
    assert up.process.wait(PATIENCE) == 0
    assert psutil.wait_procs(children, timeout=PATIENCE)[1] == []
    assert "Traceback" not in up.output()

    caller.press("Start call")
    expect(caller.notice).to_be_visible()
