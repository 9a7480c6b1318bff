"""Simulated OpenAI: the model list, and streamed Chat Completions with tool calls, and Responses in text."""

import asyncio
import json
import re
import secrets
from dataclasses import dataclass

from aiohttp import web

from tests.fakes.rewording import reworded

KEY = "sk-simulated-openai-key"
_CALL_TOKENS = 8
"""The name and braces around a tool call's arguments."""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str


def tokens(text):
    return re.findall(r"\s*(?:[A-Za-z']{1,8}|\d{1,3}|[^\sA-Za-z\d])", text)


def call_seconds(profile, question):
    return (_CALL_TOKENS + len(tokens(question))) / profile.tokens_a_second


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)


def _error(status, code, headers=None, kind="invalid_request_error", message=""):
    body = {"error": {"message": message or code, "type": kind, "param": None, "code": code}}
    return web.json_response(body, status=status, headers=headers)


class Gpt:
    """Searches if it has no passages, and otherwise rewords sentences of those that it was sent.

    `script` holds replies (text or a `Call`) to give first. `fault` is an HTTP status, no_credit, hang,
    hang_once, cut, cut_cleanly, stall, malformed or endless.
    """

    def __init__(self, profile):
        self.profile, self.fault, self.script = profile, None, []
        self.models = {"gpt-5.6-luna": None}
        self.aliases = {}
        """A gateway's names, and the model behind each."""
        self.requests = []

    async def list_models(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401, "invalid_api_key")
        data = [
            {"id": name, "object": "model", "created": 0, "owned_by": "openai", "shutdown_date": day}
            for name, day in self.models.items()
        ]
        return web.json_response({"object": "list", "data": data})

    async def respond(self, request):
        """The Responses API, which takes tools at any effort."""
        body = await request.json()
        self.requests.append(body)
        usage = {"input_tokens": len(str(body)) // 4, "output_tokens": 9, "total_tokens": 9}
        reply = {"id": "resp_1", "output": [], "usage": usage}
        words = tokens(self.script.pop(0) if self.script else "Ok.")
        events = [
            {"type": "response.created", "response": reply},
            *({"type": "response.output_text.delta", "delta": word} for word in words),
            {"type": "response.completed", "response": reply},
        ]
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return web.Response(text=stream, content_type="text/event-stream")

    async def complete(self, request):
        try:
            return await self._complete(request)
        except ConnectionResetError:  # A draft was cancelled.
            return web.Response()

    async def _complete(self, request):
        loop, fault = asyncio.get_running_loop(), self.fault
        arrived, body = loop.time(), await request.json()
        self.requests.append(body)
        if refusal := self._refusal(request, body, fault):
            return refusal
        if fault in ("hang", "hang_once"):
            self.fault = None if fault == "hang_once" else fault
            await asyncio.Event().wait()
        question, step, reply = self._decide(body, fault)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        header = {"id": f"chatcmpl-{secrets.token_hex(8)}", "object": "chat.completion.chunk", "created": 0}

        async def send(delta=None, finish=None, **more):
            choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
            chunk = {**header, "model": body["model"], "choices": choices, **more}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        first_token = arrived + self.profile.wait_for_first_token(question, step)
        await asyncio.sleep(first_token - loop.time())
        await send({"role": "assistant", "content": ""})
        if isinstance(reply, Call):
            opening = {"index": 0, "id": f"call_{secrets.token_hex(8)}", "type": "function"}
            await send({"tool_calls": [{**opening, "function": {"name": reply.name, "arguments": ""}}]})
            await asyncio.sleep(call_seconds(self.profile, question))
            await send({"tool_calls": [{"index": 0, "function": {"arguments": reply.arguments}}]})
            pieces = tokens(reply.arguments)
        else:
            pieces = tokens(reply)
            for place, piece in enumerate(pieces):
                await asyncio.sleep(first_token + place / self.profile.tokens_a_second - loop.time())
                if fault in ("cut", "cut_cleanly", "stall") and place == 12:
                    await (asyncio.Event().wait() if fault == "stall" else asyncio.sleep(0.05))
                    if fault == "cut":
                        request.transport.abort()
                    return response
                await send({"content": piece})
        await send({}, "tool_calls" if isinstance(reply, Call) else "stop")
        sent = prompt_tokens(body)
        await send(
            usage={
                "prompt_tokens": sent,
                "completion_tokens": len(pieces),
                "total_tokens": sent + len(pieces),
            }
        )
        await response.write(b"data: [DONE]\n\n")
        return response

    def _refusal(self, request, body, fault):
        called = {call["id"] for message in body["messages"] for call in message.get("tool_calls") or ()}
        if fault == 401 or request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401, "invalid_api_key")
        if fault == 404 or body["model"] not in self.models:
            return _error(404, "model_not_found")
        if called != {message["tool_call_id"] for message in body["messages"] if message["role"] == "tool"}:
            return _error(400, "each tool call needs its result")
        if message := _unsupported(self.aliases.get(body["model"], body["model"]), body):
            return _error(400, "unsupported_value", message=message)
        if fault == "no_credit":
            return _error(429, "credit_balance_exhausted", kind="insufficient_quota")
        if fault == 429:
            return _error(429, "rate_limit_exceeded", {"Retry-After": "2"})
        return _error(500, "server_error") if fault == 500 else None

    def _decide(self, body, fault):
        messages = body["messages"]
        at = max(place for place, message in enumerate(messages) if message["role"] == "user")
        question = _text(messages[at])
        beside = [m for m in messages[max(1, at - 1) :] if m["role"] != "user"]
        material = [_text(m) for m in beside if m["role"] == "tool" or len(_text(m).split()) > 100]
        may_call = body.get("tools") and body.get("tool_choice") != "none"
        search = Call("query_info", json.dumps({"query": question}))
        if self.script:
            return question, "answer", self.script.pop(0)
        if fault == "endless" or (may_call and not material):
            return question, "search", search
        if fault == "malformed" and may_call:
            return question, "search", Call("query_info", '{"qu')
        if may_call and len(material) == 1 and self.profile.needs_second_search(question):
            return question, "second search", search
        return question, "answer", self._answer(question, material)

    def _answer(self, question, material):
        """Two or three ordinary sentences; in a third of answers the first has no comma."""
        draw = self.profile.draw(question, "wording")
        comma, count = draw.random() > 1 / 3, draw.choice([2, 3])
        text = "\n".join(material).replace("\\n", "\n")
        found = dict.fromkeys(
            re.findall(r"(?:(?<=[.?\"] )|(?<=[\n\"])|^)[A-Z][\w ,'’$%()-]{40,170}\.(?=[\s\"]|$)", text)
        )
        asked = set(re.findall(r"\w{4,}", question.lower()))
        ranked = sorted(found, key=lambda sentence: -len(asked & set(re.findall(r"\w+", sentence.lower()))))
        if not ranked:
            return "The documents don't say anything about that."
        first = next((sentence for sentence in ranked if (", " in sentence) == comma), ranked[0])
        chosen = [first, *[sentence for sentence in ranked if sentence != first][: count - 1]]
        return " ".join(reworded(sentence, draw) for sentence in chosen)


def _unsupported(model, body):
    """What the real services answer with HTTP 400, by their own docs and their users' reports."""
    effort, calls = (
        body.get("reasoning_effort"),
        [c for m in body["messages"] for c in m.get("tool_calls") or ()],
    )
    if model == "gpt-6.1-sol" and effort == "none":
        return "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    if model.startswith(("gpt-5.6", "gpt-6")) and body.get("tools") and effort != "none":
        return f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions."
    if model.startswith("mistral") and not all(re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]) for call in calls):
        return "Tool call id must be a-z, A-Z, 0-9, with a length of 9."
    if model.startswith("gemini-3") and not all(call.get("extra_content") for call in calls):
        return "Function call is missing a thought_signature in functionCall parts."
    if model.startswith("gemma") and body.get("tools"):
        return f"{model} does not support tools"
    return ""


def prompt_tokens(body):
    return len(json.dumps([body["messages"], body.get("tools")], ensure_ascii=False)) // 4
