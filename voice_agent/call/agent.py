"""The one adapter to LiveKit's agent: its three nodes, handed to our listener and our replies."""

import functools
from collections.abc import AsyncIterable, AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn

from livekit import rtc
from livekit.agents import Agent, ModelSettings, llm, stt

from voice_agent.call.ledger import Ledger
from voice_agent.call.reply import Cue
from voice_agent.listening.hearing import Hearing


class DocumentAgent(Agent):
    def __init__(self, ledger: Ledger, hearing: Hearing | None, tools: Sequence[llm.Tool]) -> None:
        super().__init__(instructions="", tools=[_traced(tool, ledger.running_tool) for tool in tools])
        self._ledger, self._hearing = ledger, hearing

    def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterable[stt.SpeechEvent]:
        assert self._hearing
        return self._hearing.listen(audio)

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[str | llm.ChatChunk]:
        question = next((m for m in reversed(chat_ctx.messages()) if m.role == "user"), None)
        if not question:
            return
        since = chat_ctx.items[chat_ctx.index_by_id(question.id) :]
        outputs = [item for item in since if item.type == "function_call_output"]
        async for part in self._ledger.reply_to(question).step(outputs):
            yield part

    async def tts_node(
        self, text: AsyncIterable[str], model_settings: ModelSettings
    ) -> AsyncIterator[rtc.AudioFrame]:
        cue = await anext(aiter(text), None)
        if isinstance(cue, Cue) and cue.sound:
            async for sound in cue.sound:
                yield sound


class NoModel(llm.LLM[None]):
    """LiveKit starts a reply only in a session that has a model, though our own node does the asking."""

    def chat(self, **_: Any) -> NoReturn:
        raise NotImplementedError


def _traced(tool: llm.Tool, running: Callable[[str], AbstractContextManager[None]]) -> llm.Tool:
    """The operator's tool, run so that any span it opens lands under its turn."""
    if not isinstance(tool, llm.FunctionTool | llm.RawFunctionTool):
        return tool

    @functools.wraps(tool, updated=())
    async def run(*arguments: Any, **named: Any) -> Any:
        with running(tool.id):
            return await tool(*arguments, **named)

    return type(tool)(run, tool.info)  # type: ignore[arg-type]
