"""Hedged requests to a chat model: a late one is sent a second time, and a hung one fails."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from livekit.agents import APIConnectionError, APIConnectOptions, APIStatusError, APITimeoutError, llm, utils

from voice_agent.providers.failures import cause_of
from voice_agent.providers.pace import Pace

_HEDGE_AFTER, _HUNG_AFTER = 2.0, 3.0
"""Multiples of the usual wait for a first token. Under 2% of a healthy provider's requests are hedged."""
_LONGEST_GAP = 0.7
"""Within a reply, as a share of the wait for its start."""
_MOST_PROBES = 4
_ONE_TRY = APIConnectOptions(max_retry=0, timeout=60)


@dataclass
class ModelHealth:
    """What the calls of one process know about the hosted model."""

    patience: float
    """The least time that a first token is given, in seconds."""
    first_token: Pace = field(default_factory=lambda: Pace(guess=0.8))
    rests_until: float = 0.0
    """From `Retry-After`, on the monotonic clock."""
    reasons_first: bool = False
    """It opens its replies with reasoning that only a closing tag marks."""

    @property
    def deadline(self) -> float:
        return max(self.patience, _HUNG_AFTER * self.first_token.usual)


@dataclass(frozen=True)
class Request:
    """One finished or abandoned request, whether or not its reply was used."""

    model: str
    provider: str
    prompt: llm.ChatContext
    start: float
    first_token: float | None
    end: float
    output: str
    usage: llm.CompletionUsage | None
    error: str
    used: bool


class ModelFailed(Exception):
    """Its message is the cause, in a few words."""


class Hedge:
    """One call's model. After a hang, replies fail at once until a probe in the background gets an answer."""

    def __init__(self, model: llm.LLM[Any], health: ModelHealth) -> None:
        self.model, self.health = model, health
        self.is_hung = False
        self._probes: set[asyncio.Task[None]] = set()

    def ask(
        self,
        prompt: llm.ChatContext,
        tools: Sequence[llm.Tool],
        tool_choice: llm.ToolChoice,
        on_request: Callable[[Request], None],
    ) -> HedgedReply:
        def send() -> llm.LLMStream:
            return self.model.chat(
                chat_ctx=prompt, tools=list(tools), tool_choice=tool_choice, conn_options=_ONE_TRY
            )

        return HedgedReply(self, send, on_request)

    def keep_as_probe(self, attempt: asyncio.Task[None]) -> None:
        """If it answers after all, the provider is slow and not down, and its deadline grows."""
        if len(self._probes) >= _MOST_PROBES:
            attempt.cancel()
        self._probes.add(attempt)
        attempt.add_done_callback(self._probes.discard)

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(*self._probes)
        await self.model.aclose()


class HedgedReply:
    """Starts at once. Yields the chunks of whichever attempt answers first, or raises `ModelFailed`."""

    def __init__(
        self, hedge: Hedge, send: Callable[[], llm.LLMStream], on_request: Callable[[Request], None]
    ) -> None:
        self._hedge, self._send, self._on_request = hedge, send, on_request
        self._attempts: list[asyncio.Task[None]] = []
        self._winner: asyncio.Task[None] | None = None
        self._requests: list[Request] = []
        self._is_read = self._given_up = False
        self._news: asyncio.Queue[llm.ChatChunk | Exception | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._start = self._loop.time()
        if time.monotonic() < hedge.health.rests_until:
            self._news.put_nowait(APIStatusError("waiting out Retry-After", status_code=429))
        elif hedge.is_hung:
            self._give_up()
            self._news.put_nowait(APITimeoutError())
        else:
            self._attempt()

    async def __aiter__(self) -> AsyncIterator[llm.ChatChunk]:
        self._is_read = True
        deadline = self._hedge.health.deadline
        news = await self._first_news(deadline)
        while news:
            if isinstance(news, Exception):
                raise ModelFailed("the reply was cut short" if self._winner else cause_of(news)) from news
            yield news
            news = await self._news_by(self._loop.time() + _LONGEST_GAP * deadline)

    async def aclose(self) -> None:
        """Reports each attempt that has ended, or that this ends."""
        await utils.aio.cancel_and_wait(*self._attempts)
        requests, self._requests = self._requests, []
        for request in sorted(requests, key=lambda each: each.start):
            self._on_request(replace(request, used=request.used and self._is_read))

    async def _first_news(self, deadline: float) -> llm.ChatChunk | Exception | None:
        late = min(max(_HEDGE_AFTER * self._hedge.health.first_token.usual, deadline / 2), deadline)
        news = await self._news_by(self._start + late)
        if isinstance(news, TimeoutError):
            self._attempt()
            news = await self._news_by(self._start + deadline)
        if isinstance(news, TimeoutError):
            self._hedge.is_hung = True
            self._give_up()
        return news

    async def _news_by(self, when: float) -> llm.ChatChunk | Exception | None:
        try:
            async with asyncio.timeout_at(when):
                return await self._news.get()
        except TimeoutError as timeout:
            return timeout

    def _give_up(self) -> None:
        """The first attempt goes on as a probe, beside a new one in case its connection is dead."""
        self._given_up = True
        if self._attempts:
            self._hedge.keep_as_probe(self._attempts.pop(0))
        self._attempt()
        self._hedge.keep_as_probe(self._attempts.pop())

    def _attempt(self) -> None:
        self._attempts.append(asyncio.create_task(self._read_attempt()))

    async def _read_attempt(self) -> None:
        me, hedge = asyncio.current_task(), self._hedge
        start, sent_at = time.time(), self._loop.time()
        first_token, usage, output, error = None, None, "", ""
        stream = self._send()
        try:
            async for chunk in stream:
                usage, output = chunk.usage or usage, output + _written(chunk)
                if first_token is None and chunk.has_response():
                    first_token, hedge.is_hung = time.time(), False
                    hedge.health.first_token.note(self._loop.time() - sent_at)
                    if self._winner or self._given_up:
                        return
                    self._winner = me
                if self._winner is me:
                    self._news.put_nowait(chunk)
            if first_token is None:
                raise APIConnectionError("the reply was empty")
            self._news.put_nowait(None)
        except Exception as failure:
            error = cause_of(failure)
            if self._winner in (None, me):
                self._news.put_nowait(failure)
        finally:
            model, used = hedge.model, self._winner is me
            times = start, first_token, time.time()
            self._requests.append(
                Request(model.model, model.provider, stream.chat_ctx, *times, output, usage, error, used)
            )
            await stream.aclose()


def _written(chunk: llm.ChatChunk) -> str:
    if not chunk.delta:
        return ""
    calls = (f"{call.name}({call.arguments})" for call in chunk.delta.tool_calls)
    return (chunk.delta.content or "") + "".join(calls)
