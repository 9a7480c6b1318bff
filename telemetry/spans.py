"""One turn as one OTLP trace, in the GenAI conventions and the attributes that MLflow renders."""

import base64
import json
import random
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.trace import Span, SpanKind, StatusCode, set_span_in_context

from telemetry.cost import Cost, Prices
from telemetry.turn import Check, Document, Generation, Listening, Speech, ToolCall, Turn

FORMAT = 1
INPUTS, OUTPUTS = "mlflow.spanInputs", "mlflow.spanOutputs"
_STAGE_TYPES = {"embed": "EMBEDDING", "encode": "EMBEDDING", "rerank": "RERANKER"}


class _TurnIds(IdGenerator):
    """The call's own trace id, and span ids that follow from it: a turn recorded twice is stored once."""

    def begin(self, trace_id: str) -> None:
        self._trace_id = int(trace_id, 16)
        self._random = random.Random(trace_id)

    def generate_trace_id(self) -> int:
        return self._trace_id

    def generate_span_id(self) -> int:
        return self._random.randrange(1, 2**64)


class TraceEncoder:
    """Used by one thread. Its provider is not the global one, so no other library's spans pass through."""

    def __init__(self, service_name: str, prices: Prices) -> None:
        self._prices = prices
        self._ids = _TurnIds()
        self._finished = InMemorySpanExporter()
        provider = TracerProvider(
            resource=Resource.create({"service.name": service_name}),
            id_generator=self._ids,
            span_limits=SpanLimits(max_span_attribute_length=SpanLimits.UNSET),
            shutdown_on_exit=False,
        )
        provider.add_span_processor(SimpleSpanProcessor(self._finished))
        self._tracer = provider.get_tracer("voice-rag", str(FORMAT))

    def encode(self, turn: Turn, tags: Mapping[str, str], scores: Mapping[str, float | bool]) -> bytes:
        """An OTLP export request with the whole trace; empty if the standard variables sample it out."""
        self._ids.begin(turn.trace_id)
        self._finished.clear()
        root = self._root(turn, tags, scores)
        if turn.listening:
            self._listening(root, turn.listening, turn.question)
        for call in turn.tool_calls:
            self._tool_call(root, call)
        for generation in turn.generations:
            self._generation(root, generation)
        if turn.checks:
            self._checks(root, turn.checks)
        if turn.speech:
            self._speech(root, turn.speech)
        return encode_spans(self._finished.get_finished_spans()).SerializeToString()

    def _span(
        self,
        parent: Span | None,
        name: str,
        span_type: str,
        times: tuple[float, float],
        attributes: Mapping[str, Any],
        error: str = "",
        events: Iterable[tuple[str, float, Mapping[str, str]]] = (),
    ) -> Span:
        span = self._tracer.start_span(
            name,
            set_span_in_context(parent) if parent else Context(),
            SpanKind.CLIENT if span_type == "CHAT_MODEL" else SpanKind.INTERNAL,
            {"mlflow.spanType": span_type}
            | {
                key: _attribute(value) for key, value in attributes.items() if value not in (None, "", [], {})
            },
            start_time=int(times[0] * 1e9),
        )
        for event, time, details in events:
            span.add_event(event, details, int(time * 1e9))
        span.set_status(StatusCode.ERROR if error else StatusCode.OK, error or None)
        span.end(int(max(times) * 1e9))
        return span

    def _root(self, turn: Turn, tags: Mapping[str, str], scores: Mapping[str, float | bool]) -> Span:
        digest = _digest(turn, tags)
        drafts = [generation for generation in turn.generations if generation.discarded]
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.conversation.id": turn.call_id,
            "gen_ai.input.messages": _messages([("user", turn.question)]),
            "gen_ai.output.messages": _messages([("assistant", turn.answer)], finish_reason="stop"),
            INPUTS: turn.question and {"messages": [{"role": "user", "content": turn.question}]},
            OUTPUTS: turn.answer and {"messages": [{"role": "assistant", "content": turn.answer}], **digest},
            "session.id": turn.call_id,
            "user.id": turn.caller_id,
            "voice_rag.turn": turn.number,
            "voice_rag.discarded_drafts": len(drafts),
            "voice_rag.discarded_cost_usd": sum(self._prices.generation(draft).total for draft in drafts),
            **{f"voice_rag.{stage}_ms": round(ms, 1) for stage, ms in turn.timings_ms.items()},
            **{f"voice_rag.score.{name}": score for name, score in scores.items()},
            **{f"mlflow.traceTag.{name}": value for name, value in tags.items()},
        }
        faults = [
            (f"{fault.stage} failed", fault.time, {"cause": fault.cause, "fallback": fault.fallback})
            for fault in turn.faults
        ]
        error = "No answer could be given" if turn.status == "unavailable" else ""
        return self._span(None, "turn", "AGENT", (turn.start, turn.end), attributes, error, faults)

    def _listening(self, root: Span, listening: Listening, transcript: str) -> None:
        attributes = {
            "gen_ai.request.model": listening.model,
            OUTPUTS: transcript and {"transcript": transcript},
            **_audio(INPUTS, "user", listening.wav),
            **_cost(self._prices.listening(listening)),
        }
        events: list[Any] = [("end of speech", listening.speech_end, {})]
        self._span(root, "listen", "TASK", (listening.start, listening.end), attributes, events=events)

    def _tool_call(self, root: Span, call: ToolCall) -> None:
        searched = call.name == "query_info"
        sources = list(dict.fromkeys(_citation(document) for document in call.documents if document.source))
        result = {"status": call.status} | ({"sources": sources} if searched else {"output": call.output})
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.arguments": dict(call.arguments),
            "gen_ai.tool.call.result": result,
            "voice_rag.called_by": "model" if call.by_model else "agent, ahead of the model",
        }
        error = call.status if call.status in ("unavailable", "error") else ""
        tool = self._span(root, call.name, "TOOL", (call.start, call.end), attributes, error)
        if not searched:
            return
        attributes = {
            "gen_ai.operation.name": "retrieval",
            INPUTS: dict(call.arguments),
            OUTPUTS: json.dumps([_document(document) for document in call.documents], ensure_ascii=False),
        }
        retrieval = self._span(tool, "retrieval", "RETRIEVER", (call.start, call.end), attributes, error)
        start = call.start
        for stage, ms in call.stages_ms.items():
            if stage != "total":
                end = min(start + ms / 1000, call.end)
                self._span(retrieval, stage, _STAGE_TYPES.get(stage, "TASK"), (start, end), {})
                start = end

    def _generation(self, root: Span, generation: Generation) -> None:
        first = generation.first_token
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": generation.provider,
            "gen_ai.request.model": generation.model,
            "gen_ai.input.messages": _messages(generation.messages),
            "gen_ai.output.messages": _messages([("assistant", generation.output)], finish_reason="stop"),
            "gen_ai.usage.input_tokens": generation.input_tokens or None,
            "gen_ai.usage.cache_read.input_tokens": generation.cached_tokens or None,
            "gen_ai.usage.output_tokens": generation.output_tokens if generation.input_tokens else None,
            "gen_ai.response.time_to_first_chunk": first and round(first - generation.start, 4),
            **_cost(self._prices.generation(generation)),
        }
        name = "discarded draft" if generation.discarded else "answer"
        self._span(root, name, "CHAT_MODEL", (generation.start, generation.end), attributes, generation.error)

    def _checks(self, root: Span, checks: tuple[Check, ...]) -> None:
        failed = [{"clause": c.clause, "figures": list(c.unsupported)} for c in checks if c.unsupported]
        attributes = {OUTPUTS: {"clauses_checked": len(checks), "unsupported": failed}}
        self._span(root, "check figures", "GUARDRAIL", (checks[0].start, checks[-1].end), attributes)

    def _speech(self, root: Span, speech: Speech) -> None:
        first_audio_ms = round((speech.first_audio - speech.start) * 1000)
        attributes = {
            "gen_ai.request.model": speech.model,
            INPUTS: {"characters": speech.characters},
            OUTPUTS: {"first_audio_ms": first_audio_ms},
            **_audio(OUTPUTS, "assistant", speech.wav),
            **_cost(self._prices.speech(speech)),
        }
        events: list[Any] = [("first audio", speech.first_audio, {})]
        self._span(root, "speak", "TASK", (speech.start, speech.end), attributes, events=events)


def _digest(turn: Turn, tags: Mapping[str, str]) -> dict[str, str]:
    """What a reviewer sees under the answer, without opening a span."""
    digest = {}
    if turn.status == "answered" and turn.documents:
        best = turn.documents[0]
        digest["best passage"] = f"{_citation(best)}: {best.heading.rpartition(' > ')[2]}".removesuffix(": ")
    if "reply_ms" in tags:
        stages = tags.get("stages_ms", "").replace(" ", ", ").replace("=", " ")
        digest["reply time"] = f"{tags['reply_ms']} ms" + (f" ({stages})" if stages else "")
    return digest | {"cost": f"${float(tags['cost_usd']):.4f}"}


def _attribute(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _messages(messages: Iterable[tuple[str, str]], **more: str) -> list[dict[str, Any]]:
    return [
        {"role": role, "parts": [{"type": "text", "content": text}], **more}
        for role, text in messages
        if text
    ]


def _cost(cost: Cost) -> dict[str, Any]:
    parts = {"input_cost": cost.input, "output_cost": cost.output, "total_cost": cost.total}
    return {"mlflow.llm.cost": parts} if cost.total else {}


def _audio(attribute: str, role: str, wav: bytes | None) -> dict[str, Any]:
    if not wav:
        return {}
    part = {"type": "input_audio", "input_audio": {"data": base64.b64encode(wav).decode(), "format": "wav"}}
    return {attribute: {"messages": [{"role": role, "content": [part]}]}, "mlflow.message.format": "openai"}


def _citation(document: Document) -> str:
    return PurePath(document.source).name + (f", page {document.page}" if document.page else "")


def _document(document: Document) -> dict[str, Any]:
    metadata = {
        "doc_uri": document.source if "://" in document.source else _citation(document),
        "source": document.source,
        "page": document.page,
        "heading": document.heading,
        "score": round(document.score, 4),
    }
    return {
        "id": document.id,
        "page_content": document.text,
        "metadata": {name: value for name, value in metadata.items() if value not in (None, "")},
    }
