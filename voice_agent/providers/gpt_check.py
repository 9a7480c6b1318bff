"""Sends the model one request shaped like a turn's, since a fallback would hide a wrong setting."""

import asyncio
import datetime
import ssl
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

import httpx
from livekit.agents import APIConnectOptions, APIError, APIStatusError, llm

from voice_agent.providers.failures import Finding, cause_of
from voice_agent.providers.gpt import Access, chat_model, ways_to_ask
from voice_agent.providers.hedge import ModelHealth
from voice_agent.settings.call import CallSettings

_PART = "Answer"
_SECONDS = 4
_NOTICE = datetime.timedelta(days=60)
_STAND_IN = "the quoting answerer will stand in until it does"


@dataclass(frozen=True)
class Trial:
    finding: Finding
    access: Access
    """The way of asking that this model accepts, which its name does not always tell."""
    reply: str = ""


async def check_model(
    settings: CallSettings, tls: ssl.SSLContext, prompt: llm.ChatContext, tools: Sequence[llm.Tool]
) -> Trial:
    listing = asyncio.create_task(_shutdown_dates(settings, tls))
    ways, errors = ways_to_ask(settings), []
    for access in ways:
        try:
            reply = await _reply(settings, tls, access, prompt, tools)
        except (APIError, TimeoutError) as error:
            errors.append(error)
            if "reasoning" not in _message(error).lower():
                break
        else:
            day = (await listing).get(settings.llm_model, "")
            return Trial(_shutdown_finding(settings.llm_model, day), access, reply)
    return Trial(_finding_for(errors[0], settings, await listing), ways[0])


async def _reply(
    settings: CallSettings,
    tls: ssl.SSLContext,
    access: Access,
    prompt: llm.ChatContext,
    tools: Sequence[llm.Tool],
) -> str:
    """As much as comes in time."""
    seconds = max(_SECONDS, settings.llm_patience)
    parts: list[str] = []
    async with AsyncExitStack() as opened:
        model = chat_model(settings, tls, access, ModelHealth(seconds), opened)
        options = APIConnectOptions(max_retry=0, timeout=seconds)
        try:
            async with (
                asyncio.timeout(seconds),
                model.chat(chat_ctx=prompt, tools=list(tools), conn_options=options) as reply,
            ):
                async for chunk in reply:
                    if chunk.delta and chunk.has_response():
                        parts.append(chunk.delta.content or "")
        except TimeoutError:
            if not parts:
                raise
    if not parts:
        raise APIStatusError("The reply was empty", status_code=200)
    return "".join(parts)


async def _shutdown_dates(settings: CallSettings, tls: ssl.SSLContext) -> dict[str, str]:
    """By model. Gateways and restricted keys list nothing."""
    headers = {"Authorization": f"Bearer {settings.openai_key}"}
    async with httpx.AsyncClient(
        base_url=settings.openai_url, headers=headers, timeout=_SECONDS, verify=tls
    ) as client:
        with suppress(httpx.HTTPError, ValueError, AttributeError, KeyError, TypeError):
            models = (await client.get("models")).json()["data"]
            return {model["id"]: str(model.get("shutdown_date") or "")[:10] for model in models}
    return {}


def _message(error: Exception) -> str:
    """The provider's own words, on one line."""
    body = error.body if isinstance(error, APIStatusError) else None
    said = str(body.get("message") or "") if isinstance(body, dict) else ""
    return " ".join("".join(c if c.isprintable() else " " for c in said).split())[:300]


def _finding_for(error: Exception, settings: CallSettings, listed: dict[str, str]) -> Finding:
    name, host = settings.llm_model, httpx.URL(settings.openai_url).host
    status = error.status_code if isinstance(error, APIStatusError) else 0
    message, cause = _message(error), cause_of(error)
    said = f' It said: "{message}"' if message else ""
    if status == 401:
        problem = "refused the key: check OPENAI_API_KEY"
    elif cause.startswith("out of credit"):
        problem = "says that the account is out of credit: add some, or unset OPENAI_API_KEY"
    elif status in (400, 422) and "reasoning" in message.lower():
        problem = f"refuses the reasoning effort for {name}: change or unset VOICE_RAG_REASONING_EFFORT"
    elif status in (400, 422, 500, 501) and "tool" in message.lower():
        problem = f"refuses tool calls for {name}: set VOICE_RAG_LLM_MODEL to a model that makes them"
    elif status in (400, 403, 404, 410, 422):
        choice = (
            f"one of {', '.join(sorted(listed)[:8])}"
            if listed
            else "one that it has, and check OPENAI_BASE_URL"
        )
        problem = f"does not serve the model {name}: set VOICE_RAG_LLM_MODEL to {choice}"
    elif status in (200, 405):
        problem = "is no OpenAI-compatible API: check OPENAI_BASE_URL"
    else:
        return Finding(_PART, "warning", f"{host} does not answer ({cause}); {_STAND_IN}.{said}")
    return Finding(_PART, "failed", f"{host} {problem}.{said}")


def _shutdown_finding(name: str, day: str) -> Finding:
    today, fix = datetime.date.today(), "set VOICE_RAG_LLM_MODEL to a newer model"
    if day and day <= today.isoformat():
        return Finding(_PART, "failed", f"{name} was shut down on {day}: {fix}.")
    if day and day <= (today + _NOTICE).isoformat():
        return Finding(_PART, "warning", f"{name} shuts down on {day}: {fix}.")
    return Finding(_PART, "ok", f"{name}, until {day}" if day else name)
