"""When a request is sent twice, when it is given up, and when the model is trusted again."""

import asyncio
from contextlib import aclosing
from math import inf

import pytest
from livekit.agents import APIStatusError, llm

from tests.virtual_time import on_virtual_time
from voice_agent.providers.hedge import Hedge, ModelFailed, ModelHealth


class Scripted(llm.LLM):
    """Each request takes the next list of waits, one before each word. An exception is raised instead."""

    def __init__(self, *replies):
        super().__init__()
        self.replies, self.sent_at = list(replies), []

    def chat(self, *, chat_ctx, tools, conn_options, **_):
        self.sent_at.append(asyncio.get_running_loop().time())
        stream = _Stream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)
        stream.name, stream.waits = f"r{len(self.sent_at)}", self.replies.pop(0)
        return stream


class _Stream(llm.LLMStream):
    async def _run(self):
        for wait in self.waits:
            if isinstance(wait, Exception):
                raise wait
            await (asyncio.Event().wait() if wait == inf else asyncio.sleep(wait))
            self._event_ch.send_nowait(llm.ChatChunk(id="", delta=llm.ChoiceDelta(content=self.name)))


def hedged(*replies):
    """The usual wait is 0.8 s, so a request is hedged at 1.6 s and hung at 2.4 s."""
    return aclosing(Hedge(Scripted(*replies), ModelHealth(patience=2.4)))


async def words(hedge, requests=None):
    reply = hedge.ask(llm.ChatContext(), [], "auto", ([] if requests is None else requests).append)
    async with aclosing(reply):
        return [chunk.delta.content async for chunk in reply]


def now():
    return pytest.approx(asyncio.get_running_loop().time())


@on_virtual_time
async def test_a_prompt_reply_costs_one_request():
    async with hedged([1.5, 0.1]) as hedge:
        assert await words(hedge) == ["r1", "r1"] and hedge.model.sent_at == [0]


@pytest.mark.parametrize(("first", "winner", "ends"), [(inf, "r2", 2.1), (1.9, "r1", 1.9)])
@on_virtual_time
async def test_a_late_request_is_sent_again_and_only_the_first_to_answer_is_used(first, winner, ends):
    async with hedged([first], [0.5]) as hedge:
        requests = []
        assert await words(hedge, requests) == [winner]
        assert hedge.model.sent_at == pytest.approx([0, 1.6]) and now() == ends
        assert [request.output for request in requests if request.used] == [winner] and len(requests) == 2


@on_virtual_time
async def test_a_gap_within_a_reply_fails_it_without_a_second_request():
    async with hedged([0.5, inf]) as hedge:
        with pytest.raises(ModelFailed, match="cut short"):
            await words(hedge)
        assert now() == 0.5 + 0.7 * 2.4 and len(hedge.model.sent_at) == 1


@on_virtual_time
async def test_after_a_hang_no_caller_waits_until_a_probe_is_answered():
    async with hedged([inf], [inf], [inf], [0.3], [0.3]) as hedge:
        for _ in range(2):
            with pytest.raises(ModelFailed):
                await words(hedge)
            assert now() == 2.4
        await asyncio.sleep(1)
        assert await words(hedge) == ["r5"]


@on_virtual_time
async def test_a_model_that_is_slow_but_answers_earns_a_longer_wait():
    async with hedged([4], [4], [4], [4]) as hedge:
        with pytest.raises(ModelFailed):
            await words(hedge)
        await asyncio.sleep(5)
        assert await words(hedge) == ["r4"]


@on_virtual_time
async def test_a_refusal_fails_at_once_and_the_next_turn_tries_again():
    async with hedged([APIStatusError("no", status_code=500)], [0.1]) as hedge:
        with pytest.raises(ModelFailed, match="HTTP 500"):
            await words(hedge)
        assert now() == 0 and await words(hedge) == ["r2"]
