"""The quoting answerer as a stock LiveKit model: it calls `query_info`, then reads out the result."""

import json
from typing import Any

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIConnectOptions, llm, utils

from retrieval.library import Library
from voice_agent.english.phrases import Phrases
from voice_agent.turn.query_info import NAME, QueryInfo, Search


class QuotingLLM(llm.LLM[None]):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.searches: list[Search] = []
        self.tool = QueryInfo(lambda: library, self.searches.append).tool

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        **_: Any,
    ) -> llm.LLMStream:
        return _Quoting(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class _Quoting(llm.LLMStream):
    _llm: QuotingLLM

    async def _run(self) -> None:
        last = self.chat_ctx.items[-1]
        if last.type == "message":
            arguments = json.dumps({"query": last.text_content})
            call = llm.FunctionToolCall(name=NAME, arguments=arguments, call_id=utils.shortuuid("call_"))
            delta = llm.ChoiceDelta(tool_calls=[call])
        else:
            search = self._llm.searches[-1]
            quote = await self._llm.library.quote(search.query, search.evidence)
            delta = llm.ChoiceDelta(content=quote.text if quote else Phrases().not_found)
        self._event_ch.send_nowait(llm.ChatChunk(id=utils.shortuuid(), delta=delta))
