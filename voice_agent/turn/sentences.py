"""A model's stream of tokens, as whole sentences and tool calls."""

import re
from collections.abc import AsyncGenerator, AsyncIterable
from dataclasses import dataclass

from livekit.agents import llm

from voice_agent.checking.asides import AnswerFilter
from voice_agent.english.pronounce import plain
from voice_agent.providers.hedge import ModelFailed, ModelHealth
from voice_agent.speaking.clauses import ClauseSplitter, ends_sentence

_LONGEST_REPLY = 1500
"""Characters: four times what is asked for. A small model can repeat itself until its context is full."""


@dataclass(frozen=True)
class Opening:
    """The first words of a reply, known before their sentence is."""

    words: str


@dataclass(frozen=True)
class Likely:
    """The first sentence, if the next token shows that its full stop ended it."""

    sentence: str


async def sentences_of(
    chunks: AsyncIterable[llm.ChatChunk], health: ModelHealth
) -> AsyncGenerator[Opening | Likely | str | llm.FunctionToolCall]:
    """Raises `ModelFailed` if the reply stops in mid-sentence, or will not stop."""
    asides, splitter = AnswerFilter(reasons_first=health.reasons_first), ClauseSplitter(hurried=True)
    sentence, length, is_opening, is_finished = "", 0, True, False
    writes_stops = False
    async for chunk in chunks:
        calls = chunk.delta.tool_calls if chunk.delta else []
        is_finished |= chunk.usage is not None or bool(calls)
        for call in calls:
            yield call
        words = asides.push((chunk.delta and chunk.delta.content) or "")
        health.reasons_first = asides.reasons_first
        length += len(words)
        if length > _LONGEST_REPLY:
            raise ModelFailed("the reply ran on")
        for piece in splitter.push(words):
            if piece.lstrip(" ").startswith("\n") and _shown(sentence):
                yield _shown(sentence)
                sentence = ""
            sentence += piece
            if is_opening:
                yield Opening(_shown(piece))
                is_opening = False
            if ends_sentence(sentence) and _shown(sentence):
                yield _shown(sentence)
                sentence, writes_stops = "", True
        if not writes_stops and words.endswith(".") and ends_sentence(sentence + splitter.held):
            yield Likely(_shown(sentence + splitter.held))
    sentence += "".join([*splitter.push(asides.flush()), *splitter.flush()])
    if _shown(sentence):
        # A stream that a proxy closes politely ends with no error, no token count and no full stop. One that
        # meets a server's limit has its count, and only the missing stop shows it. A list's item needs none.
        may_lack_stop = is_finished and (not writes_stops or re.match(r"\s*(?:[-*•]|\d+[.)]) ", sentence))
        if not (may_lack_stop or ends_sentence(sentence)):
            raise ModelFailed("the reply was cut short")
        yield _shown(sentence)


def _shown(written: str) -> str:
    return " ".join(plain(written).split())
