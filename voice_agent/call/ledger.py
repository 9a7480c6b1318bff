"""Watches a session from the side, and turns each committed draft into a turn."""

import json
import time
from collections.abc import Callable
from typing import Literal

from livekit.agents import (
    AgentSession,
    AgentStateChangedEvent,
    ConversationItemAddedEvent,
    FunctionToolsExecutedEvent,
    SpeechCreatedEvent,
)
from livekit.agents.voice import SpeechHandle

from retrieval.types import Passage
from telemetry.turn import Fault, Listening, ToolCall, Turn
from voice_agent.call.events import Answered, Answering, Event
from voice_agent.runtime import Runtime
from voice_agent.turn.citation import most_cited
from voice_agent.turn.draft import DRAFT, Draft, Request
from voice_agent.turn.query_info import NAME
from voice_agent.turn.record import turn_of
from voice_agent.turn.reuse import Answer


class Ledger:
    def __init__(
        self, runtime: Runtime, call_id: str, caller_id: str, on_event: Callable[[Event], None]
    ) -> None:
        self.listening: Listening | None = None
        """How the words of the next turn were heard."""
        self.last_said = ""
        self.last_source: Passage | None = None
        self.caller_said_goodbye = False
        self._runtime, self._call_id, self._caller_id, self._on_event = runtime, call_id, caller_id, on_event
        self._open: dict[SpeechHandle, Draft] = {}
        self._discarded: list[Request] = []
        self._faults: list[Fault] = []
        self._turns = 0

    def watch(self, session: AgentSession[None]) -> None:
        self._session = session
        session.on("speech_created", self._on_speech)
        session.on("conversation_item_added", self._on_item)
        session.on("agent_state_changed", self._on_state)
        session.on("function_tools_executed", self._on_tools)

    def fault(self, stage: Literal["stt", "llm", "tts", "retrieval"], cause: str, fallback: str) -> None:
        """The first fault of each stage goes into the next turn to end."""
        if all(fault.stage != stage for fault in self._faults):
            self._faults.append(Fault(time.time(), stage, cause, fallback))

    def stock_phrase(self, text: str) -> None:
        """The speech just started is the same in every call, so its audio is made once."""
        draft = DRAFT.get()
        draft.clauses, draft.status, draft.reusable_as = [text], "small_talk", (text,)
        draft.reused = self._runtime.answers.get(draft.reusable_as)

    def close(self) -> None:
        for speech in list(self._open):
            self._on_done(speech)

    def _on_speech(self, event: SpeechCreatedEvent) -> None:
        self._open[event.speech_handle] = draft = Draft()
        DRAFT.set(draft)
        event.speech_handle.add_done_callback(self._on_done)

    def _on_item(self, event: ConversationItemAddedEvent) -> None:
        draft, item = DRAFT.get(None), event.item
        if not draft or item.type != "message":
            return
        if item.role == "assistant":
            draft.heard.append((item.text_content or "").strip())
        elif not draft.number and any(s.scheduled for s, d in self._open.items() if d is draft):
            self._turns += 1
            draft.number, draft.question = self._turns, item.text_content or ""
            draft.listening, self.listening = self.listening, None

    def _on_state(self, event: AgentStateChangedEvent) -> None:
        speech = self._session.current_speech
        draft = self._open.get(speech) if speech else None
        if event.new_state == "speaking" and draft and draft.number and not draft.first_audio:
            draft.first_audio = time.time()
            self._on_event(Answering(self._turn(draft, interrupted=False)))

    def _on_tools(self, event: FunctionToolsExecutedEvent) -> None:
        for call, result in event.zipped():
            failed = result is None or result.is_error
            if call.name != NAME:
                arguments, output = _arguments(call.arguments), result.output if result else ""
                status = "error" if failed else "ok"
                DRAFT.get().other_tools.append(
                    ToolCall(
                        call.created_at,
                        time.time(),
                        call.name,
                        arguments,
                        status,
                        output=output,
                        by_model=True,
                    )
                )
            elif failed:
                self.fault("llm", "malformed tool arguments", "the passages already found")

    def _on_done(self, speech: SpeechHandle) -> None:
        if not (draft := self._open.pop(speech, None)):
            return
        if not draft.number:
            self._discarded += draft.requests
            if draft.status == "small_talk" and draft.audio_is_whole:
                self._keep_for_reuse(draft)
            return
        turn = self._turn(draft, interrupted=speech.interrupted or not speech.done())
        if turn.status == "answered" and (draft.audio_is_whole or not draft.audio) and not draft.other_tools:
            self._keep_for_reuse(draft)
        self._discarded, self._faults = [], []
        if draft.heard:
            self.last_said = draft.text
        if draft.heard and turn.status != "small_talk":
            cited = draft.passages if turn.status == "answered" else []
            self.last_source = cited[most_cited(draft.text, [p.text for p in cited])] if cited else None
        self.caller_said_goodbye = draft.ends_call and not turn.interrupted
        self._runtime.tracing.record(turn)
        self._on_event(Answered(turn))

    def _keep_for_reuse(self, draft: Draft) -> None:
        if draft.reusable_as and not self._faults:
            self._runtime.answers.keep(draft.reusable_as, Answer(draft.text, bytes(draft.audio), draft.voice))

    def _turn(self, draft: Draft, *, interrupted: bool) -> Turn:
        for search in draft.searches:
            if search.evidence.status == "unavailable":
                self.fault("retrieval", search.evidence.reason, "")
        if self._runtime.has_model and any(request.used and request.quotes for request in draft.requests):
            self.fault("llm", self._runtime.model_health.last_failure, "quoting answerer")
        return turn_of(
            draft,
            call_id=self._call_id,
            caller_id=self._caller_id,
            interrupted=interrupted,
            discarded=self._discarded,
            faults=self._faults,
            keep_audio=self._runtime.settings.trace_audio,
        )


def _arguments(written: str) -> dict[str, object]:
    """By name where they parse, since tracing masks some names' values."""
    try:
        return dict(json.loads(written))
    except ValueError, TypeError:
        return {"malformed": written}
