"""One turn, in order: triage, search, reuse, write, check, speak."""

from contextlib import nullcontext

from voice_agent.turn import offers, query_info, quoting, triage
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.reading import Reading
from voice_agent.turn.reuse import Reuse
from voice_agent.turn.tool_contract import LONGEST_QUERY
from voice_agent.turn.writing import Writer


async def answer(conversation: Conversation, parts: Parts, line: Line) -> Outcome:
    """What to say to the caller's latest words.

    A model's sentences go down the line one by one as they pass the check. Whatever else the outcome's text
    holds is said when this returns.
    """
    if len(conversation.words) > LONGEST_QUERY:
        return Outcome("declined", parts.playbook.phrases.too_long)

    # Triage: danger, a person, a control phrase or a pinned answer needs no search.
    reading = await triage.read(conversation, parts)
    offer = await offers.standing(conversation, parts)
    outcome = await triage.respond(reading, conversation, parts, line, offer_stands=offer is not None)
    if not outcome and offer:
        outcome = await offers.settle(offer, conversation, parts, line)
    if not outcome:
        outcome = await _from_documents(conversation, parts, line, reading)
    if offer:
        outcome = offers.followed(offer, outcome)
    return await triage.conclude(outcome, reading, conversation, parts)


async def _from_documents(conversation: Conversation, parts: Parts, line: Line, reading: Reading) -> Outcome:
    reuse, opening = await Reuse.look_up(conversation, parts), reading.sympathy
    async with Writer(parts.model, conversation, parts, line) if parts.model else nullcontext() as writer:
        # Search. Unless a stored answer may serve, GPT is asked before the passages are reranked.
        early = writer.ask_early if writer and not reuse.candidates else None
        search = await query_info.search(
            parts.library, conversation.words, conversation.history, preview=early
        )
        if not writer:
            search = await query_info.for_trouble(parts.library, reading.trouble, search)
        line.note(search)
        evidence = search.evidence

        # Reuse.
        if outcome := await reuse.stored_answer(evidence):
            return outcome.opened_with(opening)

        # Write, check and speak. With the index down, only other tools give GPT something to go on.
        if writer and (evidence.status != "unavailable" or writer.has_other_tools):
            outcome = await writer.write(search, opening)
        else:
            outcome = await quoting.reply(conversation, evidence, parts, line)
    return reuse.offered_to_others(outcome, evidence).opened_with(opening)
