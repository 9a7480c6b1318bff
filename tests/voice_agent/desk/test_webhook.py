import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError
from sqlalchemy import update
from standardwebhooks import Webhook

from tests.voice_agent.desk.calls import turn
from tests.voice_agent.serving.browser.product import eventually
from voice_agent.desk import schema
from voice_agent.settings.desk import DeskSettings

SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes of test secret!").decode()


@pytest.fixture
def receiver():
    """Checks each signature with the specification's own library, and answers `status`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            event = Webhook(SECRET).verify(body, dict(self.headers))
            status = server.status
            server.received.append({**event, "id": self.headers["webhook-id"], "path": self.path})
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.received = 204, []
        server.settings = {
            "webhook_url": f"http://127.0.0.1:{server.server_port}/hook",
            "webhook_secret": SECRET,
        }
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_a_message_and_an_ended_call_are_signed_and_sent_once_among_processes(database_url, receiver, start):
    machine, _ = (start(database_url=database_url, **receiver.settings) for _ in range(2))
    call_id = machine.call(turn("Où est l'app?", "declined"), hang_up=False)
    machine.desk.leave_message(call_id, "Zoë", "303-555-0187", "The app")
    machine.desk.call_ended(call_id, "hung_up")
    eventually(lambda: len(receiver.received) >= 2 and "deliveries" not in machine.tables_holding(call_id))

    ended, message = sorted(receiver.received, key=lambda event: event["type"])
    assert (ended["type"], message["type"]) == ("call.ended", "message.left")
    assert (message["data"]["name"], message["data"]["number"]) == ("Zoë", "303-555-0187")
    assert (ended["data"]["call_id"], ended["data"]["outcome"]) == (call_id, "message")
    assert ended["data"]["summary"] == "Not answered: “Où est l'app?” Left a message."


@pytest.mark.parametrize("status", [500, 307])
def test_a_failed_event_is_tried_again_under_the_same_id_after_a_restart(receiver, start, status):
    receiver.status = status
    before = start(**receiver.settings)
    before.call()
    assert eventually(before.store.outbox.failing) == {"events": 1, "error": f"answered {status}"}
    before.desk.close()

    receiver.status = 200
    after = start(**receiver.settings)
    after.store.outbox.retry_now()
    eventually(lambda: not after.store.outbox.failing())
    assert len(receiver.received) >= 2
    assert len({(event["id"], event["path"]) for event in receiver.received}) == 1


def test_an_event_that_has_had_all_its_tries_waits_for_staff(receiver, start):
    receiver.status = 500
    machine = start(**receiver.settings)
    machine.call()
    eventually(machine.store.outbox.failing)
    machine.run(update(schema.deliveries).values(attempts=99, due=0))
    eventually(lambda: machine.tables_holding("100, None, 'answered 500'"))
    assert not machine.store.outbox.send_next()


def test_a_short_lived_process_sends_its_last_event_as_it_closes(receiver, start):
    machine = start(**receiver.settings)
    machine.call(hang_up=False)
    machine.desk.close()
    assert [event["type"] for event in receiver.received] == ["call.ended"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"webhook_url": "https://example.com/hook"}, "the webhook needs it"),
        ({"webhook_url": "example.com", "webhook_secret": SECRET}, "starts with https"),
        ({"webhook_secret": "whsec_c2hvcnQ="}, "24 bytes or more"),
        ({"webhook_secret": "a long password that is not in base64 at all"}, "24 bytes or more"),
        ({"database_url": "mysql://db/desk"}, "postgresql://"),
        ({"desk_key": "short"}, "16 characters"),
        ({"retention_days": 0}, "greater than or equal to 1"),
    ],
)
def test_a_wrong_setting_is_explained(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        DeskSettings(**settings)
