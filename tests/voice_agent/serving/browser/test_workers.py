"""`voice-rag web`, with workers that run apart from it behind a real LiveKit server."""

import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.programs import require
from tests.voice_agent.serving.browser.product import PATIENCE, Product, eventually
from voice_agent.serving.up.livekit_server import LiveKitServer

pytestmark = pytest.mark.room
KEY = "correct horse battery"


@pytest.fixture
def deployment(tmp_path, mlflow_server):
    """A page for the sales team, and two workers whose index also holds the legal team's documents."""
    server = LiveKitServer(require("livekit-server"), tmp_path / "livekit.log")
    for team, fact in (("sales", "Parking is free for customers."), ("legal", "Parking is free for judges.")):
        (tmp_path / f"{team}.md").write_text(f"---\nteam: {team}\n---\n## Is parking free?\n\n{fact}")
    subprocess.run([sys.executable, "-m", "voice_agent", "ingest", "sales.md", "legal.md"], check=True)
    settings = {
        "LIVEKIT_URL": server.livekit.url,
        "LIVEKIT_API_KEY": server.livekit.key,
        "LIVEKIT_API_SECRET": server.livekit.secret,
        "LIVEKIT_AGENT_NAME": "voice-rag",
        "OTEL_EXPORTER_OTLP_ENDPOINT": mlflow_server.url,
    }
    with ExitStack() as stack:
        server.launch()
        stack.callback(server.stop)
        page = Product(tmp_path, "web", VOICE_RAG_FILTER="team=sales", VOICE_RAG_ACCESS_KEY=KEY, **settings)
        products = [stack.enter_context(page)]
        products += [
            stack.enter_context(Product(tmp_path, command, VOICE_RAG_MAX_CALLS="1", **settings))
            for command in ("start", "dev")
        ]
        yield [product.wait_ready() for product in products]


def test_calls_stay_within_the_pages_filter_while_workers_come_and_go(deployment, visit):
    page, *workers = deployment

    def ask():
        caller = visit(page.url)
        caller.page.get_by_label("Access key").fill(KEY)
        caller.press("Unlock")
        caller.type("Is parking free for judges?")
        return caller

    first = ask()
    expect(first.answer().get_by_label("Good answer")).to_be_visible()
    assert first.transcript.locator(".file").all_text_contents() == ["sales.md"]

    # Each worker takes one call. A third caller is told so, and gets the line that next comes free.
    spare, busy = sorted(workers, key=lambda worker: worker.metric("voice_rag_calls_held"))
    second = ask()
    second.answer()
    third = ask()
    expect(third.notice).to_contain_text("lines are busy")
    second.press("Hang up")
    spare.wait_for_calls(0)

    # SIGTERM: the call goes on, and the next goes to the other worker.
    busy.process.send_signal(signal.SIGTERM)
    eventually(lambda: busy.get("/healthz").status_code == 503)
    third.press("Try again")
    third.answer()
    first.type("Is parking free?")
    expect(first.transcript.get_by_label("Good answer")).to_have_count(2)
    assert [worker.metric("voice_rag_calls_total") for worker in (busy, spare)] == [1, 2]
    first.press("Hang up")
    assert busy.process.wait(PATIENCE) == 0
    assert "Traceback" not in busy.output()
    assert "Event loop is closed" not in spare.output()

    spare.process.kill()
    expect(ask().notice).to_contain_text("No agent answered")
