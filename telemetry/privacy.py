"""A turn as it may be kept: masked, or with no words at all."""

import hmac
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

from cachetools import LRUCache, TTLCache

from telemetry.foreign import Event, ForeignSpan
from telemetry.logs import RECENT_DETAILS
from telemetry.masking.details import Context, Detail, Public
from telemetry.masking.name_model import NameModel, load_name_model
from telemetry.masking.recurrence import KnownDetails
from telemetry.redaction import (
    MASKED,
    find_details,
    hide_secrets,
    is_private_field,
    label_details,
    mask,
    mask_keys,
    mask_value,
)
from telemetry.settings import TelemetrySettings
from telemetry.turn import Check, Document, Generation, ToolCall, Turn

_MOST_CALLS, _CALL_MEMORY_S = 500, 1800
_LONGEST_TEXT = 20_000
_STACK_TRACE = "exception.stacktrace"
# The operator or the product wrote these answers, so only a caller's own details can be in them.
_SCRIPTED = ("scripted", "handed_over", "small_talk")


@dataclass
class _Call:
    """What masking remembers of one call. It is held in memory alone."""

    known: KnownDetails = field(default_factory=KnownDetails)
    last_answer: str = ""
    confidential: set[str] = field(default_factory=set)
    found: LRUCache[tuple[str, bool, str], list[Detail]] = field(default_factory=lambda: LRUCache(64))


@dataclass(frozen=True)
class _Masker:
    """Masks the texts of one turn, and learns the details in them as it goes."""

    call: _Call
    secrets: Sequence[str]
    content: bool
    public: Public
    names: NameModel | None
    known_only: bool = False
    """Look for nothing new: the text has been masked before."""

    def caller(self, text: str, prompt: str = "") -> str:
        """For what a caller said, and for what tools were given and returned."""
        return self._mask(text, Context(True, prompt, self.public, self.names))

    def agent(self, text: str) -> str:
        return self._mask(text, Context(False, "", self.public, self.names))

    def scripted(self, text: str) -> str:
        return self._mask(text, Context(False, "", Public(text), self.names))

    def _mask(self, text: str, context: Context) -> str:
        text = self._prepare(text)
        return label_details(text, self._find(text, context)) if text else ""

    def _prepare(self, text: str) -> str:
        if not self.content:
            return ""
        if text in self.call.confidential:
            return MASKED
        text = _encodable(hide_secrets(text, self.secrets))
        return (
            text if len(text) <= _LONGEST_TEXT else re.sub(r"[\w.@ -]{0,80}$", "", text[:_LONGEST_TEXT]) + "…"
        )

    def _find(self, text: str, context: Context) -> list[Detail]:
        if self.known_only:
            return self.call.known.find(text, context)
        key = text, context.strict, context.prompt
        if (details := self.call.found.get(key)) is None:
            details = self.call.found[key] = find_details(text, context)
            self.call.known.learn(text, details, context)
            RECENT_DETAILS.learn(text, details, context)
        return [*details, *self.call.known.find(text, context)]

    def values(self, values: Mapping[str, object]) -> dict[str, Any]:
        """A field's name can give its value away, and the value then counts as a detail of the call."""
        for name, value in values.items():
            if isinstance(value, str | int) and is_private_field(name) and not self.known_only:
                kind = "NAME" if name.endswith("name") else "MASKED"
                detail = Detail(0, len(str(value)), kind, announced=True)
                self.call.known.learn(str(value), [detail], Context(names=self.names))
        return dict(mask_value(values, self.caller)) if self.content else {}

    def error(self, error: str) -> str:
        """A provider's error can quote the request, so it counts as content."""
        return error and (self.agent(error) or "failed")

    def turn(self, turn: Turn, prompt: str) -> Turn:
        answer = self.scripted if turn.status in _SCRIPTED else self.agent
        return replace(
            turn,
            question=self.caller(turn.question, prompt),
            answer=answer(turn.answer),
            topics=tuple(map(self._published, turn.topics if self.content else ())),
            tool_calls=tuple(map(self._tool_call, turn.tool_calls)),
            generations=tuple(map(self._generation, turn.generations)),
            checks=tuple(self._checks(turn.checks)),
            faults=tuple(replace(fault, cause=self.error(fault.cause)) for fault in turn.faults),
        )

    def span(self, span: ForeignSpan) -> ForeignSpan:
        if span.is_livekit:  # Its name and attributes come from a list of harmless ones.
            return replace(span, error=self.error(span.error), events=())
        return replace(
            span,
            name=self.caller(span.name) or "span",
            attributes=self.values(span.attributes),
            events=tuple(map(self._event, span.events if self.content else ())),
            error=span.error and (self.caller(span.error) or "failed"),
        )

    def _event(self, event: Event) -> Event:
        """A stack trace is code, apart from the exception's message, which has a field of its own."""
        name, at, facts = event
        masked = self.values({key: value for key, value in facts.items() if key != _STACK_TRACE})
        if _STACK_TRACE in facts:
            masked[_STACK_TRACE] = self.agent(str(facts[_STACK_TRACE]))
        return self.caller(name), at, masked

    def _published(self, text: str) -> str:
        return _encodable(mask_keys(text, self.secrets)) if self.content else ""

    def _document(self, document: Document) -> Document:
        source, heading, text = map(self._published, (document.source, document.heading, document.text))
        return replace(document, source=source, heading=heading, text=text)

    def _tool_call(self, call: ToolCall) -> ToolCall:
        return replace(
            call,
            arguments=self.values(call.arguments),
            output=self.agent(call.output) if call.name == "query_info" else self.caller(call.output),
            documents=tuple(map(self._document, call.documents)),
        )

    def _generation(self, generation: Generation) -> Generation:
        messages, prompt = [], ""
        for role, text in generation.messages if self.content else ():
            messages.append((role, self.caller(text, prompt) if role == "user" else self.agent(text)))
            prompt = text if role == "assistant" else ""
        output, error = self.agent(generation.output), self.error(generation.error)
        return replace(generation, messages=tuple(messages), output=output, error=error)

    def _checks(self, checks: Sequence[Check]) -> Iterator[Check]:
        """A sentence can end in the middle of a private number, so they are judged as one text."""
        clauses = [self._prepare(check.clause) for check in checks]
        details = self._find(" ".join(clauses), Context(False, "", self.public, self.names))
        start = 0
        for check, clause in zip(checks, clauses, strict=True):
            end = start + len(clause)
            own = [
                Detail(max(detail.start, start) - start, min(detail.end, end) - start, detail.kind)
                for detail in details
                if detail.start < end and detail.end > start
            ]
            shown, start = label_details(clause, own), end + 1
            hidden = [figure for figure in check.unsupported if figure not in shown and (own or not shown)]
            objection = self.error(check.objection)
            for figure in hidden:
                objection = objection.replace(figure, MASKED)
            yield replace(
                check,
                clause=shown,
                unsupported=tuple(
                    MASKED if figure in hidden else self.agent(figure) for figure in check.unsupported
                ),
                objection=objection,
                evidence=self.agent(check.evidence),
            )


def _encodable(text: str) -> str:
    """Half a surrogate pair, as a cut-off stream can leave, is not valid in OTLP."""
    return text.encode(errors="replace").decode()


@dataclass(frozen=True)
class Masked:
    turn: Turn
    spans: tuple[ForeignSpan, ...] = ()
    taught: bool = False
    """The turn revealed a detail that earlier turns of its call may hold."""


class Privacy:
    def __init__(self, settings: TelemetrySettings, key: bytes, secrets: Sequence[str] = ()) -> None:
        """`key` makes pseudonyms that cannot be traced back by trying every phone number."""
        self._settings, self._key, self._secrets = settings, key, secrets
        self._lock = RLock()
        self._calls: TTLCache[str, _Call] = TTLCache(_MOST_CALLS, _CALL_MEMORY_S)

    def name(self, name: str) -> str:
        """Telephone calls are named after the caller's number. Masks would merge them all into one."""
        if re.fullmatch(r"masked-[0-9a-f]{16}", name) or mask(name, self._secrets) == name:
            return name
        return "masked-" + hmac.new(self._key, name.encode(errors="replace"), "sha256").hexdigest()[:16]

    def text(self, text: str, call_id: str = "", public: str = "") -> str:
        """A caller's words, or text that may hold them. What the `public` text holds stays readable."""
        with self._lock:
            call = self._calls.get(call_id) or _Call()
            return self._masker(call, public, self._settings.trace_content).caller(text)

    def error(self, error: str) -> str:
        """A program's message, in which only what looks private is masked."""
        return mask(error, self._secrets) if self._settings.trace_content else ""

    def apply(self, turn: Turn, spans: Sequence[ForeignSpan] = ()) -> Masked:
        with self._lock:
            call = self._calls[turn.call_id] = self._calls.get(turn.call_id) or _Call()
            prompt, call.last_answer = call.last_answer, turn.answer
            learned = call.known.learned
            masker = self._masker(call, public_text(turn), self._settings.trace_content)
            masked = masker.turn(turn, prompt), tuple(map(masker.span, spans))
            taught = call.known.learned > learned
            if turn.confidential:
                call.confidential |= {turn.question, turn.answer} - {""}
                masker = replace(masker, content=False)
            # Once more, so that a detail is masked even ahead of the text that gave it away.
            if taught or turn.confidential:
                masked = masker.turn(turn, prompt), tuple(map(masker.span, spans))
            return Masked(self._anonymous(masked[0]), masked[1], taught)

    def apply_known(self, masked: Masked, call_id: str) -> Masked:
        """An earlier turn, masked further with what its call has revealed since."""
        with self._lock:
            call = self._calls.get(call_id) or _Call()
            masker = _Masker(
                call,
                (),
                self._settings.trace_content,
                Public(public_text(masked.turn)),
                None,
                known_only=True,
            )
            return replace(
                masked, turn=masker.turn(masked.turn, ""), spans=tuple(map(masker.span, masked.spans))
            )

    def unfinished(self, turn: Turn) -> Turn:
        """A question whose answer is still being made. To spare that answer, the name model is not run."""
        with self._lock:
            call = self._calls.get(turn.call_id) or _Call()
            question = ""
            if self._settings.trace_content and not turn.confidential:
                question = _encodable(hide_secrets(turn.question[:_LONGEST_TEXT], self._secrets))
                context = Context(True, call.last_answer, names=self._names(), hurried=True)
                details = find_details(question, context)
                RECENT_DETAILS.learn(
                    question, [d for d in details if d.announced or d.kind != "NAME"], context
                )
                question = label_details(question, [*details, *call.known.find(question, context)])
        bare = Turn(
            turn.trace_id, turn.call_id, turn.number, turn.start, turn.end, question, "", "unavailable", {}
        )
        return self._anonymous(replace(bare, caller_id=turn.caller_id, origin=turn.origin))

    def forget(self, call_id: str) -> None:
        with self._lock:
            for raw_id in [raw_id for raw_id in self._calls if self.name(raw_id) == self.name(call_id)]:
                self._calls.pop(raw_id, None)

    def _names(self) -> NameModel | None:
        return load_name_model(self._settings.name_model)

    def _masker(self, call: _Call, public: str, content: bool) -> _Masker:
        return _Masker(call, self._secrets, content, Public(public), self._names() if content else None)

    def _anonymous(self, turn: Turn) -> Turn:
        listening, speech = turn.listening, turn.speech
        if turn.confidential or not (self._settings.trace_audio and self._settings.trace_content):
            listening = listening and replace(listening, wav=None)
            speech = speech and replace(speech, wav=None)
        call_id, caller_id = self.name(turn.call_id), self.name(turn.caller_id)
        return replace(turn, call_id=call_id, caller_id=caller_id, listening=listening, speech=speech)


def public_text(turn: Turn) -> str:
    """What the documents behind a turn say, which any caller may be read."""
    return "\n".join(f"{document.heading}\n{document.text}" for document in turn.documents)
