"""Writes up a turn as the frozen record that traces, the page, the desk and evaluation read."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from livekit.agents import llm

from telemetry.turn import Check, Document, Fault, Generation, Listening, Speech, ToolCall, Turn
from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.providers.hedge import Request
from voice_agent.speaking.speech import Speech as SpokenReply
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.handover import is_taking_message
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Parts
from voice_agent.turn.query_info import NAME, Search
from voice_agent.turn.steps import Step, WritingBegan

_CHARACTERS_A_TOKEN = 4
"""For costing a request that was cancelled before the provider reported its count."""


@dataclass(frozen=True)
class Facts:
    """What the call knows of a turn, and the turn itself does not."""

    trace_id: str
    caller_id: str
    number: int
    created: float
    words: str
    heard: str
    listening: Listening | None
    first_audio: float | None
    wasted: Sequence[Request]
    """The requests of drafts that were discarded since the last turn."""
    interrupted: bool
    keeps_audio: bool


def turn_of(
    facts: Facts,
    conversation: Conversation,
    parts: Parts,
    outcome: Outcome | None,
    steps: Sequence[Step],
    speech: SpokenReply,
) -> Turn:
    """Without an `outcome`, the turn is still being written or was cut off before its end."""
    searches = _only(Search, steps)
    outcome = outcome or _so_far(searches, conversation)
    stored = outcome.reused or outcome.reusable
    faults = [*_only(Fault, steps), *_outages(searches)]
    return Turn(
        trace_id=facts.trace_id,
        call_id=parts.call_id,
        caller_id=facts.caller_id,
        number=facts.number,
        start=min(facts.listening.start, facts.created) if facts.listening else facts.created,
        end=time.time(),
        question=facts.words,
        answer=facts.heard,
        status=outcome.status,
        timings_ms=_timings(facts, steps, speech),
        index_generation=searches[0].evidence.generation if searches else "",
        interrupted=facts.interrupted,
        reused=outcome.reused is not None,
        listening=facts.listening,
        tool_calls=(
            *(_search_call(search, by_model=place > 0) for place, search in enumerate(searches)),
            *_only(ToolCall, steps),
        ),
        generations=(
            *(_generation(request, kept=False) for request in facts.wasted),
            *(_generation(request, kept=request.used) for request in _only(Request, steps)),
            *_only(Generation, steps),
        ),
        checks=tuple(_only(Check, steps)),
        speech=_speech(facts, speech),
        faults=tuple({fault.stage: fault for fault in reversed(faults)}.values())[::-1],
        cited=_cited(outcome),
        topics=tuple(topic.name for topic in outcome.offer.topics) if outcome.offer else (),
        took_offer=outcome.took_offer,
        flag=outcome.flag,
        playbook=parts.playbook.version,
        answer_id=stored.id if stored else "",
        confidential=outcome.confidential,
    )


def _only[T](kind: type[T], steps: Sequence[Step]) -> list[T]:
    return [step for step in steps if isinstance(step, kind)]


def _so_far(searches: Sequence[Search], conversation: Conversation) -> Outcome:
    found_nothing = searches and all(search.evidence.status != "found" for search in searches)
    return Outcome(
        "declined" if found_nothing else "answered", "", confidential=is_taking_message(conversation)
    )


def _outages(searches: Sequence[Search]) -> list[Fault]:
    failed = (search for search in searches if search.evidence.status == "unavailable")
    return [Fault(search.end, "retrieval", search.evidence.reason) for search in failed]


def _cited(outcome: Outcome) -> tuple[str, ...]:
    if outcome.offer:
        return tuple(topic.passage.id for topic in outcome.offer.topics)
    return (outcome.source.id,) if outcome.source else ()


def _timings(facts: Facts, steps: Sequence[Step], speech: SpokenReply) -> dict[str, float]:
    """Each stage gets the part of the caller's wait that it was the last to hold up."""
    if not facts.first_audio:
        return {}
    searched = [search.end for search in _only(Search, steps)[:1]]
    writing = [began.time for began in _only(WritingBegan, steps)[:1]]
    stage_ends = {
        "transcript": facts.created if facts.listening else None,
        "search": min(searched + writing) if searched else None,
        "llm": speech.began if writing else None,
        "speech": facts.first_audio if speech.stretches else None,
    }
    start = mark = facts.listening.speech_end if facts.listening else facts.created
    timings = {"first_audio": 1000 * (facts.first_audio - start)}
    for stage, end in stage_ends.items():
        if end is not None:
            end = min(end, facts.first_audio)
            timings[stage], mark = 1000 * max(0.0, end - mark), max(mark, end)
    return timings


def _search_call(search: Search, *, by_model: bool) -> ToolCall:
    evidence = search.evidence
    return ToolCall(
        start=search.start,
        end=search.end,
        name=NAME,
        arguments={"query": search.query, **({"filters": dict(search.filters)} if search.filters else {})},
        status=evidence.status,
        documents=tuple(
            Document(p.id, p.source, p.page, p.heading, p.text, p.score) for p in evidence.passages
        ),
        stages_ms=evidence.timings_ms,
        by_model=by_model,
        confidence=None if evidence.status == "unavailable" else evidence.confidence,
        reasons=evidence.reasons,
    )


def _generation(request: Request, *, kept: bool) -> Generation:
    usage = request.usage or _estimated_usage(request)
    return Generation(
        start=request.start,
        end=request.end,
        model=request.model,
        provider=request.provider,
        first_token=request.first_token,
        messages=tuple((m.role, m.text_content or "") for m in request.prompt.messages()) if kept else (),
        output=request.output if kept else "",
        input_tokens=usage.prompt_tokens,
        cached_tokens=usage.prompt_cached_tokens,
        cache_write_tokens=usage.cache_creation_tokens,
        output_tokens=usage.completion_tokens,
        discarded=not kept,
        error=request.error,
    )


def _estimated_usage(request: Request) -> llm.CompletionUsage:
    was_refused = request.error and not request.output
    sent = sum(len(message.text_content or "") for message in request.prompt.messages())
    sent += sum(len(item.output) for item in request.prompt.items if item.type == "function_call_output")
    read, written = (
        (0 if was_refused else sent) // _CHARACTERS_A_TOKEN,
        len(request.output) // _CHARACTERS_A_TOKEN,
    )
    return llm.CompletionUsage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)


def _speech(facts: Facts, speech: SpokenReply) -> Speech | None:
    if not (speech.stretches and speech.began and facts.first_audio):
        return None
    pcm = b"".join(stretch.pcm for stretch in speech.stretches) if facts.keeps_audio else b""
    played = pcm[: 2 * int((time.time() - facts.first_audio) * SPEECH_RATE)] if facts.interrupted else pcm
    return Speech(
        start=speech.began,
        first_audio=facts.first_audio,
        end=time.time(),
        model=speech.stretches[-1].spoken_by,
        characters=sum(stretch.characters for stretch in speech.stretches),
        wav=frame(played, SPEECH_RATE).to_wav_bytes() if played else None,
    )
