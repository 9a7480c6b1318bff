"""Email and postal addresses, written or spoken."""

import re
from collections.abc import Iterator
from itertools import takewhile

from telemetry.masking.dates import MONTH
from telemetry.masking.details import FLAGS, WORD, Context, Detail, before
from telemetry.masking.number_words import NUMBER_WORD

_ENDING = r"(?:com|org|net|edu|gov|mil|io|co|uk|ca|de|info|biz|ai|tech|dev|app|example)"
_BRACKETED_AT, _BRACKETED_DOT = (rf"\ ?[(\[]{word}[)\]]\ ?" for word in ("at", "dot"))
_JOIN = rf"(?:,?\ (?:dot|underscore|dash|hyphen|plus)\ |{_BRACKETED_DOT})"
_SPELT = r"(?:[a-z0-9],?\ ){0,30}"
_DIGITS = rf"(?:,?\ (?:\d{{1,6}}|{NUMBER_WORD})){{0,6}}"
_MAIL_HOST = r"(?:g\ ?mail|yahoo|outlook|hotmail|icloud|aol|proton|comcast)"
_USER = rf"""(?<![\w.+%'-]) {_SPELT} (?P<user>[\w.+%'-]{{1,64}}+)
    (?:(?:{_JOIN}|\ \.)[\w-]{{1,30}}+){{0,4}} {_DIGITS}"""
_HOST = rf"""{_SPELT} [\w-]{{1,63}}+ (?:\ \w{{1,20}}+)?? (?:(?:\.|{_JOIN})[\w-]{{1,30}}+){{0,4}}
    (?:\.|,?\ dot\ |{_BRACKETED_DOT}|(?:\.\ |\ \.)(?={_ENDING}\b))[^\W\d]{{2,24}}\b | {_MAIL_HOST}\b"""
_EMAIL = re.compile(
    rf"{_USER} (?:(?P<sign>\ ?(?:@|%40)\ ?|{_BRACKETED_AT})|[,.]?\ at\ ) (?P<host>{_HOST})", FLAGS
)
_MAIL_HINT = re.compile(rf"@|%40|\bdot\b|[a-z]\.[a-z]|\.\ ?{_ENDING}\b|{_MAIL_HOST}", FLAGS)
# A recogniser often runs the "at" into its neighbours, which leaves what looks like a site.
_SITE = re.compile(
    rf"(?<![\w.+%'/-])[\w.+%'@-]{{1,100}}(?:\.|\ dot\ ){_ENDING}\b(?!/)|\b[\w.]{{1,64}}+@[\w.-]++", FLAGS
)
_MAIL_CUE = re.compile(r"\be-?mail(?:\ address)?(?:\ is|'s|:),?\ ((?:[\w.@-]{1,30},?\ ){0,3})$", FLAGS)
_BEFORE_A_SITE = re.compile(
    r"online|us|me|it|apply|available|found|(?:web)?site|more|look|portal|account|form|visit|or|and|is|in|up",
    FLAGS,
)

_CLEAR_STREET = r"street|avenue|ave|boulevard|blvd|road|rd|lane|ln|terrace|parkway|pkwy|highway|hwy|crescent"
STREET = rf"""{_CLEAR_STREET}|st|drive|dr|court|ct|place|pl|way|circle|cir|trail|trl|square|loop|ridge
    |pike|plaza|close|row|alley|crossing|cove|run|path|point|heights|hill|gardens|grove|park|broadway
    |bend|bluff|brook|canyon|commons|creek|crest|estates|expressway|freeway|glen|harbou?r|haven|hollow|knoll
    |landing|manor|meadows?|mews|orchard|ranch|shores?|springs|summit|turnpike|valley|village|vista|woods"""
_NOT_IN_A_NAME = r"""(?:an?|the|my|your|our|this|that|to|of|on|in|at|for|from|and|or|is|are|by|as
    |which|any|no|i|it|more|other|different|best|same|down
    |years?|months?|weeks?|days?|hours?|minutes?|miles?|percent|dollars?)\b"""
_NAME_WORD = rf"(?!{_NOT_IN_A_NAME})(?:[^\W\d_][\w'-]{{0,24}}+\.?|\d{{1,7}}(?:st|nd|rd|th)\b)"
_HOUSE = rf"""(?<![\w$.,/-])(?:\d{{1,6}}(?:[-,./ ]\d{{1,4}}){{0,2}}[a-z]?
    | {NUMBER_WORD}(?:[ -](?:and\ )?(?:{NUMBER_WORD}|thousand)){{0,4}})"""
_STREET_HINT = re.compile(rf"\b(?:{STREET}|box)\b", FLAGS)
_ADDRESS = re.compile(
    rf"""(?:(?P<house>{_HOUSE})[,.]?[ -] | \b(?<![\w'-]))
        (?P<name>(?:{_NAME_WORD},?\ (?-i:and\ (?=[A-Z]))?){{1,4}}) (?P<street>{STREET})\b
    | \b(?P<box>(?:p\.?\ ?o\.?|post\ office)\ box\ \#?\d++)""",
    FLAGS,
)
# A recogniser runs a house's number into the next word, breaks it in two, or takes it for a price.
_RUN_IN_HOUSE = re.compile(r"\b\d[\d-]*+[A-Z][a-z]++,? $|(?<![\w.,-])(?:\$\d\d?\.\d\d|\d{1,4}(?:,| and)) $")
_ADDRESS_CUE = re.compile(r"\baddress\b|\bwhere\ do\ you\ live", FLAGS)
_ANNOUNCED_ADDRESS = re.compile(
    rf"""\b(?:address(?:\ is|\ was|'s|:|\ to)
        | (?:liv(?:e[sd]?|ing)|reside|located|property|house|home)\ (?:is\ )?at|moved\ to)
    ,?\ (?P<address>{_HOUSE}[,.]?(?:\ {_NAME_WORD}){{1,3}})""",
    FLAGS,
)
_NUMBER_AND_NAME = re.compile(rf"{_HOUSE}[,.]?(?:\ {_NAME_WORD}){{1,3}}", FLAGS)
_NUMBERED_PLACE = re.compile(
    rf"(?<![\w$.,/-])\d{{2,5}}(?:[-,./]\d{{1,4}})?[-, ]?\ ?(?P<name>{_NAME_WORD}(?:\ {_NAME_WORD}){{0,2}})",
    FLAGS,
)
_UNIT = re.compile(
    rf"""\.?,?\ (?:(?:north|south)?(?:east|west)|north|south|[ns][ew])\b
    | [.,]{{0,2}}\ (?:(?:apartment|apt|unit|suite|ste|flat|floor|number)\b\.?,?\ ?\#?|\#)
        (?:\d++[a-z]?\b|[a-z]\d*\b|{NUMBER_WORD})""",
    FLAGS,
)
_POSTCODE = r"(?:\d[-., ]?){4}\d(?:-\d{4})?\b|[a-z]{1,2}\d[a-z\d]?\ \d[a-z]{2}\b|[a-z]\d[a-z]\ ?\d[a-z]\d\b"
_TOWN_AND_POSTCODE = re.compile(rf"\.?(?:,?\ (?:in\ )?{_NAME_WORD}){{0,4}},?\ (?:{_POSTCODE})", FLAGS)
_TOWN_GAP = re.compile(r"\.?,\ (?:in\ )?|\ (?:in\ )?", FLAGS)
_LONE_PART = re.compile(
    r"\b(?i:apartment|apt\.?|flat) #?\d{1,4}[A-Za-z]?\b(?![-,.]?\d)|"
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
_MOST_TOWN_WORDS = 4
_SHORTEST_PLACE = 3


def find_emails(text: str, context: Context) -> Iterator[Detail]:
    if not _MAIL_HINT.search(text):
        return
    for match in _EMAIL.finditer(text):
        if _is_email(match, context) and not context.public.holds(
            match[0].replace(" at ", " ").replace(" dot ", " ")
        ):
            yield Detail(*match.span(), "EMAIL")


def _is_email(match: re.Match[str], context: Context) -> bool:
    """Tells "jo at example.com" from "apply online at hud.gov"."""
    host, user = match["host"].lower(), match["user"]
    if match["sign"] or re.match(_MAIL_HOST, host, FLAGS):
        return True
    if host.startswith("www") or match.string.startswith("/", match.end()) or _BEFORE_A_SITE.fullmatch(user):
        return False
    if " dot " in host or not user.isalpha():
        return True
    could_be_a_name = context.strict and (not context.public.holds(host) or _is_proper(user, context))
    return could_be_a_name and bool(re.search(rf"^[a-z.-]+$|\.\ ?{_ENDING}\b", host, FLAGS))


def find_garbled_emails(text: str, context: Context) -> Iterator[Detail]:
    if not context.strict or not _MAIL_HINT.search(text):
        return
    for match in _SITE.finditer(text):
        if cue := _MAIL_CUE.search(before(text, match.start(), 120)):
            yield Detail(match.start() - len(cue[1]), match.end(), "EMAIL", announced=True)
        elif not (context.public.holds(match[0]) or re.search(r"^www\.|\.gov$", match[0], FLAGS)):
            yield Detail(*match.span(), "EMAIL")


def find_addresses(text: str, context: Context) -> Iterator[Detail]:
    if not _STREET_HINT.search(text):
        return
    for match in _ADDRESS.finditer(text):
        start = _street_start(match, context)
        if start is not None and not context.public.holds(text[start : match.end()]):
            run_in = _RUN_IN_HOUSE.search(before(text, start, 30))
            start -= len(run_in[0]) if run_in else 0
            yield Detail(start, _address_end(text, match.end(), context), "ADDRESS")


def _street_start(match: re.Match[str], context: Context) -> int | None:
    """Where the address begins, or None for such as "the 2 easiest way" and "a dirt road"."""
    if match["box"]:
        return match.start()
    street, words = match["street"], list(re.finditer(r"\S+", match["name"]))
    is_clear = re.fullmatch(_CLEAR_STREET, street, FLAGS)
    named = [word for word in words if _is_proper(word[0], context)]
    if match["house"]:
        is_written = match["house"][0].isdigit() and (context.strict or street.istitle())
        return (
            match.start()
            if (named and street[0].isupper()) or is_written or (context.strict and is_clear)
            else None
        )
    if not context.strict:
        return None
    # A recogniser runs a house's number into the number before it, or into the street's name.
    if is_clear and re.search(r"\d[-,. ]{0,2}$", before(match.string, match.start(), 3)):
        return match.start()
    # A sentence's first word has a capital whatever it is.
    named = [word for word in named if match.start("name") + word.start() or len(words) == 1]
    if named and (street.istitle() or is_clear):
        return match.start("name") + named[0].start()
    follows_on = re.search(r"\b(?:on|at|off)\ $", before(match.string, match.start(), 5), FLAGS)
    return (
        match.start() if follows_on and (is_clear or named or street.lower() in ("drive", "court")) else None
    )


def find_announced_addresses(text: str, context: Context) -> Iterator[Detail]:
    """Those with no word for a street, such as "I live at 12 Los Robles"."""
    if not context.strict:
        return
    spans = [match.span("address") for match in _ANNOUNCED_ADDRESS.finditer(text)]
    if context.asked_for(_ADDRESS_CUE):
        spans += [match.span() for match in _NUMBER_AND_NAME.finditer(text)]
    for start, end in spans:
        yield Detail(
            start, _address_end(text, end - text.endswith(".", 0, end), context), "ADDRESS", announced=True
        )
    yield from (Detail(*match.span(), "ADDRESS") for match in _LONE_PART.finditer(text))


def find_numbered_places(text: str, context: Context) -> Iterator[Detail]:
    """A number before a proper name, as in "813 Camino Real", with nothing to announce it."""
    for match in _NUMBERED_PLACE.finditer(text) if context.strict else ():
        words = list(WORD.finditer(text, *match.span("name")))
        if not words or not _names_a_place(words[0][0], context):
            continue
        is_lower_case = words[0][0].islower()
        name = (
            words[:2] if is_lower_case else [*takewhile(lambda word: word[0].istitle(), words)] or words[:1]
        )
        if not context.public.holds(text[match.start("name") : name[-1].end()]):
            yield Detail(match.start(), _address_end(text, name[-1].end(), context), "ADDRESS")


def _names_a_place(word: str, context: Context) -> bool:
    if len(word) < _SHORTEST_PLACE or word.isupper() or re.fullmatch(MONTH, word, FLAGS):
        return False
    is_typo = context.names and word.islower() and context.names.is_misspelling(word)
    return _is_proper(word, context) and not is_typo


def _address_end(text: str, end: int, context: Context) -> int:
    """Past the apartment, town and postcode that follow a street."""
    while unit := _UNIT.match(text, end):
        end = unit.end()
    if town := _TOWN_AND_POSTCODE.match(text, end):
        return town.end()
    for _ in range(_MOST_TOWN_WORDS):
        gap = _TOWN_GAP.match(text, end)
        word = gap and WORD.match(text, gap.end())
        if not word or not _is_proper(word[0], context):
            break
        end = word.end()
    return end


def _is_proper(word: str, context: Context) -> bool:
    word = word.rstrip(".,")
    if word[0].isupper():
        return word != "I"
    return word[0].isdigit() or bool(context.names and context.names.is_usually_capitalised(word))
