"""Masking personal details and keys in text, in structured values and in logs."""

import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from telemetry.birth_dates import mask_birth_dates
from telemetry.private_numbers import mask_numbers

# Shorter "keys" are placeholders such as "ollama", and hiding them would garble ordinary words.
_SHORTEST_SECRET = 8
_KEY = re.compile(
    r"""\bsk[-_][\w-]{16,} | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+
    | (?P<label> \b(?:Bearer|Basic)\ (?=[\w.~+/=-]{16}) (?![A-Za-z-][a-z-]*\b)
        | (?i:api[-_]?key|secret|password|access[-_]?token)(?:=|["']:\ ?["']|:\ (?=[a-zA-Z_-]{0,64}\d))
      ) [\w.~+/=%-]{6,}
    | (?P<scheme>://) [^\s/@:]{0,200}:[^\s/@]{1,200}(?=@)""",
    re.VERBOSE,
)
_ENDING = r"(?:com|org|net|edu|gov|mil|io|co|us|uk|ca|de|info|biz|me|ai|example)"
_JOIN = r"(?:,?\ (?:dot|underscore|dash|hyphen|plus)\ )"
_SPELT = r"(?:[a-z0-9],?\ ){0,30}"
_DIGITS = r"(?:\ (?:\d{1,6}|zero|oh|one|two|three|four|five|six|seven|eight|nine|\w{3,6}(?:teen|ty))){0,6}"
_EMAIL = re.compile(
    rf"""(?<![\w.+%'-]) [\w.+%'-]{{1,64}} \ ?(?:@|%40)\ ? [\w-]{{1,63}}(?:(?:\.|\ dot\ )[\w-]{{1,63}}){{0,6}}
        (?:\.|\ dot\ )[^\W\d]{{2,24}}
    | (?<![\w.+'-]) {_SPELT} (?P<user>[\w.+-]{{1,64}}) (?:{_JOIN}[\w-]{{1,30}}){{0,4}} {_DIGITS}
        ,?\ (?:at|[(\[]at[)\]])[ ]
        (?P<host> {_SPELT} [\w-]{{1,63}} (?:(?:\.|{_JOIN})[\w-]{{1,30}}){{0,3}}
            (?:\.|(?:\ \w{{1,20}})?,?\ dot\ ){_ENDING} ) \b""",
    re.VERBOSE | re.IGNORECASE,
)
_MAIL_HINT = re.compile(rf"@|%40|\bat\b.{{1,120}}(?:\.| dot ){_ENDING}\b", re.IGNORECASE)
# A recogniser often runs the "at" into its neighbours, so an announced address is taken whole.
_ANNOUNCED_EMAIL = re.compile(
    r"(\be-?mail(?: address)?(?: is|['’]s|:),? )"
    rf"(?:[\w.@-]{{1,80}},? ){{0,8}}?[\w.@-]{{0,80}}(?:\.|dot ){_ENDING}\b",
    re.IGNORECASE,
)
_MAIL_CUE = re.compile(
    r"\b(?:e-?mail|reach me|write to)\b|(?:^|\b(?:is|am|up|to|use)|['’][sm]) ?(?:\w+\. )?$", re.IGNORECASE
)
_MAIL_HOST = re.compile(r"g ?mail|yahoo|outlook|hotmail|icloud|aol|proton|comcast", re.IGNORECASE)
_BEFORE_A_SITE = re.compile(
    r"online|us|me|it|apply|available|found|(?:web)?site|more|look|portal|account|form|visit|or|and|is"
)
_PRIVATE_FIELD = re.compile(
    r"""(?:^|[_. -]) (?: ssn | dob | birth(?:day|_?date)? | last_?(?:4|four) | pin | cvv
    | (?:account|card|phone|routing|social_security)(?:_?(?:number|no|id))? | loan_?(?:number|no|id)
    | password | secret | api[_-]?key | authorization )$""",
    re.VERBOSE | re.IGNORECASE,
)


def mask(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` with keys, emails, dates of birth and identifying numbers replaced by labels such as [SSN]."""
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[KEY]")
    text = _KEY.sub(lambda key: f"{key['label'] or key['scheme'] or ''}[KEY]", text)
    if _MAIL_HINT.search(text):
        text = _EMAIL.sub(_email, text)
    return mask_numbers(mask_birth_dates(_ANNOUNCED_EMAIL.sub(r"\1[EMAIL]", text)))


def _email(match: re.Match[str]) -> str:
    """Tells "jo at example.com" from "apply online at hud.gov"."""
    if not match["host"] or _MAIL_HOST.match(match["host"]):
        return "[EMAIL]"
    host = match["host"].lower()
    has_path = match.string.startswith("/", match.end())
    if has_path or host.startswith("www") or _BEFORE_A_SITE.fullmatch(match["user"].lower()):
        return match[0]
    before = match.string[max(0, match.start() - 60) : match.start()]
    spelt_out = " dot " in match[0].lower() or not match["user"].isalpha()
    return "[EMAIL]" if spelt_out or _MAIL_CUE.search(before) else match[0]


def mask_value(value: object, secrets: Iterable[str] = ()) -> Any:
    """`mask` over nested values. A field named like `ssn` or `dob` is masked whatever it holds."""
    match value:
        case None | bool() | float():
            return value
        case Mapping():
            return {
                mask(str(name), secrets): _field(str(name), item, secrets) for name, item in value.items()
            }
        case list() | tuple() | set():
            return [mask_value(item, secrets) for item in value]
    masked = mask(str(value), secrets)
    return value if isinstance(value, int) and masked == str(value) else masked


def _field(name: str, value: object, secrets: Iterable[str]) -> Any:
    return "[MASKED]" if _PRIVATE_FIELD.search(name) else mask_value(value, secrets)


@dataclass
class _LogPolicy:
    secrets: frozenset[str] = frozenset()
    content: bool = True


def mask_logs(secrets: Iterable[str] = (), *, content: bool = True) -> None:
    """Masks every later log record and uncaught traceback of this process. Calling it again adds secrets.

    Without `content`, the fields that LiveKit marks as personal, such as transcripts, are dropped whole.
    """
    policy = _install()
    policy.secrets |= set(secrets)
    policy.content = content


@cache
def _install() -> _LogPolicy:
    # Filters belong to one logger or handler, and a record factory runs before `extra` is added.
    policy = _LogPolicy()
    make_record = logging.Logger.makeRecord
    standard = set(vars(logging.makeLogRecord({})))

    def make_masked_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        _mask_message(record, policy.secrets)
        for name in vars(record).keys() - standard:
            keep = policy.content or not name.startswith("lk.pii.")
            setattr(record, name, _field(name, getattr(record, name), policy.secrets) if keep else "[MASKED]")
        return record

    def print_masked(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            sys.stderr.write(mask("".join(traceback.format_exception(error)), policy.secrets))

    logging.Logger.makeRecord = make_masked_record  # type: ignore[method-assign]
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = lambda _type, error, _traceback: print_masked(error)
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = lambda failure: print_masked(failure.exc_value)
    return policy


def _mask_message(record: logging.LogRecord, secrets: frozenset[str]) -> None:
    try:
        message = record.getMessage()
    except TypeError, ValueError, KeyError:
        message, record.args = f"{record.msg} {record.args}", None
        record.msg = message
    if (masked := mask(message, secrets)) != message:
        # uvicorn's access formatter unpacks the arguments, so they stay where masking each one is enough.
        arguments = tuple(mask_value(record.args, secrets)) if isinstance(record.args, tuple) else ()
        try:
            enough = str(record.msg) % arguments == masked
        except TypeError, ValueError:
            enough = False
        record.msg, record.args = (record.msg, arguments) if enough else (masked, None)
    if record.exc_info and record.exc_info[1]:
        text = "".join(traceback.format_exception(record.exc_info[1])).rstrip()
        if (masked := mask(text, secrets)) != text:
            # Formatters render `exc_info` afresh, and not all of them print `exc_text`.
            record.msg, record.args, record.exc_info = f"{record.getMessage()}\n{masked}", None, None
