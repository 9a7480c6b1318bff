"""Follows a session from the side: which replies are drafts, which were committed, and what was heard."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from livekit.agents import (
    AgentSession,
    AgentStateChangedEvent,
    ConversationItemAddedEvent,
    FunctionToolsExecutedEvent,
    SpeechCreatedEvent,
    llm,
)
from livekit.agents.voice import SpeechHandle

from telemetry.turn import Fault, Listening, Turn
from voice_agent.call.reply import Reply
from voice_agent.providers.hedge import Request
from voice_agent.turn.conversation import Conversation, Exchange
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.record import Facts, turn_of
from voice_agent.turn.tools import record_of


@dataclass
class _Committed:
    reply: Reply
    handle: SpeechHandle
    number: int
    words: str
    listening: Listening | None
    first_audio: float | None = None

    @property
    def heard(self) -> str:
        lines = (item for item in self.handle.chat_items if item.type == "message")
        return " ".join((line.text_content or "").strip() for line in lines if line.role == "assistant")

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.words, self.heard, self.reply.outcome, tuple(self.reply.tool_results))


@dataclass(frozen=True)
class Watchers:
    committed: Callable[[Turn], None]
    answering: Callable[[Turn], None]
    answered: Callable[[Turn, Reply], None]


class Ledger:
    def __init__(
        self,
        new_reply: Callable[[Conversation], Reply],
        watchers: Watchers,
        *,
        caller_id: str,
        earlier: Sequence[Exchange],
        keeps_audio: bool,
    ) -> None:
        self._new_reply, self._watchers = new_reply, watchers
        self._caller_id, self._keeps_audio = caller_id, keeps_audio
        self._earlier = list(earlier)
        self._unclaimed: list[SpeechHandle] = []
        """LiveKit's replies that are not yet committed."""
        self._drafts: dict[str, Reply] = {}
        self._open: dict[str, _Committed] = {}
        """Both by the id of the caller's message."""
        self._discarded: list[Reply] = []
        self._closing: set[asyncio.Task[None]] = set()
        self._turns = 0
        self._listening: Listening | None = None
        self._faults: list[Fault] = []

    def watch(self, session: AgentSession[None]) -> None:
        self._session = session
        session.on("speech_created", self._on_speech)
        session.on("conversation_item_added", self._on_item)
        session.on("agent_state_changed", self._on_state)
        session.on("function_tools_executed", self._on_tools)

    @property
    def exchanges(self) -> list[Exchange]:
        return [*self._earlier, *(each.exchange for each in self._open.values())]

    @property
    def last_outcome(self) -> Outcome | None:
        return self._earlier[-1].outcome if self._earlier else None

    def reply_to(self, question: llm.ChatMessage) -> Reply:
        """Started at the first asking."""
        if question.id in self._open:
            return self._open[question.id].reply
        if question.id not in self._drafts:
            self._drafts[question.id] = self._new_reply(
                Conversation(question.text_content or "", self.exchanges)
            )
            self._discard_stale_drafts(spare=1)
        return self._drafts[question.id]

    def heard(self, listening: Listening) -> None:
        """How the words of the next turn were heard."""
        self._listening = listening

    def fault(self, fault: Fault) -> None:
        """One from outside any reply. It goes into the next turn."""
        self._faults.append(fault)

    def said_unprompted(self, outcome: Outcome) -> None:
        self._earlier.append(Exchange("", outcome.text, outcome))

    def running_tool(self, name: str) -> AbstractContextManager[None]:
        spans = (turn.reply.tool_span(name) for turn in self._open.values())
        return next(filter(None, spans), nullcontext())

    async def aclose(self) -> None:
        self._unclaimed.clear()
        self._discard_stale_drafts()
        for message_id in list(self._open):
            self._finish(message_id)
        await asyncio.gather(*self._closing)

    def _on_speech(self, event: SpeechCreatedEvent) -> None:
        if event.source == "generate_reply":
            self._unclaimed.append(event.speech_handle)
            event.speech_handle.add_done_callback(self._on_done)

    def _on_item(self, event: ConversationItemAddedEvent) -> None:
        """LiveKit adds the caller's message to the history at the moment that it commits a reply to it."""
        question = event.item
        handle = next((each for each in self._unclaimed if each.scheduled), None)
        if not handle or question.type != "message" or question.role != "user":
            return
        reply = self.reply_to(question)
        del self._drafts[question.id]
        self._unclaimed.remove(handle)
        self._turns += 1
        turn = _Committed(reply, handle, self._turns, question.text_content or "", self._listening)
        self._open[question.id], self._listening = turn, None
        while self._faults:
            reply.note(self._faults.pop(0))
        reply.commit()
        self._watchers.committed(self._turn(turn))

    def _on_state(self, event: AgentStateChangedEvent) -> None:
        for turn in self._open.values():
            is_speaking = event.new_state == "speaking" and turn.handle is self._session.current_speech
            if is_speaking and not turn.first_audio:
                turn.first_audio = time.time()
                self._watchers.answering(self._turn(turn))

    def _on_tools(self, event: FunctionToolsExecutedEvent) -> None:
        for call, result in event.zipped():
            for turn in self._open.values():
                if call.call_id in turn.reply.call_ids:
                    failed = result is None or result.is_error
                    turn.reply.note(
                        record_of(call, call.created_at, result.output if result else "", failed=failed)
                    )

    def _on_done(self, handle: SpeechHandle) -> None:
        if handle in self._unclaimed:
            self._unclaimed.remove(handle)
            self._discard_stale_drafts()
        for message_id in [key for key, turn in self._open.items() if turn.handle is handle]:
            self._finish(message_id)

    def _discard_stale_drafts(self, spare: int = 0) -> None:
        """LiveKit does not say which draft it discarded, but those still live are always the newest."""
        while len(self._drafts) > max(len(self._unclaimed), spare):
            draft = self._drafts.pop(next(iter(self._drafts)))
            self._discarded.append(draft)
            self._spawn(draft.aclose())

    def _finish(self, message_id: str) -> None:
        turn = self._open.pop(message_id)
        self._earlier.append(turn.exchange)
        discarded, self._discarded = self._discarded, []
        self._spawn(
            self._record(turn, discarded, interrupted=turn.handle.interrupted or not turn.handle.done())
        )

    async def _record(self, turn: _Committed, discarded: Sequence[Reply], *, interrupted: bool) -> None:
        await turn.reply.aclose()
        wasted = [step for draft in discarded for step in draft.steps if isinstance(step, Request)]
        self._watchers.answered(self._turn(turn, wasted, interrupted=interrupted), turn.reply)

    def _turn(self, turn: _Committed, wasted: Sequence[Request] = (), *, interrupted: bool = False) -> Turn:
        reply = turn.reply
        facts = Facts(
            trace_id=reply.trace_id,
            caller_id=self._caller_id,
            number=turn.number,
            created=reply.created,
            words=turn.words,
            heard=turn.heard,
            listening=turn.listening,
            first_audio=turn.first_audio,
            wasted=wasted,
            interrupted=interrupted,
            keeps_audio=self._keeps_audio,
        )
        return turn_of(facts, reply.conversation, reply.parts, reply.outcome, reply.steps, reply.speech)

    def _spawn(self, job: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(job)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
