"""A turn's dealings with stored answers: it may be given one, or leave one for later callers."""

import datetime
from dataclasses import dataclass, replace
from typing import Self

from retrieval.types import Evidence
from voice_agent.english.utterance import has_caller_detail
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Parts
from voice_agent.turn.sameness import Answer, Gist, Key, digest, key_for, may_be_stored


@dataclass(frozen=True)
class Reuse:
    conversation: Conversation
    parts: Parts
    gist: Gist | None
    candidates: list[Answer]
    """Stored answers to questions like this one. Only the search can tell whether one serves."""

    @classmethod
    async def look_up(cls, conversation: Conversation, parts: Parts) -> Self:
        # An answer that may depend on this caller is neither reused nor stored.
        store = None if any(map(has_caller_detail, conversation.caller_said)) else parts.answers
        gist = await store.gist(conversation.words) if store else None
        return cls(conversation, parts, gist, store.like(gist) if store and gist else [])

    async def stored_answer(self, evidence: Evidence) -> Outcome | None:
        store = self.parts.answers
        key = self._key(evidence) if self.candidates else None
        if not (store and key and (stored := await store.first_to_serve(self.candidates, key))):
            return None
        source = next((each for each in evidence.passages if each.id == stored.source), None)
        return Outcome("answered", stored.text, source, reused=stored) if source else None

    def offered_to_others(self, outcome: Outcome, evidence: Evidence) -> Outcome:
        """Marks an answer as reusable if it came from these passages and this question alone."""
        if not (outcome.is_general and outcome.source) or self.conversation.transcript:
            return outcome
        key = self._key(evidence)
        if not (key and may_be_stored(outcome.text, self.conversation.words, evidence.passages)):
            return outcome
        # Where the model preferred another passage to the search's, one of them misread the question.
        key = replace(key, is_sure=key.is_sure and outcome.source.id == evidence.passages[0].id)
        answer = Answer(key, outcome.text, outcome.source.id, is_quote=self.parts.model is None)
        return replace(outcome, reusable=answer)

    def _key(self, evidence: Evidence) -> Key | None:
        parts, playbook = self.parts, self.parts.playbook
        model = parts.model and (parts.model.hedge.model.model, [tool.id for tool in parts.model.tools])
        # An answer may depend on the date, as between two versions of a policy.
        circumstances = [parts.scope, parts.settings.filter, playbook.persona, playbook.version, model]
        circumstances.append(datetime.date.today())
        return (
            key_for(self.gist, self.conversation.words, evidence, digest(circumstances))
            if self.gist
            else None
        )
