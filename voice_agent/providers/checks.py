"""Asks each hosted provider whether our key and model are good, since a fallback would hide it."""

import asyncio
import datetime
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import httpx
from livekit.agents import APIConnectOptions, APIError, APIStatusError

from voice_agent.providers.connections import Connections
from voice_agent.providers.failures import cause_of

if TYPE_CHECKING:
    from voice_agent.runtime import Runtime

_SECONDS = 4
_ONCE = APIConnectOptions(max_retry=0, timeout=_SECONDS)
_NOTICE = datetime.timedelta(days=60)


@dataclass(frozen=True)
class Finding:
    part: str
    verdict: Literal["ok", "warning", "failed"]
    """An outage is a warning, since the embedded part covers for it. A wrong setting has failed."""
    detail: str


async def check_providers(runtime: Runtime, *, speech: bool) -> list[Finding]:
    settings, extensions = runtime.settings, runtime.extensions
    connections = Connections(runtime)
    checks: list[Awaitable[Finding]] = []
    if runtime.has_model and not extensions.llm:
        checks.append(_check_model(runtime))
    if speech and settings.cartesia_api_key and not extensions.stt:
        checks.append(_check_cartesia("Speech to text", "VOICE_RAG_STT_MODEL", lambda: _listen(connections)))
    if speech and settings.cartesia_api_key and not extensions.tts:
        names = "VOICE_RAG_TTS_MODEL and VOICE_RAG_CARTESIA_VOICE"
        checks.append(_check_cartesia("Text to speech", names, lambda: _speak(connections)))
    try:
        return await asyncio.gather(*checks)
    finally:
        await connections.aclose()


async def _check_model(runtime: Runtime) -> Finding:
    settings, part = runtime.settings, "Answer"
    name, host = settings.llm_model, httpx.URL(settings.openai_url).host
    headers = {"Authorization": f"Bearer {settings.openai_key}"}
    async with httpx.AsyncClient(
        base_url=settings.openai_url, headers=headers, timeout=_SECONDS, verify=runtime.tls
    ) as client:
        try:
            response = await client.get("models")
            listed = (
                {model["id"]: model for model in response.json().get("data") or ()}
                if response.is_success
                else {}
            )
            if name not in listed and response.status_code != 401:
                # Gateways and restricted keys list nothing, and some servers take any name: ask it.
                question = [{"role": "user", "content": "Say ok."}]
                response = await client.post("chat/completions", json={"model": name, "messages": question})
        except httpx.HTTPError:
            return Finding(part, "warning", f"{host} does not answer; the quoting answerer will stand in.")
        except ValueError, AttributeError, KeyError:
            return Finding(part, "failed", f"{host} is no OpenAI-compatible API: check OPENAI_BASE_URL.")
    if response.status_code == 401:
        return Finding(part, "failed", f"{host} refused the key: check OPENAI_API_KEY.")
    if response.status_code in (400, 403, 404, 410):
        fix = (
            f"one of {', '.join(sorted(listed)[:8])}"
            if listed
            else "one that it has, and check OPENAI_BASE_URL"
        )
        return Finding(
            part, "failed", f"{host} does not serve the model {name}: set VOICE_RAG_LLM_MODEL to {fix}."
        )
    if not response.is_success:
        return Finding(
            part,
            "warning",
            f"{host} answers HTTP {response.status_code}; the quoting answerer will stand in.",
        )
    return _shutdown_finding(name, str(listed.get(name, {}).get("shutdown_date") or "")[:10])


def _shutdown_finding(name: str, day: str) -> Finding:
    today, fix = datetime.date.today(), "set VOICE_RAG_LLM_MODEL to a newer model"
    if day and day <= today.isoformat():
        return Finding("Answer", "failed", f"{name} was shut down on {day}: {fix}.")
    if day and day <= (today + _NOTICE).isoformat():
        return Finding("Answer", "warning", f"{name} shuts down on {day}: {fix}.")
    return Finding("Answer", "ok", f"{name}, until {day}" if day else name)


async def _check_cartesia(part: str, setting_names: str, attempt: Callable[[], Awaitable[str]]) -> Finding:
    try:
        async with asyncio.timeout(_SECONDS):
            return Finding(part, "ok", f"Cartesia {await attempt()}")
    except (APIError, TimeoutError) as error:
        status = error.status_code if isinstance(error, APIStatusError) else 0
        if status in (401, 403):
            return Finding(part, "failed", "Cartesia refused the key: check CARTESIA_API_KEY.")
        if status in (400, 404, 422):
            return Finding(
                part, "failed", f"Cartesia does not serve that model or voice: check {setting_names}."
            )
        return Finding(part, "warning", f"Cartesia: {cause_of(error)}; the embedded model will stand in.")


async def _listen(connections: Connections) -> str:
    recogniser = connections.recogniser(())
    assert recogniser
    async with recogniser.stream(conn_options=_ONCE) as stream:
        await asyncio.sleep(0)  # The plugin connects only if its input is still open when it starts.
        stream.end_input()
        async for _ in stream:
            pass
    return recogniser.model


async def _speak(connections: Connections) -> str:
    synthesiser = connections.synthesiser()
    assert synthesiser
    async with synthesiser.stream(conn_options=_ONCE) as stream:
        stream.push_text("Hi.")
        stream.end_input()
        async for _ in stream:
            pass
    return synthesiser.model
