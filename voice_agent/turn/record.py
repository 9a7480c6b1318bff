"""Writes up a draft as the frozen record that traces, the page and evaluation read."""

import time
from collections.abc import Sequence

from telemetry.turn import Document, Fault, Generation, Speech, ToolCall, Turn, TurnStatus
from voice_agent.audio.frames import SPEECH_RATE, frame
from voice_agent.english import phrases
from voice_agent.turn.draft import Draft, Request, Search
from voice_agent.turn.query_info import NAME

_CHARACTERS_A_TOKEN = 4
"""For costing a request that was cancelled before the provider reported its count."""


def turn_of(
    draft: Draft,
    *,
    call_id: str,
    caller_id: str,
    interrupted: bool,
    discarded: Sequence[Request],
    faults: Sequence[Fault],
    keep_audio: bool,
) -> Turn:
    now = time.time()
    searches = [_tool_call(search, by_model=place > 0) for place, search in enumerate(draft.searches)]
    return Turn(
        trace_id=draft.trace_id,
        call_id=call_id,
        caller_id=caller_id,
        number=draft.number,
        start=min(draft.listening.start, draft.created) if draft.listening else draft.created,
        end=now,
        question=draft.question,
        answer=" ".join(draft.heard),
        status=_status(draft),
        timings_ms=_timings(draft),
        index_generation=draft.searches[0].evidence.generation if draft.searches else "",
        interrupted=interrupted,
        reused=draft.reused is not None,
        listening=draft.listening,
        tool_calls=(*searches, *draft.other_tools),
        generations=(
            *(_generation(request, now, kept=False) for request in discarded if not request.quotes),
            *(_generation(request, now, kept=request.used) for request in draft.requests),
        ),
        checks=tuple(draft.checks),
        speech=_speech(draft, now, interrupted=interrupted, keep_audio=keep_audio),
        faults=tuple(faults),
    )


def _status(draft: Draft) -> TurnStatus:
    if draft.status:
        return draft.status
    if draft.text.endswith((phrases.CANNOT_REACH_DOCUMENTS, phrases.WENT_WRONG)):
        return "unavailable"
    found_nothing = draft.searches and not (draft.passages or draft.other_tools)
    return "declined" if found_nothing or phrases.is_decline(draft.text) else "answered"


def _timings(draft: Draft) -> dict[str, float]:
    """Each stage gets the part of the caller's wait that it was the last to hold up."""
    if not draft.first_audio:
        return {}
    start = mark = draft.listening.speech_end if draft.listening else draft.created
    ends = {
        "transcript": draft.created if draft.listening else None,
        "search": min([draft.searches[0].end, *(r.start for r in draft.requests)])
        if draft.searches
        else None,
        "llm": draft.first_clause if draft.requests else None,
        "speech": draft.first_audio if draft.audio else None,
    }
    timings = {"first_audio": 1000 * (draft.first_audio - start)}
    for stage, end in ends.items():
        if end is not None:
            timings[stage], mark = 1000 * max(0.0, end - mark), max(mark, end)
    return timings


def _tool_call(search: Search, *, by_model: bool) -> ToolCall:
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
    )


def _generation(request: Request, now: float, *, kept: bool) -> Generation:
    if request.usage:
        tokens = (
            request.usage.prompt_tokens,
            request.usage.prompt_cached_tokens,
            request.usage.completion_tokens,
        )
    elif request.quotes or (request.error and not request.output):
        tokens = 0, 0, 0
    else:
        sent = sum(len(m.text_content or "") for m in request.prompt.messages())
        sent += sum(len(item.output) for item in request.prompt.items if item.type == "function_call_output")
        tokens = sent // _CHARACTERS_A_TOKEN, 0, len(request.output) // _CHARACTERS_A_TOKEN
    shown = kept and not request.quotes
    return Generation(
        start=request.start,
        end=request.end or now,
        model=request.model,
        provider=request.provider,
        first_token=request.first_token,
        messages=tuple((m.role, m.text_content or "") for m in request.prompt.messages()) if shown else (),
        output=request.output if kept else "",
        input_tokens=tokens[0],
        cached_tokens=tokens[1],
        output_tokens=tokens[2],
        discarded=not kept,
        error=request.error,
    )


def _speech(draft: Draft, now: float, *, interrupted: bool, keep_audio: bool) -> Speech | None:
    if not (draft.audio and draft.first_audio and draft.first_clause):
        return None
    played = draft.audio[: 2 * int((now - draft.first_audio) * SPEECH_RATE)] if interrupted else draft.audio
    return Speech(
        start=draft.first_clause,
        first_audio=draft.first_audio,
        end=now,
        model=draft.voice,
        characters=0 if draft.reused and draft.reused.audio else len(draft.text),
        wav=frame(bytes(played), SPEECH_RATE).to_wav_bytes() if keep_audio else None,
    )
