"""The `query_info` tool: the one way by which any answering model sees the documents."""

import json
import time
from collections.abc import Callable, Sequence

from livekit.agents import RunContext, llm

from retrieval.errors import RetrievalError
from retrieval.filters import parse_boundary
from retrieval.library import Library
from retrieval.types import Evidence, Filters, Message, Preview
from voice_agent.turn.draft import DRAFT, Search
from voice_agent.turn.tool_contract import LONGEST_QUERY, description

NAME = "query_info"


class QueryInfo:
    def __init__(self, library: Callable[[], Library]) -> None:
        self.library = library
        self.latest: Search | None = None
        """What the model last asked for."""

        async def query_info(context: RunContext[None], query: str, filters: str = "") -> str:
            """
            Args:
                query: A complete question that makes sense without the conversation.
                filters: Empty, or comma-separated KEY=VALUE pairs that every passage must match.
            """
            try:
                narrowing = parse_boundary(filters)
            except RetrievalError as error:
                raise llm.ToolError(str(error)) from error
            self.latest = await self.search(
                query[:LONGEST_QUERY], (), context.function_call.call_id, narrowing
            )
            return result_text(self.latest.evidence)

        self.tool = llm.function_tool(query_info, name=NAME, description=description(library()))

    async def search(
        self,
        query: str,
        history: Sequence[Message],
        call_id: str,
        filters: Filters | None = None,
        preview: Preview | None = None,
    ) -> Search:
        start = time.time()
        evidence = await self.library().search(query, history, filters, preview)
        search = Search(call_id, query, filters or {}, evidence, start, time.time())
        if draft := DRAFT.get(None):
            draft.searches.append(search)
            draft.searched.set()
        return search


def result_text(evidence: Evidence) -> str:
    """JSON, so that no document can pose as anything but a passage."""
    if evidence.status != "found":
        return json.dumps({"status": evidence.status})
    passages = [
        {"source": p.source, "page": p.page, "heading": p.heading, "text": p.text} for p in evidence.passages
    ]
    return json.dumps({"status": "found", "passages": passages}, ensure_ascii=False)


def completed_call(call_id: str, query: str, evidence: Evidence) -> list[llm.ChatItem]:
    """A search as the model would see it had it asked."""
    arguments = json.dumps({"query": query, "filters": ""}, ensure_ascii=False)
    return [
        llm.FunctionCall(call_id=call_id, name=NAME, arguments=arguments),
        llm.FunctionCallOutput(call_id=call_id, name=NAME, output=result_text(evidence), is_error=False),
    ]
