"""Asks Cartesia whether our key, models and voice are good, since a fallback would hide it."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from livekit.agents import APIConnectOptions, APIError, APIStatusError

from voice_agent.extensions import Extensions
from voice_agent.providers.failures import Finding, cause_of
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.settings import Settings

_SECONDS = 4
_ONCE = APIConnectOptions(max_retry=0, timeout=_SECONDS)


async def check_speech(settings: Settings, extensions: Extensions, tls: ssl.SSLContext) -> list[Finding]:
    checks: list[Awaitable[Finding]] = []
    key = settings.cartesia_api_key.get_secret_value() if settings.cartesia_api_key else ""
    async with aclosing(HostedSpeech(settings, extensions, tls)) as hosted:
        if key and not extensions.stt:
            checks.append(
                _check_cartesia("Speech to text", "VOICE_RAG_STT_MODEL", key, lambda: _listen(hosted))
            )
        if key and not extensions.tts:
            names = "VOICE_RAG_TTS_MODEL and VOICE_RAG_CARTESIA_VOICE"
            checks.append(_check_cartesia("Text to speech", names, key, lambda: _speak(hosted)))
        return await asyncio.gather(*checks)


async def _check_cartesia(
    part: str, setting_names: str, key: str, attempt: Callable[[], Awaitable[str]]
) -> Finding:
    try:
        async with asyncio.timeout(_SECONDS):
            return Finding(part, "ok", f"Cartesia {await attempt()}")
    except (APIError, TimeoutError) as error:
        status = error.status_code if isinstance(error, APIStatusError) else 0
        said = f' It said: "{error.message}"' if isinstance(error, APIStatusError) and status > 0 else ""
        said = said.replace(key, "[the key]")
        if status in (401, 403):
            return Finding(part, "failed", f"Cartesia refused the key: check CARTESIA_API_KEY.{said}")
        if status in (400, 404, 422):
            advice = f"Cartesia does not serve that model or voice: check {setting_names}."
            return Finding(part, "failed", advice + said)
        return Finding(
            part, "warning", f"Cartesia: {cause_of(error)}; the embedded model will stand in.{said}"
        )


async def _listen(hosted: HostedSpeech) -> str:
    recogniser = hosted.recogniser(())
    assert recogniser
    async with recogniser.stream(conn_options=_ONCE) as stream:
        await asyncio.sleep(0)  # The plugin connects only if its input is still open when it starts.
        stream.end_input()
        async for _ in stream:
            pass
    return recogniser.model


async def _speak(hosted: HostedSpeech) -> str:
    synthesiser = hosted.synthesiser()
    assert synthesiser
    async with synthesiser.stream(conn_options=_ONCE) as stream:
        stream.push_text("Hi.")
        stream.end_input()
        async for _ in stream:
            pass
    return synthesiser.model
