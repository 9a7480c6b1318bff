import json

import pytest

from telemetry.turn import Document, Fault, ToolCall, Turn
from voice_agent.call.events import Answered
from voice_agent.serving.messages import encode


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("/srv/private/rates.pdf", "rates.pdf"),
        (r"C:\Users\private\rates.pdf", "rates.pdf"),
        ("https://lender.example/rates", "https://lender.example/rates"),
    ],
)
def test_a_caller_sees_neither_the_servers_folders_nor_its_errors(source, shown):
    search = ToolCall(
        0, 1, "query_info", {}, "found", (Document("1", source, 3, "Rates", "Six percent.", 1.0),)
    )
    fault = Fault(0, "llm", "401 from private.example")
    turn = Turn(
        "a" * 32, "call", 1, 0, 1, "Rate?", "Six.", "answered", {}, tool_calls=(search,), faults=(fault,)
    )
    message = encode(Answered(turn))
    assert "private" not in message
    assert json.loads(message)["passages"] == [
        {"source": shown, "page": 3, "heading": "Rates", "text": "Six percent."}
    ]


@pytest.mark.parametrize(
    ("status", "sources"), [("answered", ["https://lender.example/rates"]), ("declined", [])]
)
def test_the_widget_is_sent_no_timing_trace_or_unused_passage(status, sources):
    found = Document("1", "https://me:password@lender.example/rates", None, "Rates", "Six percent.", 1.0)
    search = ToolCall(0, 1, "query_info", {}, "found", (found,))
    turn = Turn("a" * 32, "call", 1, 0, 1, "Rate?", "Six.", status, {"search": 7}, tool_calls=(search,))
    sent = json.loads(encode(Answered(turn), for_widget=True))
    assert set(sent) == {"type", "id", "transcript", "answer", "status", "topics", "interrupted", "passages"}
    assert [passage["source"] for passage in sent["passages"]] == sources
