"""The figures that a text states: amounts, rates, dates, times, durations, phone numbers and codes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from voice_agent.english.lexicon import ADDRESS, FUNCTION_WORDS, MONTH, MONTHS, PHONE, WEEKDAYS
from voice_agent.english.numerals import Numeral, in_digits, multiplier, read_numerals


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    value: Decimal | str
    unit: str
    """A key of `UNITS`; or date, month, weekday, time, phone, code or address; or, for a number with no unit,
    count ("3 points"), label ("Chapter 7", a year), cell (alone in a table's cell) or bare."""
    detail: str = ""
    """What narrows the unit: the thing counted, "business" days, "per month", "pm"."""
    casual: bool = False
    """A small number in words, which is as often grammar as fact: "one of them", "first, call us"."""


UNITS = {
    "dollar": r"dollars?|usd|bucks",
    "cent": r"cents?|¢",
    "euro": r"euros?|eur|€",
    "pound": r"pounds?|gbp|lbs?",
    "percent": r"%|per ?cent(?:age points?)?|pct",
    "basis point": r"basis points?|bps",
    "age": r"years?[ -](?:old|of age)s?|(?:or|and) (?:older|younger)",
    "second": r"seconds?|secs?",
    "minute": r"minutes?|mins?",
    "hour": r"hours?|hrs?",
    "day": r"days?",
    "week": r"weeks?|wks?",
    "month": r"months?|mos?",
    "year": r"years?|yrs?",
    "decade": r"decades?",
    "mile": r"miles?|mph",
    "kilometre": r"kilomet(?:er|re)s?|km",
    "metre": r"met(?:er|re)s?",
    "foot": r"feet|foot|ft",
    "inch": r"inch(?:es)?",
    "kilogram": r"kilograms?|kg",
    "gram": r"grams?",
    "milligram": r"milligrams?|mg",
    "millilitre": r"millilit(?:er|re)s?|ml",
}
UNIT = "|".join(UNITS.values())
SIGNS = {"dollar": "$", "euro": "€", "pound": "£"}
_CURRENCIES = {sign: unit for unit, sign in SIGNS.items()} | {"usd": "dollar", "eur": "euro", "gbp": "pound"}
_UNIT_AFTER = (
    r"(?i)\)?\+?[ ‑-]{0,3}(?:(?:or (?:more|fewer|less)|more|full|whole|additional|extra|consecutive"
    r"|straight|u\.?s\.?) )?"
    rf"(?:(?P<kind>business|working|work|calendar)[ -]?)?(?P<unit>{UNIT})(?![a-z])"
)
_PERIOD = (
    r"(?i) ?(?:(?:per|an?|each|every) |/ ?)(hour|day|week|month|year)\b| (hour|dai|week|month|year"
    r"|annual)ly\b"
)
_MERIDIEM = r"(?i) ?(?:([ap])[.-]? ?m\b\.?|o'clock|in the (morning|afternoon|evening))"
_LINK = r"(?i) ?(?:-|–|—|,|,? (?:to|or|and|through)|-? ?(?:to|or)-) ?[$€£]?"
_LABELS = (
    r"(?i:\b(?:form|section|chapter|step|page|part|title|box|line|item|table|rule|number|no\.|option)"
    r"|[#§]) ?$"
)
_CODE = (
    r"(?<![\w$€£.,])(?:\d[\d.]{0,12}[A-Za-z]?(?: ?\((?:[a-zA-Z]|[ivx]{2,4})\)|\(\d\d?\))(?:\(\w{1,4}\))*"
    r"|(?:[A-Z]{1,6}-|[a-z]-|(?!USD|EUR|GBP|(?i:to|and|or|of|in|for)\d)[A-Za-z]{1,4})\d++"
    r"(?:[.-]?\d+|-?[A-Z]+\b|[A-Z]+)*+[a-z]?(?!\w)"
    r"|\d+(?:-\d+)?-?(?!(?:[AP]M|K|ST|ND|RD|TH)\b)[A-Z]{1,4}(?:-?\d+)*(?=s?\b)"
    r"|\d+(?:\.\d+){2,}|\d+(?:-\d+){2,})"
)
_DATE = r"(?<![\d/.-])(?:(\d{4})-(\d\d)-(\d\d)|(\d\d?)[/-](\d\d?)[/-](\d{4})|(\d\d?)/(\d\d?)/(\d\d))(?![\d/])"
_KEYPAD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "22233344455566677778889999")


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3].casefold()) + 1


def code_parts(text: str) -> str:
    """Runs of letters and of digits, so that "223(f)", "223F" and "two twenty-three f" are alike."""
    parts = re.findall(r"[a-z]+|\d+(?:\.\d+)*", in_digits(re.sub(r"(?i)(?<=\d)k\b", " k", text)).casefold())
    return " ".join(part for part in parts if part != "form")


def _phone(text: str, start: int) -> Figure:
    digits = re.sub(r"\D", "", text.translate(_KEYPAD))
    national = digits.removeprefix("1") if len(digits) > 10 else digits
    return Figure(text, start, national[:10] if re.search("[A-Z]", text) else national, "phone")


def _address(match: re.Match[str]) -> Iterator[Figure]:
    address = re.sub(r"^(?:https?://)?(?:www\.)?", "", match[0].casefold()).rstrip("/")
    yield Figure(match[0], match.start(), address, "address")


def _phone_in_digits(match: re.Match[str]) -> Iterator[Figure]:
    yield _phone(match[0], match.start())


def _date_in_digits(match: re.Match[str]) -> Iterator[Figure]:
    first, second, third = (int(part) for part in match.groups() if part)
    year, month, day = (first, second, third) if match[1] else (third, first, second)
    if month > 12:
        month, day = day, month
    if year < 100:
        year += 2000 if year < 50 else 1900
    yield Figure(match[0], match.start(), f"{month}/{day}", "date", str(year))
    yield Figure(match[0], match.start(), Decimal(year), "label")


def _time(text: str, start: int, hour: int, minute: int, meridiem: re.Match[str] | None) -> Figure:
    half, hour = ("pm", hour - 12) if 12 < hour <= 24 else ("", hour)
    if meridiem and (said := meridiem[1] or meridiem[2]):
        half = "am" if said.casefold() in ("a", "morning") else "pm"
    return Figure(text, start, f"{hour or 12}:{minute}", "time", half)


def _clock_time(match: re.Match[str]) -> Iterator[Figure]:
    if match[0].isalpha():
        yield Figure(match[0], match.start(), "12:0", "time", "pm" if match[0].casefold() == "noon" else "am")
    else:
        yield _time(match[0], match.start(), int(match[1]), int(match[2]), re.search(_MERIDIEM, match[0]))


def _code(match: re.Match[str]) -> Iterator[Figure]:
    yield Figure(match[0], match.start(), code_parts(match[0].removesuffix("s")), "code")


# Read first and blanked out, so that their digits are not read again as quantities.
_SHAPES = (
    (ADDRESS, _address),
    (_DATE, _date_in_digits),
    (PHONE, _phone_in_digits),
    (r"(?i)(?<![\d:])([012]?\d):([0-5]\d)(?!\d)(?: ?[ap]\.? ?m\b\.?)?|\b(?:noon|midnight)\b", _clock_time),
    (_CODE, _code),
)


def _date(numeral: Numeral, text: str, before: str, after: str) -> Figure | None:
    if not 1 <= numeral.value <= 31:
        return None
    leading = re.search(rf"(?i)\b({MONTH})\.? (?:the )?$", before)
    trailing = re.match(rf"(?i) (?:(?:day )?of )?({MONTH})\b", after)
    month = leading or trailing
    if not month or (month[1] in ("may", "march", "mar") and not numeral.ordinal):
        return None
    if month[1] == "may" and text.isalpha():  # "you may first call"
        return None
    rest = after if leading else after[month.end() :]
    year = next(read_numerals(rest), None)
    dated = year and year.value > 1000 and re.fullmatch(r" ?,? (?:of )?", rest[: year.start])
    said = month[0] + text if leading else text + month[0]
    value = f"{month_number(month[1])}/{numeral.digits}"
    return Figure(said, numeral.start, value, "date", year.digits if year and dated else "")


def _measure(numeral: Numeral, text: str, before: str, after: str) -> Figure | None:
    value, unit, kind = numeral.value, "", ""
    if currency := re.search(r"(?i)([$€£]|\b(?:usd|eur|gbp)) ?$", before):
        unit = _CURRENCIES[currency[1].casefold()]
        tail = re.match(r"(?i)(?:(mm?|bn?)\b)?(?: dollars)?", after)
        value *= multiplier(tail[1]) if tail and tail[1] else 1
        text = currency[0] + text
    elif (tail := re.match(_UNIT_AFTER, after)) and not (numeral.ordinal and text.isalpha() and value < 4):
        unit = next(name for name, forms in UNITS.items() if re.fullmatch(forms, tail["unit"], re.IGNORECASE))
        if tail["kind"] and unit == "day":
            kind = "calendar" if tail["kind"].casefold() == "calendar" else "business"
    if not unit or not tail:
        return None
    text, after = text + tail[0], after[tail.end() :]
    if half := re.match(r" and a half\b", after):
        value, text = value + Decimal("0.5"), text + half[0]
    elif period := re.match(_PERIOD, after):
        span = (period[1] or period[2]).casefold()
        kind, text = "per " + {"dai": "day", "annual": "year"}.get(span, span), text + period[0]
    return Figure(text, numeral.start, value, unit, kind)


def _figure(numeral: Numeral, text: str) -> Figure:
    start, value, written = numeral.start, numeral.value, text[numeral.start : numeral.end]
    before, after = text[max(0, start - 24) : start], text[numeral.end : numeral.end + 48]
    if measure := _measure(numeral, written, before, after):
        return measure
    if date := _date(numeral, written, before, after):
        return date
    if len(numeral.dictated) >= 7 or re.fullmatch(r"1?\d{10}", written):
        return replace(_phone(numeral.digits, start), text=written)
    if meridiem := re.match(_MERIDIEM, after):
        hour, minute = divmod(int(value), 100) if value >= 100 else (int(value), int(value % 1 * 100))
        return _time(written + meridiem[0], start, hour, minute, meridiem)
    if letter := re.match(r"(?: (?![aIx])[A-Za-z]|(?![sx])[a-z])(?![\w'’-]|\.\w)", after):
        return Figure(written + letter[0], start, code_parts(written + letter[0]), "code")
    in_words = not re.search(r"\d", written)
    if re.search(r"(?i)\b(?:age[ds]?(?: of| is)?|turns?|turning) $", before):
        return Figure(written, start, value, "age")
    if re.search(r"(?:[|\t\n]|: |^) ?$", before) and re.match(
        r" ?(?:[|\t\n;]|[.,]?$|\.?\n|, \w[\w ]*:)", after
    ):
        return Figure(written, start, value, "cell")
    if re.search(_LABELS, before) or (1900 < value < 2100 and value != 2000 and "," not in written):
        return Figure(written, start, value, "label")
    casual = in_words and value <= 10 and value % 1 == 0
    noun = re.match(r"[ -](?!(?:down|saved|left|annually|monthly)\b)([A-Za-z]{2,})", after)
    if noun and noun[1].casefold() not in FUNCTION_WORDS and not numeral.ordinal:
        return Figure(written + noun[0], start, value, "count", noun[1].casefold().removesuffix("s"), casual)
    if casual or numeral.ordinal:
        return Figure(written, start, value, "label", casual=casual)
    in_row = re.search(r"\|[^|\n]*$", before) and re.match(r"[^|\n]*\|", after)
    return Figure(written, start, value, "cell" if in_row else "bare")


def _quantities(text: str) -> list[Figure]:
    """Read from the right, because the last number of "30, 60 or 90 days" lends its unit to the others."""
    numerals = list(read_numerals(text))
    figures: list[Figure] = []
    for index in reversed(range(len(numerals))):
        numeral = numerals[index]
        figure = _figure(numeral, text)
        if figures:
            later, following = figures[-1], numerals[index + 1]
            between = text[numeral.end : following.start]
            if (
                figure.unit == "dollar"
                and later.unit == "cent"
                and re.fullmatch(r" dollars?( and)? ", between)
            ):
                said = text[numeral.start : following.start] + figures.pop().text
                figure = replace(figure, text=said, value=numeral.value + following.value / 100)
            elif re.fullmatch(_LINK, between):
                figure, figures[-1] = _share_unit(figure, later, between)
        figures.append(figure)
    return figures[::-1]


def _share_unit(first: Figure, second: Figure, link: str) -> tuple[Figure, Figure]:
    """Two numbers of a range or list: "3 to 5%", "$5-10", "1 to 2 million", "9 to 5 p.m."."""
    if not isinstance(first.value, Decimal):
        return first, second
    unitless = first.unit in ("bare", "cell") or (first.casual and first.unit == "label")
    if second.unit == "time" and unitless and first.value <= 12:
        return _time(first.text, first.start, int(first.value), 0, None), second
    if not isinstance(second.value, Decimal) or first.value >= second.value:
        return first, second
    if scale := re.search(r"(?i)thousand|[mb]illion", second.text):
        scaled = first.value * multiplier(scale[0])
        if scaled < second.value and "," not in link:
            first = replace(first, value=scaled)
    if unitless and second.unit in UNITS and not link.endswith(tuple(_CURRENCIES)):
        # A comma alone may end a phrase, as in "if you are 62, 90 days must pass".
        unit = first.unit if link.strip() == "," else second.unit
        return replace(first, unit=unit, detail=second.detail, casual=False), second
    if first.unit == "age" and second.casual:
        return first, replace(second, unit="age", detail="", casual=False)
    if (
        first.unit in ("age", *_CURRENCIES.values())
        and second.unit in ("bare", "cell")
        and link.strip() in ("-", "–", "to")
    ):
        return first, replace(second, unit=first.unit)
    return first, second


def _calendar_words(text: str) -> Iterator[Figure]:
    for match in re.finditer(rf"\b(?:{'|'.join(name.title() for name in MONTHS + WEEKDAYS)})(?=s?\b)", text):
        name = match[0].casefold()
        if name in WEEKDAYS:
            yield Figure(match[0], match.start(), name, "weekday")
        elif name != "may" or not re.match(
            r" (?:I|we|you|be|not|the|an?)\b", text[match.end() : match.end() + 6]
        ):
            yield Figure(match[0], match.start(), str(month_number(name)), "month")
    for match in re.finditer(
        r"(?i)\b(?:within|for|after|to|than|least|about|takes?|lasts?|have|wait) "
        r"(an? (hour|week|month|year|decade)( and a half)?)\b",
        text,
    ):
        yield Figure(match[1], match.start(1), Decimal("1.5" if match[3] else 1), match[2].casefold())


def tidied(text: str) -> str:
    """`text` without emphasis, list numbers and citation marks, which state nothing."""
    text = re.sub(r"(?m)\*+|^[ \t]*\d\d?[.)](?= +\S)|\[[ ^]?\d{1,3}(?:, ?\d{1,3})* ?\]", "", text)
    return re.sub(r"[ \xa0\u202f]+|(?<=\w)\n(?=[a-z])", " ", text).replace("‑", "-")


def read_figures(text: str) -> list[Figure]:
    """Every figure in `text`, in order. Each `start` is a place in `tidied(text)`."""
    text = tidied(text)
    figures: list[Figure] = []
    for pattern, read in _SHAPES:
        if matches := list(re.finditer(pattern, text)):
            figures += [figure for match in matches for figure in read(match)]
            text = re.sub(pattern, lambda match: "\0" * len(match[0]), text)
    return sorted([*figures, *_quantities(text), *_calendar_words(text)], key=lambda figure: figure.start)
