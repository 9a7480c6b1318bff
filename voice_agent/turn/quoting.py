"""The quoting answerer: it reads out the sentences that answer, offers topics, or says no."""

import time
from decimal import ROUND_HALF_UP, Decimal, localcontext

from retrieval.types import Evidence
from telemetry.turn import Generation
from voice_agent.english.figures import SIGNS, Figure, read_figures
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
    if "needs_arithmetic" in evidence.reasons and (share := _share_asked_for(conversation.words)):
        return Outcome("small_talk", phrases.share.format(**share))  # No document is its source.
    opening = phrases.cannot_see_account if evidence.is_personal else ""
    if evidence.topics:
        return offers.make(evidence.topics, conversation, phrases).opened_with(opening)
    if quote := await parts.library.quote(conversation.words, evidence, conversation.history):
        text = f"{quote.text} {phrases.rest_not_found}" if evidence.is_partial else quote.text
        return Outcome("answered", text, quote.passage, is_general=True).opened_with(opening)
    return Outcome("declined", opening or phrases.not_found)


def _share_asked_for(words: str) -> dict[str, str] | None:
    """The parts of the reply to "What is 3.5% of 300 thousand?". With any other figure, it is another sum."""
    match read_figures(words):
        case [Figure(unit="percent", value=Decimal() as rate), Figure(unit=unit, value=Decimal() as whole)]:
            sign = SIGNS.get(unit, "")
            with localcontext(rounding=ROUND_HALF_UP):
                result = f"{sign}{rate * whole / 100:,.2f}".removesuffix(".00")
            return {"rate": f"{rate:f}%", "amount": f"{sign}{whole.normalize():,f}", "result": result}
    return None
