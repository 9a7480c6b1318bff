"""The usual turn, on the embedded parts and through the hosted plugins."""

import json

import pytest

from retrieval.types import Message
from tests.fakes.openai import Call, prompt_tokens
from tests.hearing import assert_says
from tests.voice_agent.call.line import ESCROW, POINTS
from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, resample
from voice_agent.call import events
from voice_agent.english.phrases import Phrases


async def test_embedded_parts_answer_aloud_from_the_documents(dial, runtime_for, models):
    line = await dial(runtime_for())
    turn = await line.ask(ESCROW)
    assert "escrow" in turn.question.lower()
    assert turn.status == "answered" and turn.documents[0].source.endswith("mortgage-terms.md")
    assert "property taxes" in turn.answer
    assert_says(
        models.speech.whisper, resample(bytes(line.caller.heard), SPEECH_RATE, CALLER_RATE), turn.answer
    )
    stages = {stage: ms for stage, ms in turn.timings_ms.items() if stage != "first_audio"}
    assert list(stages) == ["transcript", "search", "llm", "speech"]
    assert sum(stages.values()) == pytest.approx(turn.timings_ms["first_audio"], abs=1)


async def test_a_hosted_turn_makes_one_request_that_already_holds_the_passages(dial, runtime_for, providers):
    line = await dial(runtime_for("OPENAI", "CARTESIA", persona="a mortgage assistant"))
    turn = await line.ask(ESCROW)
    (request,) = providers.gpt.requests
    system, question, call, result = request["messages"]
    assert "a mortgage assistant" in str(system["content"]) and request["reasoning_effort"] == "none"
    assert question["content"] == ESCROW and call["tool_calls"][0]["function"]["name"] == "query_info"
    assert "property taxes" in json.loads(result["content"])["passages"][0]["text"]
    assert (turn.status, turn.faults) == ("answered", ())
    assert (turn.listening.model, turn.speech.model) == ("ink-2", "sonic-3.6")
    assert turn.generations[0].input_tokens == prompt_tokens(request)
    assert turn.generations[0].start < turn.listening.end, "the model starts before the turn is over"
    assert not providers.sonic.spoken[0].endswith("."), "the first clause does not wait for its sentence"
    assert "FHA" in providers.ink.queries[0].getall("keyterm")


async def test_an_openai_key_alone_gives_gpt_with_embedded_speech(dial, runtime_for):
    turn = await (await dial(runtime_for("OPENAI"))).ask(ESCROW)
    assert (turn.listening.model, turn.speech.model) == ("openai/whisper-base", "en_US-ljspeech-medium")
    assert [g.model for g in turn.generations if not g.discarded] == ["gpt-5.6-luna"]


async def test_a_draft_for_words_that_changed_is_never_heard_shown_or_kept(dial, runtime_for, providers):
    providers.gpt.script = ["This draft is stale.", "Escrow pays your taxes."]
    line = await dial(runtime_for("OPENAI", "CARTESIA"))
    turn = await line.ask(
        "What is an escrow account for on my loan?", pause_after=5, pause=0.9, eager_pause=True
    )
    assert line.history == [("user", turn.question), ("assistant", "Escrow pays your taxes.")]
    assert turn.question.endswith("on my loan?")
    assert "stale" not in repr(line.events)
    assert [g.discarded for g in turn.generations] == [True, False] and turn.generations[0].input_tokens
    assert len(line.caller.heard) < 2 * SPEECH_RATE * 2


async def test_a_draft_is_kept_when_only_the_punctuation_changes(dial, runtime_for, providers):
    turn = await (await dial(runtime_for("OPENAI", "CARTESIA"))).ask(ESCROW, punctuated=False)
    assert turn.question == ESCROW and len(providers.gpt.requests) == 1


async def test_gpt_can_search_again_and_old_passages_leave_the_prompt(dial, runtime_for, providers):
    providers.gpt.script = [
        Call("query_info", json.dumps({"query": POINTS})),
        "One point costs 1% of the loan.",
    ]
    line = await dial(runtime_for("OPENAI"), typed=True)
    turn = await line.type(ESCROW)
    assert turn.answer == "One point costs 1% of the loan."
    assert [(call.by_model, call.status) for call in turn.tool_calls] == [(False, "found"), (True, "found")]
    await line.type("Can I waive escrow?")
    roles = [message["role"] for message in providers.gpt.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "tool"]


async def test_a_long_call_sends_a_bounded_history(dial, runtime_for, providers):
    history = [Message(role, f"{role} line {n}") for n in range(100) for role in ("user", "assistant")]
    await (await dial(runtime_for("OPENAI"), typed=True, history=history)).type(ESCROW)
    sent = str(providers.gpt.requests[0]["messages"])
    assert "assistant line 99" in sent and "line 90" not in sent


async def test_gpt_cannot_widen_the_operators_filter(dial, runtime_for, providers, models):
    source = (await models.library.search(ESCROW)).passages[0].source
    wider = json.dumps({"query": "How long can I lock my rate?", "filters": f"source={source[:5]}"})
    providers.gpt.script = [Call("query_info", wider)]
    turn = await (await dial(runtime_for("OPENAI"), typed=True, filters={"source": source})).type(ESCROW)
    assert len(turn.tool_calls) == 2 and {document.source for document in turn.documents} == {source}


@pytest.mark.parametrize("hosted", [(), ("OPENAI",)])
async def test_a_question_outside_the_documents_is_declined(dial, runtime_for, providers, hosted):
    providers.gpt.script = ["Boil the pasta in salted water."]
    turn = await (await dial(runtime_for(*hosted), typed=True)).type("How do I cook spaghetti?")
    assert (turn.status, turn.answer) == ("declined", Phrases.not_found)


async def test_small_talk_gets_natural_replies_and_goodbye_ends_the_call(dial, runtime_for):
    line = await dial(runtime_for(), typed=True)
    assert (await line.type("Hello!")).status == "small_talk"
    answer = (await line.type(ESCROW)).answer
    assert (await line.type("Say that again, please.")).answer == answer
    assert "mortgage terms" in (await line.type("Where does it say that?")).answer
    assert "welcome" in (await line.type("Thanks.")).answer
    assert "Goodbye" in (await line.type("Bye.")).answer
    assert (await line.until(lambda event: isinstance(event, events.Ended))).reason == "goodbye"


async def test_a_yes_to_the_models_question_goes_to_the_model(dial, runtime_for, providers):
    providers.gpt.script = ["Is it a conventional loan?"]
    line = await dial(runtime_for("OPENAI"), typed=True)
    await line.type("Can I waive escrow?")
    assert (await line.type("Yes.")).status != "small_talk" and len(providers.gpt.requests) > 1


async def test_an_overlong_question_is_refused_without_a_search(dial, runtime_for):
    turn = await (await dial(runtime_for(), typed=True)).type("escrow " * 5000)
    assert (turn.answer, turn.tool_calls) == (Phrases.too_long, ())


async def test_audio_is_recorded_only_when_asked_for(dial, runtime_for):
    kept = await (await dial(runtime_for("CARTESIA", trace_audio=True))).ask(ESCROW)
    assert kept.listening.wav.startswith(b"RIFF") and kept.speech.wav.startswith(b"RIFF")
    usual = await (await dial(runtime_for("CARTESIA"))).ask(ESCROW)
    assert usual.listening.wav is None and usual.speech.wav is None


async def test_refused_text_reaches_neither_the_model_nor_the_history(dial, runtime_for, providers):
    line = await dial(runtime_for("OPENAI"), typed=True)
    for _ in range(3):
        await line.type("padding " * 8000)
    assert (await line.type(ESCROW)).status == "answered"
    assert "padding" not in str(providers.gpt.requests) and len(str(line.history)) < 10_000
