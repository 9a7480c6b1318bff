import json
import socket
import time
from dataclasses import replace
from pathlib import Path

from tests.telemetry.turns import usual_turn
from voice_agent.cli.report import report


def test_report_ranks_what_the_documents_lack(open_tracing, capsys):
    tracing = open_tracing()
    declined = [
        ("a", "Do you offer boat loans?"),
        ("b", "do you offer boat loans"),
        ("c", "Can I get a loan for a boat?"),
        *[("d", "Is there <script>parking</script> at the office?")] * 4,
    ]
    turns = [
        usual_turn(question, call_id=call, status="declined", timings_ms={}) for call, question in declined
    ]
    turns += [usual_turn(call_id="a", timings_ms={"first_audio": ms, "llm": 50}) for ms in (100, 200, 300)]
    turns += [
        usual_turn(
            "Thanks", call_id="a", status="small_talk", timings_ms={"first_audio": 1}, interrupted=True
        ),
        usual_turn("What is escrow?", call_id="a", status="unavailable", timings_ms={}),
    ]
    turns += [
        usual_turn("You're useless", call_id="a", status="declined", timings_ms={}),
        usual_turn("Fees?", call_id="a", status="offered", timings_ms={}),
        usual_turn("The first one", call_id="a", took_offer=True, timings_ms={}),
        usual_turn("Do you finance a boat?", call_id="d", status="offered", timings_ms={}),
        usual_turn("No", call_id="d", status="declined", took_offer=False, timings_ms={}),
        usual_turn("A person, please", call_id="d", status="handed_over", timings_ms={}),
    ]
    turns[0] = replace(turns[0], start=time.time() - 3 * 24 * 3600)
    for turn in [*turns, usual_turn("Long ago?", status="declined", start=time.time() - 40 * 24 * 3600)]:
        tracing.record(turn)
    tracing.feedback(turns[1].trace_id, False)
    tracing.close()

    report(html=Path("calls.html"), as_json=True)
    figures = json.loads(capsys.readouterr().out)
    assert (figures["calls"], figures["turns"]) == (4, 18)
    assert figures["stages"]["reply"] == {"turns": 3, "p50_ms": 200, "p95_ms": 290, "p99_ms": 298}
    assert figures["rates"]["declined"] == {"count": 9, "of": 15}
    assert figures["rates"]["offered"] == {"count": 2, "of": 15}
    assert figures["rates"]["offers_taken"] == {"count": 1, "of": 2}
    assert figures["rates"]["calls_handed_over"] == {"count": 1, "of": 4}
    assert figures["rates"]["interrupted"] == {"count": 1, "of": 18}
    assert figures["rates"]["thumbs_down"] == {"count": 1, "of": 1}
    assert round(figures["cost_per_call_usd"], 4) == round(4.5 * tracing.prices.turn(turns[0]), 4)
    assert [(gap["calls"], gap["times"]) for gap in figures["gaps"]] == [(4, 4), (1, 4)]
    page = Path("calls.html").read_text()
    assert "&lt;script&gt;parking" in page and "<script" not in page and "Questions over time" in page

    report()
    assert "    4  do you offer boat loans\n         " in capsys.readouterr().out


def test_every_unanswered_topic_is_in_every_format(open_tracing, capsys):
    topics = """parking weddings bitcoin tractors passports yoga dentists jazz volcanoes chess knitting sushi
    taxis astrology fishing opera plumbing tennis"""
    tracing = open_tracing()
    for topic in topics.split():
        tracing.record(usual_turn(f"{topic}?", status="declined"))
    tracing.close()
    report(html=Path("calls.html"))
    report(as_json=True)
    text, figures = capsys.readouterr().out.rstrip().rsplit("\n", 1)
    for shown in (text, figures, Path("calls.html").read_text()):
        assert all(topic in shown for topic in topics.split())


def test_report_uses_the_homes_record_while_the_backend_is_down(open_tracing, monkeypatch, capsys):
    tracing = open_tracing()
    tracing.record(usual_turn())
    tracing.close()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        report()
    printed = capsys.readouterr()
    assert printed.out.startswith("1 call, 1 turn") and "Only this machine's calls" in printed.err


def test_report_with_no_calls_says_so(capsys):
    report()
    assert "No calls in the last 30 days" in capsys.readouterr().err
