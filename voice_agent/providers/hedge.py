"""A hosted model with a watch on it: late requests are doubled, hung ones fail, and all are recorded."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    APIConnectionError,
    APIConnectOptions,
    APIStatusError,
    APITimeoutError,
    llm,
    utils,
)

from voice_agent.providers.failures import cause_of
from voice_agent.providers.pace import Pace
from voice_agent.turn.draft import DRAFT, Request

_LATE, _HUNG = 2.0, 3.0
"""Multiples of the usual wait for a first token. Under 2% of a healthy provider's requests are late."""
_STALLED = 0.7
"""The longest gap within a reply, as a share of the wait for its start."""
_STRAGGLER = APIConnectOptions(max_retry=0, timeout=60)


@dataclass
class ModelHealth:
    """What the calls of one process know about the hosted model."""

    patience: float
    """The least time that a first token is given, in seconds."""
    first_token: Pace = field(default_factory=lambda: Pace(guess=0.8))
    rests_until: float = 0.0
    """From `Retry-After`, on the monotonic clock."""
    last_failure: str = ""

    @property
    def deadline(self) -> float:
        return max(self.patience, _HUNG * self.first_token.usual)


class WatchedLLM(llm.LLM[None]):
    def __init__(self, model: llm.LLM[Any], health: ModelHealth) -> None:
        super().__init__()
        self.inner, self.health = model, health
        self.streams: set[llm.LLMStream] = set()
        self.straggler: asyncio.Task[None] | None = None

    @property
    def model(self) -> str:
        return self.inner.model

    @property
    def provider(self) -> str:
        return self.inner.provider

    def prewarm(self, *, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.inner.prewarm(loop=loop)

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        **options: Any,
    ) -> llm.LLMStream:
        return _Race(self, chat_ctx, tools or [], options)

    async def aclose(self) -> None:
        """Also ends the fallback adapter's recovery probe, which would outlive the call."""
        await asyncio.gather(*(stream.aclose() for stream in list(self.streams)))
        await utils.aio.cancel_and_wait(*filter(None, [self.straggler]))
        await self.inner.aclose()


class _Race(llm.LLMStream):
    _llm: WatchedLLM

    def __init__(
        self, model: WatchedLLM, chat: llm.ChatContext, tools: list[llm.Tool], options: dict[str, Any]
    ) -> None:
        super().__init__(model, chat_ctx=chat, tools=tools, conn_options=APIConnectOptions(max_retry=0))
        self._options = options
        self._winner: Request | None = None
        self._given_up = False
        self._news: asyncio.Queue[llm.ChatChunk | Exception | None] = asyncio.Queue()

    async def _run(self) -> None:
        watched, health = self._llm, self._llm.health
        attempts: list[asyncio.Task[None]] = []
        watched.streams.add(self)
        try:
            if time.monotonic() < health.rests_until:
                raise APIStatusError("waiting out Retry-After", status_code=429)
            attempts.append(asyncio.create_task(self._attempt()))
            deadline = health.deadline
            late = min(max(_LATE * health.first_token.usual, deadline / 2), deadline)
            try:
                news = await self._next(late)
            except APITimeoutError:
                attempts.append(asyncio.create_task(self._attempt()))
                news = await self._next(deadline - late)
            while news:
                self._event_ch.send_nowait(news)
                news = await self._next(_STALLED * deadline)
        except Exception as error:
            self._given_up = True
            if attempts and not self._winner and (not watched.straggler or watched.straggler.done()):
                # If it answers after all, the provider is slow and not down, and its deadline grows.
                watched.straggler = attempts.pop(0)
            health.last_failure = cause_of(error)
            raise
        finally:
            watched.streams.discard(self)
            await utils.aio.cancel_and_wait(*attempts)

    async def _next(self, seconds: float) -> llm.ChatChunk | None:
        try:
            async with asyncio.timeout(seconds):
                news = await self._news.get()
        except TimeoutError:
            raise APITimeoutError() from None
        if isinstance(news, Exception):
            raise news
        return news

    async def _attempt(self) -> None:
        model = self._llm.inner
        request = Request(model.model, model.provider, self.chat_ctx)
        if draft := DRAFT.get(None):
            draft.requests.append(request)
        try:
            async with model.chat(
                chat_ctx=self.chat_ctx, tools=self.tools, conn_options=_STRAGGLER, **self._options
            ) as stream:
                async for chunk in stream:
                    request.note(chunk)
                    if request.first_chunk is chunk:
                        self._llm.health.first_token.note(time.time() - request.start)
                        if self._winner or self._given_up:
                            return
                        self._winner = request
                    if self._winner is request:
                        self._news.put_nowait(chunk)
            if request.first_chunk is None:
                raise APIConnectionError("the reply was empty")
            self._news.put_nowait(None)
        except Exception as error:
            request.error = cause_of(error)
            if self._winner in (None, request):
                self._news.put_nowait(error)
        finally:
            request.finish()
