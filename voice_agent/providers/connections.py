"""One call's hosted parts. They belong to the call's event loop, so no two calls share them."""

import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

import aiohttp
import httpx
from livekit.agents import NOT_GIVEN, llm, stt, tts
from livekit.plugins import cartesia, openai, silero
from openai import AsyncOpenAI

from retrieval.words import fitting
from voice_agent.providers.cartesia_socket import CartesiaSocket
from voice_agent.providers.clause_tokenizer import ClauseTokenizer
from voice_agent.providers.hedge import WatchedLLM
from voice_agent.providers.quoting import QuotingLLM
from voice_agent.turn.query_info import QueryInfo

if TYPE_CHECKING:
    from voice_agent.runtime import Runtime

_MOST_KEY_TERMS, _MOST_KEY_TERM_CHARACTERS = 100, 1200
_LONGEST_ANSWER = 400
"""Tokens."""
_LONGEST_REST = 300
"""Seconds of a `Retry-After` that are honoured."""


class Connections:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._settings, self._extensions = runtime, runtime.settings, runtime.extensions
        self._opened = AsyncExitStack()

    async def aclose(self) -> None:
        await self._opened.aclose()

    def answerer(self, query_info: QueryInfo) -> llm.LLM[Any]:
        quoting = QuotingLLM(query_info)
        if not self._runtime.has_model:
            return quoting
        watched = WatchedLLM(self.model(), self._runtime.model_health)
        self._opened.push_async_callback(watched.aclose)
        return llm.FallbackAdapter([watched, quoting])

    def model(self) -> llm.LLM[Any]:
        if self._extensions.llm:
            return self._extensions.llm()
        settings = self._settings
        client = AsyncOpenAI(
            api_key=settings.openai_key,
            base_url=settings.openai_url,
            max_retries=0,
            http_client=httpx.AsyncClient(  # type: ignore[arg-type]  # The plugin needs this httpx.
                verify=self._runtime.tls,
                limits=httpx.Limits(keepalive_expiry=120),
                event_hooks={"response": [self._note_retry_after]},
            ),
        )
        self._opened.push_async_callback(client.close)
        return openai.LLM(
            model=settings.llm_model,
            client=client,
            reasoning_effort=NOT_GIVEN if settings.effort is None else settings.effort,
            # Hidden reasoning counts against the limit.
            max_completion_tokens=_LONGEST_ANSWER if settings.effort == "none" else NOT_GIVEN,
        )

    def recogniser(self, terms: Sequence[str]) -> stt.STT[Any] | None:
        if self._extensions.stt:
            recogniser = self._extensions.stt()
        elif key := self._settings.cartesia_api_key:
            recogniser = cartesia.STT(
                model=self._settings.stt_model,
                api_key=key.get_secret_value(),
                base_url=self._settings.cartesia_base_url,
                http_session=self._http,
                audio_chunk_duration_ms=20,
                keyterm=fitting(terms[:_MOST_KEY_TERMS], _MOST_KEY_TERM_CHARACTERS, len) or NOT_GIVEN,
            )
        else:
            return None
        self._opened.push_async_callback(recogniser.aclose)
        if recogniser.capabilities.streaming:
            return recogniser
        return stt.StreamAdapter(stt=recogniser, vad=silero.VAD.load())

    def synthesiser(self) -> tts.TTS[Any] | None:
        if self._extensions.tts:
            synthesiser = self._extensions.tts()
        elif key := self._settings.cartesia_api_key:
            synthesiser = cartesia.TTS(
                model=self._settings.tts_model,
                voice=self._settings.cartesia_voice,
                api_key=key.get_secret_value(),
                base_url=self._settings.cartesia_base_url,
                http_session=self._http,
                tokenizer=ClauseTokenizer(),
                word_timestamps=False,
            )
        else:
            return None
        self._opened.push_async_callback(synthesiser.aclose)
        return synthesiser

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._runtime.tls),
            ws_response_class=CartesiaSocket,
            trust_env=True,
        )
        self._opened.push_async_callback(session.close)
        return session

    async def _note_retry_after(self, response: httpx.Response) -> None:
        """LiveKit's errors drop the response's headers."""
        seconds = response.headers.get("retry-after", "")
        if response.status_code in (429, 503) and seconds.replace(".", "", 1).isdecimal():
            self._runtime.model_health.rests_until = time.monotonic() + min(float(seconds), _LONGEST_REST)
