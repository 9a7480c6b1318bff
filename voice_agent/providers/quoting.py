"""The quoting answerer: it reads out the sentences that best answer a question. It is no chat model."""

import json
from typing import Any

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIConnectOptions, llm, utils

from voice_agent.english import phrases
from voice_agent.turn.draft import DRAFT, Request, Search
from voice_agent.turn.prompt import Conversation
from voice_agent.turn.query_info import NAME, QueryInfo

MODEL = "quoting answerer"


async def quoted_answer(query_info: QueryInfo, conversation: Conversation, searches: list[Search]) -> str:
    for search in reversed(searches):
        if search.evidence.status == "found":
            quote = await query_info.library().quote(
                conversation.words, search.evidence, conversation.history
            )
            if quote:
                return quote.text
    unreachable = searches[-1].evidence.status == "unavailable"
    return phrases.CANNOT_REACH_DOCUMENTS if unreachable else phrases.NOT_IN_DOCUMENTS


class QuotingLLM(llm.LLM[None]):
    def __init__(self, query_info: QueryInfo) -> None:
        super().__init__()
        self.query_info = query_info

    @property
    def model(self) -> str:
        return MODEL

    @property
    def provider(self) -> str:
        return "voice-rag"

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
        conversation = Conversation.of(self.chat_ctx)
        query_info, draft = self._llm.query_info, DRAFT.get(None)
        if draft:
            await draft.searched.wait()
        request = Request(MODEL, self._llm.provider, self.chat_ctx, quotes=True)
        answered = {item.call_id for item in conversation.since if item.type == "function_call_output"}
        known = draft.searches if draft else filter(None, [query_info.latest])
        if searches := [search for search in known if search.call_id in answered]:
            delta = llm.ChoiceDelta(content=await quoted_answer(query_info, conversation, searches))
        else:
            arguments = json.dumps({"query": conversation.words})
            call = llm.FunctionToolCall(name=NAME, arguments=arguments, call_id=utils.shortuuid("call_"))
            delta = llm.ChoiceDelta(tool_calls=[call])
        chunk = llm.ChatChunk(id=utils.shortuuid(), delta=delta)
        request.note(chunk)
        request.finish()
        if draft:
            draft.requests.append(request)
        self._event_ch.send_nowait(chunk)
