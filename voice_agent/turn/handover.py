"""A caller who wants a person gets the first of these that is to be had.

1. Staff at the desk, who join the room.
2. A transfer, on a telephone call within opening hours.
3. A message.
4. The phone number and hours, or the plain truth.
"""

import asyncio
import datetime
import logging
from dataclasses import replace
from functools import partial

from voice_agent.desk.errors import DeskError
from voice_agent.english.choices import Choice, choice_in
from voice_agent.english.dictation import digits_in
from voice_agent.english.examples import Intent
from voice_agent.english.lexicon import AUXILIARIES, QUESTION_WORDS, words_of
from voice_agent.turn import message
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts, Room
from voice_agent.turn.pending import Asked, Draft, Part, Pending

logger = logging.getLogger(__name__)

_MOST_FAILURES = 3
_PIECE_OF_A_NUMBER = 3
"""Digits."""
_ASKS_AGAIN = (Intent.REPEAT, Intent.REPEAT_NUMBER, Intent.PRESENCE)
_FOR_TRIAGE = (Intent.HOLD, Intent.SLOWER, Intent.FASTER, Intent.VOLUME, Intent.RECORDING)
"""These leave a message as it is, to be gone on with afterwards."""
_WITHDRAWS = (Intent.STOP, Intent.NO, Intent.GOODBYE)


async def offer(parts: Parts) -> str:
    """The question that offers the first of the ways, or nothing if there is none."""
    phrases = parts.playbook.phrases
    if _transferable_room(parts) or await _is_staffed(parts):
        return phrases.offer_person
    if parts.desk.has_readers:
        return phrases.offer_message
    return phrases.offer_phone if parts.playbook.contact.phone else ""


async def begin(conversation: Conversation, parts: Parts, line: Line) -> Outcome:
    phrases = parts.playbook.phrases
    if _under_way(conversation) is Asked.TO_WAIT:
        return Outcome("handed_over", phrases.staff_awaited, pending=Asked.TO_WAIT)
    if not await _is_staffed(parts):
        return _without_staff(parts)
    return Outcome("handed_over", phrases.staff_asked, pending=Asked.TO_WAIT, follow_up=partial(_wait, parts))


async def go_on(conversation: Conversation, intent: Intent, parts: Parts, line: Line) -> Outcome | None:
    """The reply while staff are awaited or a message is being taken. None leaves the words to the turn."""
    phrases, last = parts.playbook.phrases, conversation.last_outcome
    match _under_way(conversation):
        case Draft() as draft:
            outcome = await _take_message(draft, conversation.words, intent, parts, line)
            return outcome and replace(outcome, confidential=True)
        case Asked.TO_WAIT if intent is Intent.STOP:
            return Outcome(
                "handed_over", phrases.staff_cancelled, pending=Asked.ANYTHING_ELSE, follow_up=_stop_waiting
            )
        case Asked.TO_WAIT if intent in (Intent.THANKS, Intent.OKAY, Intent.PRESENCE, Intent.GREETING):
            is_about_the_wait = last and last.status == "handed_over"
            return await begin(conversation, parts, line) if is_about_the_wait else None
    return None


def is_taking_message(conversation: Conversation) -> bool:
    return isinstance(_under_way(conversation), Draft)


def _under_way(conversation: Conversation) -> Pending | None:
    """A wait for staff lasts through questions. A message is given up for one."""
    has_moved_on = False
    for outcome in (each.outcome for each in reversed(conversation.earlier) if each.outcome):
        if outcome.status == "handed_over":
            return None if has_moved_on and isinstance(outcome.pending, Draft) else outcome.pending
        has_moved_on |= outcome.status != "small_talk"
    return None


async def _is_staffed(parts: Parts) -> bool:
    return parts.room is not None and await asyncio.to_thread(parts.desk.staff_present)


async def _wait(parts: Parts) -> Outcome:
    """The call cancels this when staff join."""
    try:
        await asyncio.to_thread(parts.desk.ask_for_staff, parts.call_id)
        await asyncio.sleep(parts.settings.staff_wait_seconds)
    except DeskError as error:
        logger.error("Staff could not be asked to join a call. %s", error)
    finally:
        parts.desk.stop_waiting(parts.call_id)
    return _without_staff(parts).opened_with(parts.playbook.phrases.staff_busy)


async def _stop_waiting() -> None:
    """A call runs one follow-up at a time, so this one ends the wait by taking its place."""


def _without_staff(parts: Parts) -> Outcome:
    if room := _transferable_room(parts):
        transfer = partial(_transfer, room, parts)
        return Outcome("handed_over", parts.playbook.phrases.transferring, follow_up=transfer)
    return _without_transfer(parts)


def _transferable_room(parts: Parts) -> Room | None:
    contact, room = parts.playbook.contact, parts.room
    is_open = not contact.hours or contact.hours.is_open(datetime.datetime.now(datetime.UTC))
    return room if room and room.is_phone and contact.transfer_to and is_open else None


async def _transfer(room: Room, parts: Parts) -> Outcome:
    if await room.transfer(parts.playbook.contact.transfer_to):
        return Outcome("handed_over", "", ends_call=True)
    return _without_transfer(parts).opened_with(parts.playbook.phrases.transfer_failed)


def _without_transfer(parts: Parts) -> Outcome:
    phrases = parts.playbook.phrases
    if parts.desk.has_readers:
        return Outcome("handed_over", phrases.message_name, pending=Draft())
    return Outcome("handed_over", _how_to_call(parts) or phrases.nobody)


def _how_to_call(parts: Parts) -> str:
    contact, phrases = parts.playbook.contact, parts.playbook.phrases
    if not contact.phone:
        return ""
    hours = f" {phrases.our_hours.format(hours=contact.hours.spoken)}" if contact.hours else ""
    return phrases.call_us.format(phone=contact.phone) + hours


async def _take_message(draft: Draft, words: str, intent: Intent, parts: Parts, line: Line) -> Outcome | None:
    phrases = parts.playbook.phrases
    is_read_back = draft.missing is None
    if is_read_back and _confirms(words, intent):
        return await _store(draft, parts, line)
    if draft.missing is Part.NUMBER and digits_in(words):
        intent = Intent.QUESTION  # A keyed 0 is part of the number now.
    if intent in _ASKS_AGAIN:
        return _ask(draft, parts)
    is_answer = intent is Intent.NO and ((is_read_back and not draft.is_disputed) or draft.first_digits)
    if intent in _WITHDRAWS and not is_answer:
        if intent is Intent.GOODBYE:
            return Outcome("handed_over", f"{phrases.message_dropped} {phrases.goodbye}", ends_call=True)
        return _no_message(phrases.message_dropped, parts)
    if intent in _FOR_TRIAGE or (draft.missing in (Part.NAME, Part.NUMBER) and _is_new_question(words)):
        return None
    is_no_name = draft.missing is Part.NAME and (choice_in(words) or intent is Intent.PERSON)
    draft = message.filled(draft, "" if is_no_name else words, parts.playbook.contact)
    return (
        _ask(draft, parts) if draft.failures < _MOST_FAILURES else _no_message(phrases.message_failed, parts)
    )


def _confirms(words: str, intent: Intent) -> bool:
    said = words_of(words)
    is_yes_and_goodbye = intent is Intent.GOODBYE and choice_in(said[0]) is Choice.YES
    return is_yes_and_goodbye or intent is Intent.YES or choice_in(words) is Choice.YES


def _is_new_question(words: str) -> bool:
    """It must be too long for "Will Smith", and hold nothing that should be kept from the search."""
    said = words_of(words)
    opens_a_question = len(said) > 2 and said[0] in QUESTION_WORDS | AUXILIARIES - {"will", "may"}
    return opens_a_question and len(digits_in(words)) < _PIECE_OF_A_NUMBER


def _ask(draft: Draft, parts: Parts) -> Outcome:
    return Outcome("handed_over", message.next_question(draft, parts.playbook.phrases), pending=draft)


def _no_message(why: str, parts: Parts) -> Outcome:
    return Outcome("handed_over", f"{why} {_how_to_call(parts)}".strip())


async def _store(draft: Draft, parts: Parts, line: Line) -> Outcome:
    phrases = parts.playbook.phrases
    await line.committed()
    try:
        await asyncio.to_thread(
            parts.desk.leave_message, parts.call_id, draft.name, draft.number, draft.reason
        )
    except DeskError as error:
        logger.error("A message could not be stored. %s", error)
        return _no_message(phrases.message_failed, parts)
    return Outcome("handed_over", phrases.message_stored, pending=Asked.ANYTHING_ELSE)
