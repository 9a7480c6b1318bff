"""A turn as it may be kept: masked, or with no words at all."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from telemetry.redaction import mask, mask_value
from telemetry.turn import Check, Document, Generation, ToolCall, Turn


@dataclass(frozen=True)
class Privacy:
    key: bytes
    """Makes pseudonyms that cannot be traced back by trying every phone number."""
    secrets: Sequence[str] = ()
    content: bool = True
    audio: bool = False

    def apply(self, turn: Turn) -> Turn:
        listening, speech = turn.listening, turn.speech
        if not (self.audio and self.content):
            listening = listening and replace(listening, wav=None)
            speech = speech and replace(speech, wav=None)
        return replace(
            turn,
            call_id=self.name(turn.call_id),
            caller_id=self.name(turn.caller_id),
            question=self.text(turn.question),
            answer=self.text(turn.answer),
            listening=listening,
            speech=speech,
            tool_calls=tuple(map(self._tool_call, turn.tool_calls)),
            generations=tuple(map(self._generation, turn.generations)),
            checks=self._checks(turn.checks),
            faults=tuple(replace(fault, cause=self._error(fault.cause)) for fault in turn.faults),
        )

    def text(self, text: str) -> str:
        # Half a surrogate pair, as a cut-off stream can leave, is not valid in OTLP.
        return mask(text, self.secrets).encode(errors="replace").decode() if self.content else ""

    def _error(self, error: str) -> str:
        """A provider's error can quote the request, so it counts as content."""
        return error and (self.text(error) or "failed")

    def name(self, name: str) -> str:
        """Telephone calls are named after the caller's number. Masks would merge them all into one."""
        if mask(name, self.secrets) == name:
            return name
        return "masked-" + hmac.new(self.key, name.encode(), "sha256").hexdigest()[:16]

    def _tool_call(self, call: ToolCall) -> ToolCall:
        arguments: Mapping[str, object] = mask_value(call.arguments, self.secrets) if self.content else {}
        documents = tuple(map(self._document, call.documents))
        return replace(call, arguments=arguments, output=self.text(call.output), documents=documents)

    def _document(self, document: Document) -> Document:
        source, heading, text = map(self.text, (document.source, document.heading, document.text))
        return replace(document, source=source, heading=heading, text=text)

    def _generation(self, generation: Generation) -> Generation:
        return replace(
            generation,
            messages=tuple((role, self.text(text)) for role, text in generation.messages if self.content),
            output=self.text(generation.output),
            error=self._error(generation.error),
        )

    def _checks(self, checks: tuple[Check, ...]) -> tuple[Check, ...]:
        """A clause can end in the middle of a private number, so clauses are judged as one text."""
        whole = " ".join(check.clause for check in checks)
        shown = self.text(whole)

        def if_shown(text: str) -> str:
            return text if shown == whole or shown.count(text) == whole.count(text) > 0 else "[MASKED]"

        return tuple(
            replace(check, clause=if_shown(check.clause), unsupported=tuple(map(if_shown, check.unsupported)))
            for check in checks
        )
