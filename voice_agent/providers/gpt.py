"""GPT, or any server that speaks OpenAI's API, through LiveKit's plugin."""

import ssl
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

import httpx
from livekit.agents import NOT_GIVEN, llm
from livekit.agents.inference.llm import supports_prompt_cache_breakpoints
from livekit.plugins import openai
from openai import AsyncOpenAI
from openai.types import Reasoning

from voice_agent.providers.hedge import ModelHealth
from voice_agent.settings.call import CallSettings, Effort

_LONGEST_ANSWER = 400
"""Tokens."""
_LONGEST_REST = 300
"""Seconds of a `Retry-After` that are honoured."""


@dataclass(frozen=True)
class Access:
    """A way of asking the model."""

    effort: Effort | None
    responses: bool = False
    """Through the Responses API, where Chat Completions is the usual way."""


def ways_to_ask(settings: CallSettings) -> list[Access]:
    """Best first. From GPT-5.6, Chat Completions takes tools only at effort `none`, which some lack."""
    if chosen := settings.reasoning_effort:
        return [Access(chosen), Access(chosen, responses=True)]
    guessed = Access(settings.effort)
    return list(dict.fromkeys([guessed, Access("none"), Access("low", responses=True)]))


def chat_model(
    settings: CallSettings, tls: ssl.SSLContext, access: Access, health: ModelHealth, opened: AsyncExitStack
) -> llm.LLM[Any]:
    """Its connections close with `opened`."""

    async def note_retry_after(response: httpx.Response) -> None:
        """LiveKit's errors drop the response's headers."""
        seconds = response.headers.get("retry-after", "")
        if response.status_code in (429, 503) and seconds.replace(".", "", 1).isdecimal():
            health.rests_until = time.monotonic() + min(float(seconds), _LONGEST_REST)

    client = AsyncOpenAI(
        api_key=settings.openai_key,
        base_url=settings.openai_url,
        max_retries=0,
        http_client=httpx.AsyncClient(  # type: ignore[arg-type]  # The plugin needs this httpx.
            verify=tls,
            limits=httpx.Limits(keepalive_expiry=120),
            event_hooks={"response": [note_retry_after]},
        ),
    )
    opened.push_async_callback(client.close)
    # Left to itself, OpenAI charges to cache each prompt up to its last message, which we never repeat.
    caches = (
        supports_prompt_cache_breakpoints(settings.llm_model) and client.base_url.host == "api.openai.com"
    )
    caching: Any = {"mode": "explicit"} if caches else NOT_GIVEN
    if access.responses:
        return openai.responses.LLM(
            model=settings.llm_model,
            client=client,
            use_websocket=False,
            reasoning=Reasoning(effort=access.effort),
            store=False,  # Otherwise OpenAI keeps each call's words.
            prompt_cache_options=caching,
        )
    return openai.LLM(
        model=settings.llm_model,
        client=client,
        reasoning_effort=access.effort or NOT_GIVEN,
        # Hidden reasoning counts against the limit.
        max_completion_tokens=_LONGEST_ANSWER if access.effort == "none" else NOT_GIVEN,
        prompt_cache_options=caching,
    )
