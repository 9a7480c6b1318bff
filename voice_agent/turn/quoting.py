"""The quoting answerer: it reads out the sentences that answer, offers topics, or says no."""

import time

from retrieval.types import Evidence
from telemetry.turn import Generation
from voice_agent.turn import offers
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.steps import WritingBegan

MODEL = "quoting answerer"


async def reply(conversation: Conversation, evidence: Evidence, parts: Parts, line: Line) -> Outcome:
    start = time.time()
    line.note(WritingBegan(start))
    outcome = await _outcome(conversation, evidence, parts)
    line.note(Generation(start, time.time(), MODEL, "voice-rag", output=outcome.text))
    return outcome


async def _outcome(conversation: Conversation, evidence: Evidence, parts: Parts) -> Outcome:
    phrases = parts.playbook.phrases
    if evidence.status == "unavailable":
        return Outcome("unavailable", phrases.cannot_reach_documents)
    if evidence.topics:
        return offers.make(evidence.topics, conversation, phrases)
    if quote := await parts.library.quote(conversation.words, evidence, conversation.history):
        text = f"{quote.text} {phrases.rest_not_found}" if evidence.is_partial else quote.text
        return Outcome("answered", text, quote.passage, is_general=True)
    return Outcome("declined", phrases.not_found)
