"""Finding dates of birth, written or spoken, among the dates of policies and payments."""

import re
from datetime import date

from telemetry.private_numbers import ONES, TEENS, TENS

_FLAGS = re.IGNORECASE | re.VERBOSE
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_ORDINAL = (
    r"first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen|twentie|thirtie)th"
)
_SMALL = rf"(?:(?:{TENS})(?:[ -](?:{_ORDINAL}|{ONES}))?|{_ORDINAL}|{TEENS}|{ONES})\b"
_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th)?\b|{_SMALL})"
_YEAR = (
    rf"(?:(?:19|20)\d\d\b|(?:nineteen|twenty|two\ thousand(?:\ and)?)(?:[ -]{_SMALL}){{1,2}}|two\ thousand)"
)
_FULL_DATE = re.compile(
    rf"""\b(?: (?:{_MONTH}\ (?:the\ )?{_DAY} | {_DAY}[ -](?:of\ )?{_MONTH}) ,?[ -](?:of\ )?(?P<year>{_YEAR})
    | [0-3]?\d(?P<gap>[/.-])[0-3]?\d(?P=gap)(?P<last>(?:19|20)\d\d|(?<=/)\d\d)\b
    | (?P<first>(?:19|20)\d\d)[/-][01]\d[/-][0-3]\d\b )""",
    _FLAGS,
)
_PIECE = rf"(?:{_MONTH}|\d{{1,8}}(?:st|nd|rd|th)?\b|{_SMALL}|thousand|hundred)"
_ANY_DATE = rf"{_PIECE}(?:[\s,/.'’-]{{1,3}}(?:(?:of|the|and|in)\ )?{_PIECE}){{0,9}}"
_BIRTH = r"(?:born|birth\ ?(?:day|date)|date[ _]of[ _]birth|dob|d\.o\.b)\b"
_ANNOUNCED = re.compile(
    rf"\b(?P<cue>{_BIRTH}(?:[^\w\[]{{1,4}}[a-z]{{1,12}}\b){{0,6}}?\W{{1,4}})(?P<date>{_ANY_DATE})", _FLAGS
)
_NAMED_AFTER = re.compile(rf"\W{{1,3}}(?:is|was|that's)\ (?:my|his|her|their|the)\ {_BIRTH}", _FLAGS)
_OF_A_RULE = re.compile(
    r"""\b(?:effective|since|before|after|dated|until|through|as\ of|prior\ to|from|between
    |issued|published|revised)(?:\ on)?:?\ $""",
    _FLAGS,
)
_YOUNGEST_CALLER = 16


def mask_birth_dates(text: str) -> str:
    return _FULL_DATE.sub(_unannounced, _ANNOUNCED.sub(_announced, text))


def _announced(match: re.Match[str]) -> str:
    lone_word = re.fullmatch(rf"may|\d{{1,3}}|{_SMALL}", match["date"], _FLAGS)
    return match[0] if lone_word or _OF_A_RULE.search(match["cue"]) else f"{match['cue']}[DOB]"


def _unannounced(match: re.Match[str]) -> str:
    """With no word about birth, a full date counts when an adult could have been born on it."""
    if _NAMED_AFTER.match(match.string, match.end()):
        return "[DOB]"
    year, now = (match["year"] or match["last"] or match["first"]).lower(), date.today().year
    if year.isdigit():
        age = (now - int(year)) % 100 if len(year) == 2 else now - int(year)
        adult = _YOUNGEST_CALLER <= age < (90 if len(year) == 2 else 120)
    else:
        adult = not re.search(r"twenty.twenty|thousand.*twenty", year)
    of_a_rule = _OF_A_RULE.search(match.string, max(0, match.start() - 20), match.start())
    return "[DOB]" if adult and not of_a_rule else match[0]
