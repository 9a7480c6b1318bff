"""What a trace holds, as any OTLP backend receives it."""

import base64
import json
from dataclasses import replace

import pytest

from telemetry import cost
from telemetry.cost import Prices
from telemetry.scores import live_scores
from telemetry.turn import Check, Fault, Generation, ToolCall
from tests.telemetry.collector import attributes, by_name, on_disk, spans_of
from tests.telemetry.turns import ANSWER, QUESTION, usual_turn


def test_a_usual_turn_is_one_small_trace_in_the_genai_conventions(export):
    turn = usual_turn()
    body = export(turn)
    spans = spans_of(body)
    assert len(body) < 25_000
    assert {span.trace_id.hex() for span in spans} == {turn.trace_id}
    assert all(0 < span.start_time_unix_nano <= span.end_time_unix_nano for span in spans)
    assert len({span.span_id for span in spans}) == len(spans)
    chat = by_name(body)["answer"]
    assert (chat["gen_ai.operation.name"], chat["gen_ai.usage.input_tokens"]) == ("chat", 1200)
    assert json.loads(chat["gen_ai.output.messages"])[0]["parts"] == [{"type": "text", "content": ANSWER}]
    assert by_name(body)["query_info"]["gen_ai.operation.name"] == "execute_tool"
    assert body.count(b"cancel it sooner") == sum(d.text.count("cancel it sooner") for d in turn.documents)


def test_drafts_and_speech_are_costed_at_the_operators_prices(export):
    prices = {"input_per_1m_tokens": 10, "cached_per_1m_tokens": 1, "output_per_1m_tokens": 100}
    root = by_name(export(usual_turn(), prices=prices | {"stt_per_minute": 6, "tts_per_1k_characters": 1}))[
        "turn"
    ]
    assert root["voice_rag.discarded_drafts"] == 1
    assert root["voice_rag.discarded_cost_usd"] == pytest.approx(0.01)
    answer = (1000 * 10 + 200 * 1 + 30 * 100) / 1e6
    assert float(root["mlflow.traceTag.cost_usd"]) == pytest.approx(0.01 + answer + 0.23 + len(ANSWER) / 1000)


def test_a_fault_is_an_event_and_a_tag(export):
    turn = usual_turn(status="unavailable")
    body = export(replace(turn, faults=(Fault(turn.start, "llm", "HTTP 500", "the quoting answerer"),)))
    root = spans_of(body)[0]
    assert attributes(root)["mlflow.traceTag.fallback"] == "true"
    assert attributes(root.events[0]) == {"cause": "HTTP 500", "fallback": "the quoting answerer"}
    assert root.status.code == root.status.STATUS_CODE_ERROR


def private_turn():
    said = "My social is two one nine, oh nine, nine nine nine nine, and I'm jo@example.com"
    turn = usual_turn(
        said, "I heard 219, 09, 9999.", call_id="call-_+14155550132", caller_id="sip_+14155550132"
    )
    now = turn.start
    history = (("user", "born March 3, 1985"), ("user", said))
    return replace(
        turn,
        tool_calls=(
            *turn.tool_calls,
            ToolCall(now, now, "balance", {"account": 7731}, "ok", output="4111 1111 1111 1111"),
        ),
        generations=(
            Generation(now, now, "gpt", "openai", messages=history, error="bad key hunter2hunter2"),
        ),
        checks=(Check(now, now, "I heard 219,", ("219",)), Check(now, now, "09, 9999.", ("09", "9999"))),
        faults=(Fault(now, "llm", "bad key hunter2hunter2"),),
    )


def test_nothing_private_reaches_the_backend_or_the_disk(export, open_tracing, home):
    turn = private_turn()
    sent = str(by_name(export(turn, secrets=["hunter2hunter2"])))
    assert "My social is [SSN], and" in sent
    for fragment in ("219,", '"219"', '"9999"', ": 7731"):
        assert fragment not in sent
    waiting = open_tracing(home=home / "offline", secrets=["hunter2hunter2"])
    waiting.record(turn)
    waiting.close()
    assert b"[EMAIL]" in on_disk(home / "offline")
    for secret in ("oh nine", "09, 9999", "jo@", "4155550132", "March 3", "1111 1111", "hunter2"):
        assert secret not in sent and secret.encode() not in on_disk(home)


def test_a_confidential_turns_words_are_nowhere_even_as_a_later_turns_history(collector, open_tracing, home):
    tracing, seen = open_tracing(collector.url, trace_audio=True), []
    tracing.subscribe(seen.append)
    message = usual_turn("Tell them the roof leaks", "So the roof leaks?", call_id="c", confidential=True)
    history = (("user", message.question), ("assistant", message.answer), ("user", QUESTION))
    tracing.begin(message)
    tracing.record(message)
    tracing.record(
        usual_turn(call_id="c", generations=(Generation(0, 1, "gpt", "openai", messages=history),))
    )
    tracing.flush()
    everything = b"".join(collector.accepted) + on_disk(home) + repr(seen).encode()
    assert [turn.question for turn in seen] == ["", QUESTION]
    assert b"roof" not in everything and seen[0].listening.wav is None


def test_a_reviewer_sees_why_the_turn_went_as_it_did(export):
    turn = usual_turn(flag="danger", playbook="ab12", cited=("p3",))
    search = replace(turn.tool_calls[0], confidence=0.82, reasons={"best score": 2.04, "margin": -0.5})
    stopped = Check(0, 1, "It never ends.", objection="contradicted", evidence=ANSWER, score=0.02)
    spans = by_name(export(replace(turn, tool_calls=(search,), checks=(*turn.checks, stopped))))
    shown = json.loads(spans["turn"]["mlflow.spanOutputs"])
    assert shown["passage used"] == "insurance.pdf, page 4: Ending it"
    assert shown["confidence"] == "82% (best score +2.0, margin -0.5)"
    assert (shown["flag"], shown["stopped"]) == ("danger", "It never ends. (contradicted)")
    assert json.loads(spans["check"]["mlflow.spanOutputs"])["stopped"] == [
        {"sentence": "It never ends.", "objection": "contradicted", "evidence": ANSWER, "score": 0.02}
    ]
    assert spans["turn"]["mlflow.traceTag.playbook"] == "ab12"
    offer = by_name(export(usual_turn(status="offered", topics=("late fees", "escrow"))))
    assert json.loads(offer["turn"]["mlflow.spanOutputs"])["topics offered"] == "late fees; escrow"


def test_a_write_to_the_prompt_cache_costs_more_than_plain_input():
    plain = Generation(0, 1, "gpt-5.6-luna", "openai", input_tokens=1000)
    written = replace(plain, cache_write_tokens=1000)
    assert Prices({}).generation(written).total == pytest.approx(1.25 * Prices({}).generation(plain).total)


def test_without_mlflows_price_list_only_the_cost_is_missing(export, monkeypatch, request):
    monkeypatch.setattr(cost, "_CATALOG", "mlflow/moved.json")
    cost._catalog.cache_clear()
    request.addfinalizer(cost._catalog.cache_clear)
    answer = by_name(export(usual_turn()))["answer"]
    assert answer["gen_ai.usage.input_tokens"] == 1200 and "mlflow.llm.cost" not in answer


def test_calls_named_after_phone_numbers_stay_apart(export):
    ids = ["call-+14155550132", "call-+14155550132", "call-+14155550133"]
    first, same, other = (by_name(export(usual_turn(call_id=call)))["turn"]["session.id"] for call in ids)
    assert first == same != other


def test_without_content_only_figures_are_kept(export, home):
    turn = usual_turn(checks=(Check(0, 0, "The insurance costs 9%", ("9%",)),))
    body = export(turn, trace_content=False, trace_audio=True)
    for words in (b"nsurance", b"briefly", b'9%"', b"input_audio"):
        assert words not in body and words not in on_disk(home)
    assert by_name(body)["turn"]["mlflow.traceTag.reply_ms"] == "1150"


@pytest.mark.parametrize("on", [False, True])
def test_audio_is_kept_only_when_asked_for(export, on):
    body = export(usual_turn(), **({"trace_audio": True} if on else {}))
    assert (base64.b64encode(b"RIFF caller") in body, base64.b64encode(b"RIFF agent") in body) == (on, on)


def test_broken_text_does_not_lose_the_trace(export):
    assert b"half ? a pair" in export(usual_turn("half \ud83d a pair"))


def test_groundedness_falls_with_words_that_no_passage_holds():
    assert live_scores(usual_turn()) == {"answered": True, "grounded_share": 1, "figures_supported": True}
    assert live_scores(usual_turn(QUESTION, "Insurance ends after 12 winters."))["grounded_share"] == 0.4
    assert live_scores(usual_turn(status="declined", checks=())) == {"answered": False}
