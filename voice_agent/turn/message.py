"""Filling in a message for staff from what the caller says: name, number and reason."""

import re
from dataclasses import replace

import phonenumbers

from voice_agent.english.dictation import digits_in, name_in, without_extension
from voice_agent.english.lexicon import PHONE, words_of
from voice_agent.english.phrases import Phrases
from voice_agent.playbook.playbook import Contact
from voice_agent.turn.pending import Draft, Part

_WHOLE_ANYWHERE = range(10, 16)
"""So many digits are taken for a whole number even where the organisation's country has none like it."""
_NAMES_OF_PARTS = {
    Part.NAME: {"name", "surname", "spelling"},
    Part.NUMBER: {"number", "phone", "telephone", "digit", "digits"},
    Part.REASON: {"reason", "message", "subject", "about"},
}


def next_question(draft: Draft, phrases: Phrases) -> str:
    if draft.is_disputed:
        return phrases.message_change
    match draft.missing:
        case Part.NAME:
            return phrases.message_name_again
        case Part.NUMBER if draft.first_digits:
            return phrases.message_number_rest.format(digits=" ".join(draft.first_digits))
        case Part.NUMBER:
            return phrases.message_number_again if draft.failures else phrases.message_number
        case Part.REASON:
            return phrases.message_reason
        case None:
            number, _, extension = draft.number.partition(" extension ")
            # In any other form, the voice would read it as an amount.
            spoken = number if re.fullmatch(PHONE, number) else " ".join(number)
            return phrases.message_read_back.format(
                caller=draft.name,
                number=f"{spoken} extension {' '.join(extension)}" if extension else spoken,
                reason=draft.reason.rstrip(".?! "),
            )


def filled(draft: Draft, words: str, contact: Contact) -> Draft:
    """The draft after the caller's reply to its question. Words of no use count as a failure."""
    fresh = replace(draft, failures=0)
    match draft.missing:
        case Part.NAME:
            number = draft.number or _whole_number(words, contact)
            changed = replace(fresh, name=name_in(words), number=number)
        case Part.NUMBER:
            changed = _with_digits(fresh, words, contact)
        case Part.REASON:
            changed = replace(fresh, reason=" ".join(words.split()))
        case None:
            changed = _corrected(fresh, words, contact)
    return replace(draft, failures=draft.failures + 1) if changed == fresh else changed


def _with_digits(draft: Draft, words: str, contact: Contact) -> Draft:
    if number := _whole_number(words, contact) or _whole_number(f"{draft.first_digits} {words}", contact):
        return replace(draft, number=number, first_digits="")
    digits = digits_in(words)
    starts_again = not digits or len(draft.first_digits + digits) >= _WHOLE_ANYWHERE.start
    return replace(draft, first_digits="" if starts_again else draft.first_digits + digits)


def _corrected(draft: Draft, words: str, contact: Contact) -> Draft:
    """After the read-back, a reply other than yes may name the part that is wrong, or give it again."""
    settled = replace(draft, is_disputed=False)
    if number := _whole_number(words, contact):
        return replace(settled, number=number)
    said = set(words_of(words))
    wrong = [part for part, names in _NAMES_OF_PARTS.items() if said & names]
    if not wrong:
        return replace(draft, is_disputed=True)
    return replace(
        settled,
        name="" if Part.NAME in wrong else draft.name,
        number="" if Part.NUMBER in wrong else draft.number,
        reason="" if Part.REASON in wrong else draft.reason,
    )


def _whole_number(words: str, contact: Contact) -> str:
    """As staff would dial it. Empty if the words hold less than a whole number, or more."""
    before, extension = without_extension(words)
    digits = digits_in(before)
    number = _parsed(digits, _country(contact))
    if number and number.country_code == 1:
        written = re.sub(r"(...)(...)(....)", r"\1-\2-\3", str(number.national_number))
    elif number:
        written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    elif len(digits.lstrip("+")) in _WHOLE_ANYWHERE:
        written = digits
    else:
        return ""
    return f"{written} extension {extension}" if extension else written


def _country(contact: Contact) -> str:
    own = (_parsed(digits_in(each), "US") for each in (contact.transfer_to, contact.phone))
    number = next(filter(None, own), None)
    return phonenumbers.region_code_for_country_code(number.country_code or 1) if number else "US"


def _parsed(digits: str, country: str) -> phonenumbers.PhoneNumber | None:
    try:
        number = phonenumbers.parse(digits, country)
    except phonenumbers.NumberParseException:
        return None
    return number if phonenumbers.is_valid_number(number) else None
