"""Stands between a model and the caller: only whole, supported clauses get past."""

import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable

from livekit.agents import APIError, llm

from telemetry.turn import Check
from voice_agent.checking.figures import Support
from voice_agent.english.pronounce import plain, spoken
from voice_agent.english.small_talk import intent
from voice_agent.speaking.clauses import ClauseSplitter, ends_sentence
from voice_agent.turn.draft import Draft
from voice_agent.turn.prompt import Conversation

_LONGEST_REPLY = 1500
"""Characters: four times what is asked for. A small model can repeat itself until its context is full."""


class UnsupportedFigure(Exception):
    """The next clause holds a figure that the evidence does not."""


class CutShort(Exception):
    """The model's reply failed, stopped in mid-sentence, or would not stop."""


def clauses_of(text: str) -> list[str]:
    splitter = ClauseSplitter()
    return splitter.push(text) + splitter.flush()


async def checked(
    chunks: AsyncIterable[llm.ChatChunk], draft: Draft, conversation: Conversation
) -> AsyncIterator[str | llm.FunctionToolCall]:
    """The reply's clauses and tool calls. Without any evidence, its words are dropped."""
    has_evidence = bool(draft.passages or conversation.tool_results)
    support = Support(_evidence(draft, conversation))
    splitter, finished, length = ClauseSplitter(hurried=True), False, 0

    def check(piece: str) -> str:
        start, clause = time.time(), plain(piece)
        unsupported = support.unsupported(clause)
        draft.checks.append(Check(start, time.time(), clause.strip(), unsupported))
        if unsupported:
            raise UnsupportedFigure
        return clause

    try:
        async for chunk in chunks:
            for request in draft.requests:
                request.used |= request.first_chunk is chunk
            finished |= chunk.usage is not None
            for call in chunk.delta.tool_calls if chunk.delta else ():
                finished = True
                yield call
            words = (chunk.delta and chunk.delta.content) or ""
            if (length := length + len(words)) > _LONGEST_REPLY:
                raise CutShort("the reply ran on")
            for piece in splitter.push(words) if has_evidence else ():
                yield check(piece)
    except APIError as error:
        raise CutShort("the reply was cut short") from error
    for piece in filter(str.strip, splitter.flush()):
        # A stream that a proxy closes politely ends with no error, no token count and no full stop.
        if not (finished or ends_sentence(piece) or any(r.used and r.quotes for r in draft.requests)):
            raise CutShort("the reply was cut short")
        yield check(piece)


def _evidence(draft: Draft, conversation: Conversation) -> Iterable[str]:
    for passage in draft.passages:
        yield f"{passage.titled_text}\npage {passage.page}" if passage.page else passage.titled_text
    yield from conversation.tool_results
    yield from (message.text for message in conversation.history if message.role == "user")
    yield conversation.words


def warm_up() -> None:
    """Compile the patterns of a turn before a caller has to wait for them."""
    sentence = "On May 1, 2026, the FHA fee is $1,250, or 6.5% for thirty days."
    for clause in clauses_of(sentence):
        Support([sentence]).unsupported(spoken(plain(clause)))
    intent("thanks")
