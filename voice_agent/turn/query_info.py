"""The `query_info` tool: the one way by which any answering model sees the documents."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from livekit.agents import llm

from retrieval.errors import RetrievalError
from retrieval.filters import parse_boundary
from retrieval.library import Library
from retrieval.types import Evidence, Filters, Message, Preview
from voice_agent.english.asking import is_question
from voice_agent.english.examples import PLAIN_QUESTIONS, Intent
from voice_agent.turn.tool_contract import LONGEST_QUERY, description

NAME = "query_info"


@dataclass(frozen=True)
class Search:
    query: str
    filters: Filters
    evidence: Evidence
    start: float
    end: float


async def search(
    library: Library,
    query: str,
    history: Sequence[Message] = (),
    filters: Filters | None = None,
    preview: Preview | None = None,
) -> Search:
    start = time.time()
    evidence = await library.search(query, history, filters, preview)
    return Search(query, filters or {}, evidence, start, time.time())


async def for_trouble(library: Library, trouble: Intent | None, first: Search) -> Search:
    """People in trouble tell their story, not the question. Where the story is unsure, the question is asked.

    Its answer stands if the story found nothing, or asked nothing and would have offered the same passage.
    """
    evidence = first.evidence
    is_only_a_story = bool(evidence.topics) and not is_question(first.query)
    if trouble not in PLAIN_QUESTIONS or not (evidence.status == "no_match" or is_only_a_story):
        return first
    second = await search(library, PLAIN_QUESTIONS[trouble])
    offered = {topic.passage.id for topic in evidence.topics}
    is_help = any(not offered or each.passage.id in offered for each in second.evidence.answerable)
    return replace(second, start=first.start) if is_help else first


class QueryInfo:
    def __init__(
        self, library: Callable[[], Library], on_search: Callable[[Search], None] = lambda _: None
    ) -> None:
        async def query_info(query: str, filters: str = "") -> str:
            """
            Args:
                query: A complete question that makes sense without the conversation.
                filters: Empty, or comma-separated KEY=VALUE pairs that every passage must match.
            """
            try:
                narrowing = parse_boundary(filters)
            except RetrievalError as error:
                raise llm.ToolError(str(error)) from error
            done = await search(library(), query[:LONGEST_QUERY], filters=narrowing)
            on_search(done)
            return result_text(done.evidence)

        self.tool = llm.function_tool(query_info, name=NAME, description=description(library()))


def result_text(evidence: Evidence) -> str:
    """JSON, so that no document can pose as anything but a passage. Even a miss shows what came nearest."""
    if evidence.status == "unavailable":
        return json.dumps({"status": evidence.status})
    passages = [
        {"source": p.source, "page": p.page, "heading": p.heading, "text": p.text} for p in evidence.passages
    ]
    result = {"status": evidence.status, "confidence": round(evidence.confidence, 2), "passages": passages}
    return json.dumps(result, ensure_ascii=False)
