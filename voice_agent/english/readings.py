"""The words for one number, date, amount, code or address, as an American would say it."""

import re
from itertools import pairwise

from num2words import num2words

from voice_agent.english.figures import month_number
from voice_agent.english.lexicon import FUNCTION_WORDS, MONTHS, WEEKDAYS, word_set
from voice_agent.english.markup import Match

_CURRENCIES = {"$": ("dollar", "cent"), "€": ("euro", "cent"), "£": ("pound", "penny")}
_SCALES = {"k": "thousand", "m": "million", "mm": "million", "b": "billion", "bn": "billion"}
_SAID_AS_WORDS = word_set(
    "HUD ARM PIN ZIP FAX GAP TIP NEW ALL NOW ONE TWO PAY FEE DUE TAX YES USE SEE GET OUT OFF UP"
)
_UNPRONOUNCEABLE = r"[^AEIOUY]{4}|^(?!S[CKMNPTW]|.[HLR])[^AEIOUY]{2}|^US[^AEIU]|^SCRA$"
_ADDRESS_SIGNS = {".": "dot", "/": "slash", "@": "at", "-": "dash", "_": "underscore", ":": "colon"}
_KEYS = {"*": "star", "#": "pound"}
_ROMAN = {"I": 1, "V": 5, "X": 10}


def number_words(value: int, form: str = "cardinal") -> str:
    return str(num2words(value, to=form)).replace(",", "").replace(" and ", " ")


def one_by_one(digits: str) -> str:
    return " ".join(number_words(int(digit)) for digit in digits)


def number(written: str) -> str:
    whole, _, decimals = written.replace(",", "").partition(".")
    said = one_by_one(whole) if len(whole) > 15 or whole.startswith("0") else number_words(int(whole or 0))
    return f"{said} point {one_by_one(decimals)}" if decimals else said


def label(digits: str) -> str:
    """A number that names something: form "ten forty", section "two twenty-three", "four oh one"."""
    if len(digits) > 4 or digits.startswith("0"):
        return one_by_one(digits)
    head, tail = divmod(int(digits), 100)
    if not head or not int(digits) % 1000:
        return number_words(int(digits))
    return f"{number_words(head)} {'hundred' if not tail else 'oh ' * (tail < 10) + number_words(tail)}"


def letters(word: str) -> str:
    # With spaces or hyphens, Piper reads the letter A as the article. A last dot would end the sentence.
    return ".".join(word.upper())


def acronym(match: Match) -> str:
    word, plural = match[1], match[2]
    is_stressed_word = word.casefold() in FUNCTION_WORDS and word not in ("US", "IT", "AM", "WHO")
    if word in _SAID_AS_WORDS or is_stressed_word:
        return word.casefold() + plural
    if len(word) > 3 and not re.search(_UNPRONOUNCEABLE, word):
        return match[0]  # It can be pronounced, so the synthesiser's dictionary knows best.
    return letters(word) + "'s" * bool(plural)


def address(match: Match) -> str:
    bare = re.sub(r"^(?:https?://)?(?:www\.)?|[?#].*", "", match[0]).rstrip("/")
    said = []
    for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|\S", bare):
        if part.isdecimal():
            said.append(one_by_one(part))
        elif part.isalpha():
            is_word = part.casefold() in FUNCTION_WORDS - {"us"} or (
                len(part) > 2
                and part not in ("edu", "irs", "ssa", "fha")
                and re.search(r"(?i)[aeiouy]", part)
            )
            said.append(part.casefold() if is_word else letters(part))
        else:
            said.append(_ADDRESS_SIGNS.get(part, part))
    return " ".join(said)


def phone(match: Match) -> str:
    groups = [
        group if group.isalpha() else "eight hundred" if group == "800" else one_by_one(group)
        for group in re.findall(r"\d+|[A-Z]+", match[0])
    ]
    return "plus " * match[0].startswith("+") + ", ".join(groups)


def date(month_name: str, day: str, year: str | None = None) -> str:
    said = f"{month(month_name)} {ordinal(day)}"
    return f"{said}, {number_words(int(year), 'year')}" if year else said


def date_in_digits(match: Match) -> str:
    nth_month, day = int(match["month"]), int(match["day"])
    if nth_month > 12:
        nth_month, day = day, nth_month
    if not (1 <= nth_month <= 12 and 1 <= day <= 31):
        return match[0]
    return date(MONTHS[nth_month - 1], str(day), match["year"])


def time(match: Match) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    if hour > 12:
        hour, half = hour - 12, "a" if hour == 24 else "p"
    elif hour == 0:
        hour, half = 12, "a"
    minutes = "oh " * (minute < 10) + number_words(minute) if minute else "" if half else "o'clock"
    return " ".join(filter(None, [number_words(hour), minutes, half and letters(f"{half}m")]))


def money(match: Match) -> str:
    unit, small_unit = _CURRENCIES[match["sign"]]
    # "a $500 fee" is "a five hundred dollar fee".
    noun = re.match(r"[ -]([a-z]+)", match.string[match.end() : match.end() + 20])
    before = match.string[max(0, match.start() - 4) : match.start()]
    describes = noun and noun[1] not in FUNCTION_WORDS and re.search(r"(?i)\b(?:an?|the) $", before)
    if scale := (match["scale"] or "").strip().casefold():
        return f"{number(match['amount'])} {_SCALES.get(scale, scale)} {unit}{'s' * (not describes)}"
    whole, _, cents = match["amount"].partition(".")
    if len(cents) > 2:
        return f"{number(match['amount'])} {unit}s"
    small = int(cents.ljust(2, "0"))
    said = []
    if whole.strip("0") or not small:
        said.append(f"{number(whole)} {unit}{'s' * (whole != '1' and not describes)}")
    if small:
        said.append(f"{number_words(small)} {small_unit}{'s' * (small != 1)}".replace("pennys", "pence"))
    return " and ".join(said)


def fraction(match: Match) -> str:
    above, below = int(match[2]), int(match[3])
    part = {2: "half", 4: "quarter"}.get(below) or number_words(below, "ordinal")
    if above >= below:
        return match[0]
    if not match[1]:
        return f"{number_words(above)} {part}{'s' * (above > 1)}"
    count = number_words(above) if above > 1 else "an" if below == 8 else "a"
    return f"{number(match[1])} and {count} {part}{'s' * (above > 1)}"


def _code_part(part: str) -> str:
    if part.isdecimal():
        return label(part)
    if part == ".":
        return "point"
    return part if len(part) > 1 else part.upper()


def code(written: str) -> str:
    is_plural = bool(re.search(r"[\dA-Z)]s$", written))
    parts = re.findall(r"\d+|[A-Za-z]+|\.", written[:-1] if is_plural else written)
    return " ".join(map(_code_part, parts)) + "'s" * is_plural


def keys(match: Match) -> str:
    return " ".join(_KEYS.get(key) or number_words(int(key)) for key in match[0])


def roman(match: Match) -> str:
    values = [_ROMAN[letter] for letter in match[0]]
    # A letter before a larger one is taken away: IV is 5 - 1.
    return str(sum(-value if value < after else value for value, after in pairwise([*values, 0])))


def month(name: str) -> str:
    return MONTHS[month_number(name) - 1].title()


def weekday(match: Match) -> str:
    return next(day.title() for day in WEEKDAYS if day.startswith(match[0][:3].casefold()))


def ordinal(digits: str) -> str:
    return number_words(int(digits), "ordinal")


def _is_range(match: Match) -> bool:
    """Two bare numbers that do not rise are a code or a score: "24-7"."""
    low, high = (float(match[end].replace(",", "")) for end in ("low", "high"))
    return bool(match["sign"] or match["unit"]) or low < high


def range_in_digits(match: Match) -> str:
    low, high, sign, scale = match["low"], match["high"], match["sign"] or "", match["scale"] or ""
    if match.string[match.end() : match.end() + 2].lstrip().startswith("="):
        return f"{sign}{low} minus {sign}{high}"
    if not _is_range(match):
        return match[0]
    link = "and" if match["between"] else "to"
    start = f"{sign}{low}{match['unit'] or ''}" if match["unit"] or not scale else low
    return f"{match['between'] or ''}{start} {link} {sign}{high}{scale}"


def number_range(match: Match) -> str:
    said = range_in_digits(match)
    if said == match[0] and (match["low"] + match["high"]).isdecimal():
        return f"{match['between'] or ''}{label(match['low'])}, {label(match['high'])}{match['scale'] or ''}"
    return said


def decade(match: Match) -> str:
    return re.sub("y$", "ie", number_words(int(match[1]), "year")) + "s"
