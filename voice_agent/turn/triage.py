"""Words that need no search: someone in danger, a person, a pinned answer, a control phrase."""

import asyncio
from dataclasses import replace

from voice_agent.english.choices import Choice, choice_in
from voice_agent.english.examples import Intent
from voice_agent.english.phrases import Phrases
from voice_agent.turn import control, disclosures, handover
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.intents import DANGERS
from voice_agent.turn.likeness import Pinned
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.pending import Asked, Suggestion
from voice_agent.turn.pinned import Match
from voice_agent.turn.reading import Reading

_FLAGS = {Intent.CRISIS: "Talk of suicide or self-harm", Intent.EMERGENCY: "An emergency"}
_REPLIES = (Intent.YES, Intent.NO, Intent.OKAY, Intent.UNSURE, Intent.GO_AHEAD)
_MISSES = ("declined", "unavailable")
_MOST_STRAY_TURNS = 6


async def read(conversation: Conversation, parts: Parts) -> Reading:
    return await asyncio.to_thread(Reading.of, conversation, parts.triage, parts.playbook)


async def respond(
    reading: Reading, conversation: Conversation, parts: Parts, line: Line, *, offer_stands: bool
) -> Outcome | None:
    """None leaves the words to a standing offer, or to the search."""
    intent, words, phrases = reading.intent, conversation.words, parts.playbook.phrases
    if intent in DANGERS:
        return _help_line(intent, conversation, phrases)
    if outcome := await handover.go_on(conversation, intent, parts, line):
        return outcome

    # A short reply belongs to whoever asked the last question.
    choice = choice_in(words)
    agrees = intent is Intent.YES or (choice is Choice.YES and intent in (*_REPLIES, Intent.THANKS))
    if reading.asked is Asked.WANT_PERSON and agrees:
        return await handover.begin(conversation, parts, line)
    if isinstance(reading.asked, Suggestion) and agrees:
        return Outcome("scripted", reading.asked.say)
    if not reading.asked:
        # "That's it, thanks" takes an offer, and is then no goodbye.
        is_reply = agrees or intent in _REPLIES or (choice is Choice.YES and intent is Intent.GOODBYE)
        if offer_stands and choice and (is_reply or intent is Intent.QUESTION):
            return None
        if parts.model and reading.model_asked and is_reply:
            return None

    if (match := await _pin(words, parts)) and match.is_sure:
        return Outcome("scripted", match.pin.say).opened_with(reading.sympathy)
    if intent is Intent.PERSON:
        return await handover.begin(conversation, parts, line)
    return None if intent is Intent.QUESTION else await control.reply(reading, conversation, parts, line)


async def conclude(outcome: Outcome, reading: Reading, conversation: Conversation, parts: Parts) -> Outcome:
    """May add sentences to the end of the outcome's text, but never changes its start."""
    if outcome.status == "handed_over" or outcome.flag:
        return outcome
    if outcome.status == "small_talk" and handover.is_taking_message(conversation):
        return replace(outcome, confidential=True)  # "Slower" says the read-back again.
    if _is_going_nowhere(outcome, reading):
        return replace(outcome, text=f"{outcome.text} {parts.playbook.phrases.no_progress}", ends_call=True)
    if due := disclosures.due(outcome, reading.disclosures, conversation, parts.playbook):
        outcome = replace(outcome, text=" ".join([outcome.text, *due]))
    is_open_miss = outcome.status == "declined" and not outcome.model_asked and outcome.took_offer is None
    if is_open_miss and (match := await _pin(conversation.words, parts)):
        question = parts.playbook.phrases.offer_pin.format(question=match.question)
        return replace(outcome, text=f"{outcome.text} {question}", pending=Suggestion(match.pin.say))
    if _calls_for_a_person(outcome, reading) and (question := await handover.offer(parts)):
        return replace(outcome, text=f"{outcome.text} {question}", pending=Asked.WANT_PERSON)
    return outcome


async def _pin(words: str, parts: Parts) -> Match | None:
    pins: tuple[Pinned, ...] = (*parts.desk.pins.items, *parts.playbook.answers)
    return await asyncio.to_thread(parts.triage.pin, words, pins) if pins else None


def _help_line(danger: Intent, conversation: Conversation, phrases: Phrases) -> Outcome:
    return Outcome(
        "scripted",
        phrases.crisis if danger is Intent.CRISIS else phrases.emergency,
        flag=_FLAGS[danger],
        confidential=handover.is_taking_message(conversation),
        idle_timeout=control.HOLD_SECONDS,
    )


def _calls_for_a_person(outcome: Outcome, reading: Reading) -> bool:
    if reading.intent in (Intent.COMPLAINT, Intent.LANGUAGE, Intent.FOREIGN):
        return outcome.status == "small_talk"
    if outcome.status not in _MISSES or outcome.model_asked:
        return False
    before = next((each.outcome for each in reading.past if each.exchange.has_subject), None)
    is_second_miss = (
        before is not None and before.status in _MISSES and before.pending is not Asked.WANT_PERSON
    )
    return is_second_miss or reading.trouble is not None


def _is_going_nowhere(outcome: Outcome, reading: Reading) -> bool:
    """As when a hold message or a television is on the line. Only words that ask nothing end a call."""
    if not reading.strays or outcome.status in ("answered", "scripted") or reading.was_in_danger:
        return False
    strays = reading.strays
    for each in reading.past:
        if each.outcome and each.outcome.status in ("answered", "scripted", "handed_over"):
            break
        strays += each.strays
    return strays >= _MOST_STRAY_TURNS
