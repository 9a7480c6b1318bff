"""One reply: the task that runs a turn, and the line from it to the caller.

LiveKit may start a reply while the caller is still talking, and lets out nothing of it until the turn is
committed. It asks for the reply in steps: one, and another after each round of the operator's tools.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager

from livekit import rtc
from livekit.agents import llm, utils

from telemetry.tracing import Tracing
from telemetry.turn import Fault, ToolCall
from voice_agent.checking.deeds import as_evidence
from voice_agent.speaking.speech import Speech
from voice_agent.turn.answer import answer
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Parts
from voice_agent.turn.steps import Step

logger = logging.getLogger(__name__)


class Cue(str):
    """Words that carry their stretch of sound from LiveKit's language node to its speech node."""

    sound: AsyncIterator[rtc.AudioFrame] | None = None


class Reply:
    def __init__(
        self,
        conversation: Conversation,
        parts: Parts,
        tracing: Tracing,
        new_speech: Callable[[Callable[[str, str], None]], Speech],
    ) -> None:
        self.conversation, self.parts = conversation, parts
        self.trace_id = secrets.token_hex(16)
        self.created = time.time()
        self.steps: list[Step] = []
        self.outcome: Outcome | None = None
        self.speech = new_speech(lambda *why: self.note(Fault(time.time(), "tts", *why)))
        self.call_ids: set[str] = set()
        """Of the calls to the operator's tools."""
        self._unstarted: list[llm.FunctionToolCall] = []
        self._tracing = tracing
        self._is_committed = asyncio.Event()
        self._news: asyncio.Queue[Cue | list[llm.FunctionToolCall] | None] = asyncio.Queue()
        self._tool_outputs: asyncio.Queue[list[llm.FunctionCallOutput]] = asyncio.Queue()
        self._task = asyncio.create_task(self._run())

    # What LiveKit's side asks of a reply.

    def commit(self) -> None:
        self._is_committed.set()

    async def step(self, outputs: list[llm.FunctionCallOutput]) -> AsyncIterator[str | llm.ChatChunk]:
        """The words up to the end of the reply, or up to its next calls to the operator's tools."""
        if outputs:
            self._tool_outputs.put_nowait(outputs)
        while isinstance(news := await self._news.get(), Cue):
            yield news
        if news:
            yield llm.ChatChunk(id=self.trace_id, delta=llm.ChoiceDelta(tool_calls=news))

    def tool_span(self, name: str) -> AbstractContextManager[None] | None:
        """For the next call to that tool that LiveKit begins, if this reply has made one."""
        call = next((call for call in self._unstarted if call.name == name), None)
        if not call:
            return None
        self._unstarted.remove(call)
        return self._tracing.under(self.trace_id, call.call_id)

    @property
    def tool_results(self) -> list[str]:
        done = (step for step in self.steps if isinstance(step, ToolCall) and step.status == "ok")
        return [as_evidence(step.name, step.output) for step in done]

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(self._task)
        await self.speech.aclose()

    # The line, as the turn sees it.

    def say(self, sentences: str, *, is_last: bool = False) -> None:
        cue = Cue(f" {sentences}" if self.speech.text else sentences)
        self.speech.say(sentences, is_last=is_last)
        if self.speech.stretches:
            cue.sound = self.speech.sound()
        self._news.put_nowait(cue)

    def prepare(self, opening: str) -> None:
        self.speech.prepare(opening)

    def note(self, step: Step) -> None:
        self.steps.append(step)

    async def committed(self) -> None:
        await self._is_committed.wait()

    async def run_tools(self, calls: Sequence[llm.FunctionToolCall]) -> list[llm.FunctionCallOutput]:
        self.speech.end_stretch()
        self._unstarted = list(calls)
        self.call_ids |= {call.call_id for call in calls}
        self._news.put_nowait(list(calls))
        return await self._tool_outputs.get()

    async def _run(self) -> None:
        with self._tracing.under(self.trace_id):
            try:
                outcome = await answer(self.conversation, self.parts, self)
            except Exception as error:
                logger.exception("A turn failed")
                self.note(Fault(time.time(), "llm", f"{type(error).__name__} in the agent", "an apology"))
                outcome = Outcome(
                    "unavailable", f"{self.speech.text} {self.parts.playbook.phrases.went_wrong}"
                )
            self.outcome = outcome
            self.speech.speed = outcome.speed or self.speech.speed
            if rest := outcome.text.strip().removeprefix(self.speech.text).strip():
                self.say(rest, is_last=True)
            self.speech.end_stretch()
            self._news.put_nowait(None)
