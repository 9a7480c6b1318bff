"""Masking personal details and keys, in text and in structured values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from telemetry.masking import contacts, credentials, dates, names, numbers
from telemetry.masking.details import HARMLESS, Context, Detail, Finder

MASKED = "[MASKED]"
# Shorter "keys" are placeholders such as "ollama", and hiding them would garble ordinary words.
_SHORTEST_SECRET = 8
_LABEL = re.compile(r"\[[A-Z]{3,12}\]")
# Same-length stand-ins for what keyboards and word processors vary, so that places in the text hold.
_PLAIN_FORMS = str.maketrans("’‘\xa0\u202f\u200b\u200c\u200d\u2060\xad＠－．", "''       @-.")
_PRIVATE_FIELD = re.compile(
    r"""(?:^|[_. -]) (?: ssn | dob | birth(?:day|_?date)? | last_?(?:4|four) | pin | cv[vc]
    | e-?mail | zip(?:_?code)? | (?:street|home|postal|mailing|email)_?address
    | (?:account|card|phone|routing|social_security)(?:_?(?:number|no|id))? | loan_?(?:number|no|id)
    | (?:first|last|full|sur|user|caller|customer|borrower)_?name
    | password | secret | token | api[_-]?key | authorization | cookie )$""",
    re.VERBOSE | re.IGNORECASE,
)
# Each finder sees only what those before it have left.
_FINDERS: tuple[Finder, ...] = (
    credentials.find_keys,
    contacts.find_emails,
    credentials.find_passwords,
    contacts.find_garbled_emails,
    numbers.find_machine_ids,
    numbers.find_spelt_codes,
    dates.find_announced_dates,
    dates.find_full_dates,
    contacts.find_addresses,
    numbers.find_quantities,
    contacts.find_announced_addresses,
    contacts.find_numbered_places,
    numbers.find_numbers,
    credentials.find_worded_codes,
    names.find_spelt_names,
    names.find_announced_names,
    names.find_names,
)


def find_details(text: str, context: Context) -> list[Detail]:
    left = _LABEL.sub(lambda label: "\0" * len(label[0]), text.translate(_PLAIN_FORMS))
    details: list[Detail] = []
    for finder in _FINDERS:
        if found := list(finder(left, context)):
            details += (detail for detail in found if detail.kind != HARMLESS)
            left = _substitute(left, found, lambda detail: "\0" * (detail.end - detail.start))
    return details


def label_details(text: str, details: Iterable[Detail]) -> str:
    """`text` with each detail replaced by a label such as [SSN], and one label for the words of a name."""
    labelled = _substitute(text, details, lambda detail: f"[{detail.kind}]")
    return re.sub(r"(\[(?:NAME|ADDRESS)\])(?: \1)+", r"\1", labelled)


def _substitute(text: str, details: Iterable[Detail], stand_in: Callable[[Detail], str]) -> str:
    merged: list[Detail] = []
    for detail in sorted(details, key=lambda detail: (detail.start, -detail.end)):
        if merged and detail.start < merged[-1].end:
            merged[-1] = Detail(merged[-1].start, max(merged[-1].end, detail.end), merged[-1].kind)
        else:
            merged.append(detail)
    pieces, position = [], 0
    for detail in merged:
        pieces += [text[position : detail.start], stand_in(detail)]
        position = detail.end
    return "".join([*pieces, text[position:]])


def hide_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[KEY]")
    return text


def mask_keys(text: str, secrets: Sequence[str] = ()) -> str:
    text = hide_secrets(text, secrets)
    return label_details(text, credentials.find_keys(text, Context()))


def mask(text: str, secrets: Sequence[str] = ()) -> str:
    """Masks what looks private by its form. For a caller's own words, `Privacy` is stricter."""
    text = hide_secrets(text, secrets)
    return label_details(text, find_details(text, Context()))


def is_private_field(name: str) -> bool:
    return bool(_PRIVATE_FIELD.search(name))


def mask_value(value: object, mask_text: Callable[[str], str] = mask) -> Any:
    """`mask_text` over nested values. A field named like `ssn` or `dob` is masked whatever it holds."""
    match value:
        case None | bool():
            return value
        case Mapping():
            return {
                mask(str(name)): MASKED if is_private_field(str(name)) else mask_value(item, mask_text)
                for name, item in value.items()
            }
        case list() | tuple() | set():
            return [mask_value(item, mask_text) for item in value]
        case float() if not value.is_integer():
            return value
    text = f"{value:.0f}" if isinstance(value, float) else str(value)
    masked = mask_text(text)
    return value if isinstance(value, int | float) and masked == text else masked
