"""Asks the model's provider whether our key and model are good, since a fallback would hide it."""

import datetime
import ssl

import httpx

from voice_agent.providers.failures import Finding
from voice_agent.settings.call import CallSettings

_SECONDS = 4
_NOTICE = datetime.timedelta(days=60)


async def check_model(settings: CallSettings, tls: ssl.SSLContext) -> Finding:
    part = "Answer"
    name, host = settings.llm_model, httpx.URL(settings.openai_url).host
    headers = {"Authorization": f"Bearer {settings.openai_key}"}
    async with httpx.AsyncClient(
        base_url=settings.openai_url, headers=headers, timeout=_SECONDS, verify=tls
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
