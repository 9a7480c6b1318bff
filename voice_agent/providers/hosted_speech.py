"""One call's hosted recogniser and voice: Cartesia, or the operator's own plugins."""

import ssl
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any

import aiohttp
from livekit.agents import NOT_GIVEN, stt, tts
from livekit.plugins import cartesia, silero

from retrieval.words import fitting
from voice_agent.extensions import Extensions
from voice_agent.providers.cartesia_socket import CartesiaSocket, raise_for_refusal
from voice_agent.providers.clause_tokenizer import ClauseTokenizer
from voice_agent.settings import Settings

_MOST_KEY_TERMS, _MOST_KEY_TERM_CHARACTERS = 100, 1200
TURN_END_TIMEOUT = 1.28
"""Seconds of quiet after which Ink ends a turn that it thinks unfinished. Its own default is 5.6."""


class HostedSpeech:
    def __init__(self, settings: Settings, extensions: Extensions, tls: ssl.SSLContext) -> None:
        self._settings, self._extensions, self._tls = settings, extensions, tls
        self._opened = AsyncExitStack()

    async def aclose(self) -> None:
        await self._opened.aclose()

    def recogniser(self, terms: Sequence[str]) -> stt.STT[Any] | None:
        if self._extensions.stt:
            recogniser = self._extensions.stt()
        elif key := self._settings.cartesia_api_key:
            key_terms = fitting(terms[:_MOST_KEY_TERMS], _MOST_KEY_TERM_CHARACTERS, len)
            # The plugin refuses both options for Ink's Whisper models, which detect no turns.
            detects_turns = not self._settings.stt_model.startswith("ink-whisper")
            recogniser = cartesia.STT(
                model=self._settings.stt_model,
                api_key=key.get_secret_value(),
                base_url=self._settings.cartesia_base_url,
                http_session=self._http,
                audio_chunk_duration_ms=20,
                turn_end_timeout_ms=round(1000 * TURN_END_TIMEOUT) if detects_turns else NOT_GIVEN,
                keyterm=key_terms if key_terms and detects_turns else NOT_GIVEN,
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
            connector=aiohttp.TCPConnector(ssl=self._tls),
            ws_response_class=CartesiaSocket,
            raise_for_status=raise_for_refusal,
            trust_env=True,
        )
        self._opened.push_async_callback(session.close)
        return session
