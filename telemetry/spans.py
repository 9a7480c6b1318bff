"""One turn as one OTLP trace, in the GenAI conventions and the attributes that MLflow renders."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, SpanKind, StatusCode, set_span_in_context

from telemetry.cost import Cost, Prices
from telemetry.foreign import Event, ForeignSpan
from telemetry.provider import span_id, tool_span_id
from telemetry.summary import UNFINISHED
from telemetry.turn import Check, Document, Generation, Listening, Speech, ToolCall, Turn

FORMAT = 1
INPUTS, OUTPUTS = "mlflow.spanInputs", "mlflow.spanOutputs"
_ERRORS = {"unavailable": "No answer could be given", UNFINISHED: "The process ended during the answer"}
_REASONS_SHOWN = 3
_STAGE_TYPES = {"embed": "EMBEDDING", "encode": "EMBEDDING", "rerank": "RERANKER"}


class _TurnIds(IdGenerator):
    """The call's own trace id, and span ids that follow from it: a turn recorded twice is stored once."""

    trace_id = ""
    next_span_id = 0

    def generate_trace_id(self) -> int:
        return int(self.trace_id, 16)

    def generate_span_id(self) -> int:
        return self.next_span_id


class TraceEncoder:
    """Used by one thread. It has a provider of its own, since it writes spans after the fact, masked."""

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

    def encode(
        self,
        turn: Turn,
        tags: Mapping[str, str],
        scores: Mapping[str, float | bool],
        foreign: Sequence[ForeignSpan] = (),
    ) -> bytes:
        """An OTLP export request with the whole trace; empty if the standard variables sample it out."""
        self._ids.trace_id = turn.trace_id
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
        self._foreign(root, foreign)
        return encode_spans(self._finished.get_finished_spans()).SerializeToString()

    def _span(
        self,
        parent: Span | None,
        name: str,
        span_type: str,
        times: tuple[float, float],
        attributes: Mapping[str, Any],
        error: str = "",
        events: Iterable[Event] = (),
        *,
        identifier: int = 0,
        kind: SpanKind = SpanKind.INTERNAL,
    ) -> Span:
        place = str(len(self._finished.get_finished_spans())) if parent else ""
        self._ids.next_span_id = identifier or span_id(self._ids.trace_id, place)
        span = self._tracer.start_span(
            name,
            set_span_in_context(parent) if parent else Context(),
            kind,
            {"mlflow.spanType": span_type}
            | {
                key: _attribute(value) for key, value in attributes.items() if value not in (None, "", [], {})
            },
            start_time=int(times[0] * 1e9),
        )
        for event, time, details in events:
            span.add_event(event, {key: _attribute(value) for key, value in details.items()}, int(time * 1e9))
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
        error = _ERRORS.get(tags["status"], "")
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
        result: dict[str, Any] = {"status": call.status}
        result |= {"sources": sources} if searched else {"output": call.output}
        if call.confidence is not None:
            result["confidence"] = round(call.confidence, 3)
            result["reasons, in log odds"] = {name: round(weight, 2) for name, weight in call.reasons.items()}
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.arguments": dict(call.arguments),
            "gen_ai.tool.call.result": result,
            "voice_rag.called_by": "model" if call.by_model else "agent, ahead of the model",
        }
        error = call.status if call.status in ("unavailable", "error") else ""
        identifier = tool_span_id(self._ids.trace_id, call.id) if call.id else 0
        tool = self._span(
            root, call.name, "TOOL", (call.start, call.end), attributes, error, identifier=identifier
        )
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
            "gen_ai.usage.cache_creation.input_tokens": generation.cache_write_tokens or None,
            "gen_ai.usage.output_tokens": generation.output_tokens if generation.input_tokens else None,
            "gen_ai.response.time_to_first_chunk": first and round(first - generation.start, 4),
            **_cost(self._prices.generation(generation)),
        }
        name = "discarded draft" if generation.discarded else "answer"
        times = generation.start, generation.end
        self._span(root, name, "CHAT_MODEL", times, attributes, generation.error, kind=SpanKind.CLIENT)

    def _checks(self, root: Span, checks: tuple[Check, ...]) -> None:
        outputs = {"sentences_checked": len(checks), "stopped": [_verdict(c) for c in checks if c.stopped]}
        if scores := [round(check.score, 3) for check in checks if check.score is not None]:
            outputs["scores"] = scores
        self._span(root, "check", "GUARDRAIL", (checks[0].start, checks[-1].end), {OUTPUTS: outputs})

    def _foreign(self, root: Span, spans: Sequence[ForeignSpan]) -> None:
        """A span whose parent is not in the trace goes under the root."""
        own = root.get_span_context()
        present = {span.context.span_id for span in self._finished.get_finished_spans()}
        present |= {span.id for span in spans}
        for span in spans:
            parent_id = span.parent_id if span.parent_id in present else own.span_id
            parent = NonRecordingSpan(SpanContext(own.trace_id, parent_id, False, own.trace_flags))
            attributes = {key: value for key, value in span.attributes.items() if key != "mlflow.spanType"}
            times = span.start, span.end
            self._span(
                parent,
                span.name,
                "TASK",
                times,
                attributes,
                span.error,
                span.events,
                identifier=span.id,
                kind=span.kind,
            )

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
    if turn.flag:
        digest["flag"] = turn.flag
    if turn.status == "answered" and turn.documents and (used := turn.documents[0]).source:
        digest["passage used"] = f"{_citation(used)}: {used.heading.rpartition(' > ')[2]}".removesuffix(": ")
    if turn.topics:
        digest["topics offered"] = "; ".join(turn.topics)
    if searches := [call for call in turn.tool_calls if call.confidence is not None]:
        digest["confidence"] = _confidence(searches[-1])
    if stopped := [check for check in turn.checks if check.stopped]:
        digest["stopped"] = " ".join(
            f"{check.clause} ({check.objection or 'unsupported figure'})" for check in stopped
        )
    if "reply_ms" in tags:
        stages = tags.get("stages_ms", "").replace(" ", ", ").replace("=", " ")
        digest["reply time"] = f"{tags['reply_ms']} ms" + (f" ({stages})" if stages else "")
    return digest | {"cost": f"${float(tags['cost_usd']):.4f}"}


def _confidence(search: ToolCall) -> str:
    weighty = sorted(search.reasons.items(), key=lambda reason: -abs(reason[1]))[:_REASONS_SHOWN]
    reasons = ", ".join(f"{name} {weight:+.1f}" for name, weight in weighty)
    return f"{search.confidence:.0%}" + (f" ({reasons})" if reasons else "")


def _verdict(check: Check) -> dict[str, Any]:
    verdict = {
        "sentence": check.clause,
        "objection": check.objection,
        "figures": list(check.unsupported),
        "evidence": check.evidence,
        "score": check.score and round(check.score, 3),
    }
    return {name: value for name, value in verdict.items() if value not in (None, "", [])}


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
