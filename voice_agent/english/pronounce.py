"""An answer's written form, and the words that the synthesiser is given for it."""

import re
from collections.abc import Callable, Mapping

import regex
from num2words import num2words

from voice_agent.english.figures import month_number
from voice_agent.english.lexicon import ADDRESS, FUNCTION_WORDS, MONTH, MONTHS, PHONE, WEEKDAYS, word_set
from voice_agent.english.numerals import DIGITS

# Patterns, not a Markdown parser: a piece of a stream may hold one half of a pair of marks.
_MARKUP = (
    (r"(?m)^[ \t]*(?:```.*|[-*_=|][-*_=|: ]{2,})$", ""),
    (r"(?m)^[ \t]*(?:(?:#{1,6}|>+|[-*+•▪◦]|\d\d?[.)])[ \t]+(?=\S))+", ""),
    (
        r" ?(?:\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\](?!\()|【[^】]{0,80}】|\[(?i:source|passage|doc)[^\]]{0,80}\]"
        r"(?!\())",
        "",
    ),
    (r"!?\[([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){0,600}(?: \"[^\"]*\")?\)", r"\1"),
    (r"<((?:https?://|[\w.]+@)[^\s<>]+)>", r"\1"),
    (r"(?i)<br ?/?>", " "),
    (r"(?i)</?(?:b|i|u|em|strong|p|sup|sub|span|code|li|ul|ol)>", ""),
    (r"(?<=\d) ?\* ?(?=\d)", " × "),
    (r"\\(?=[^\w\s])|\*+|`+|~~|(?<![\w/])_+|(?<!_)_++(?![\w@/])", ""),
    (r"(?m)^[ \t]*\|[ \t]*|(?<![ \t])[ \t]*\|[ \t]*$", ""),
    (r"(?<![ \t])[ \t]*\|[ \t|]*", ", "),
    (
        r" ?(?:(?![©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}][\ufe0f\u200d]*)+",
        "",
    ),
    (r"[\ufe0f\u20e3\u200b]", ""),
)


def plain(text: str) -> str:
    """`text` without Markdown, emoji or citation marks. Outer spaces stay, so pieces can be joined."""
    for pattern, replacement in _MARKUP:
        text = regex.sub(pattern, replacement, text)
    return text


_NUMBER = rf"(?:{DIGITS})"
_CURRENCIES = {"$": ("dollar", "cent"), "€": ("euro", "cent"), "£": ("pound", "penny")}
_SCALES = {"k": "thousand", "m": "million", "mm": "million", "b": "billion", "bn": "billion"}
_SCALE = r"(?i: (?:thousand|million|billion|trillion)|k|mm?|bn?)\b"
_SAID_AS_WORDS = word_set(
    "HUD ARM PIN ZIP FAX GAP TIP NEW ALL NOW ONE TWO PAY FEE DUE TAX YES USE SEE GET OUT OFF UP"
)
_SHORT_FORMS = {
    r"\be\.g\.": "for example",
    r"\bi\.e\.": "that is",
    r"\betc\b(?:\.(?=,| [a-z]))?": "et cetera",
    r"\bvs\b\.?": "versus",
    r"\bapprox\.|~(?= ?[$\d])": "about ",
    r"\b[Nn]o\.(?= ?\d)|#(?= ?\d)": "number ",
    r"\b[Ee]xt\.(?= ?\d)": "extension ",
    r"\b[Ss]ec\.(?= ?\d)|(?<!§)§(?!§)": "section ",
    r"§§": "sections ",
    r"\bsq\.? ?ft\b": "square feet",
    r"\band/or\b": "and or",
    r"\b24/7\b": "twenty-four seven",
    r"\bN/A\b": "not applicable",
    r"(?<=[a-z])\(s\)": "s",
    r" ?/ ?(?:mo|month)\b": " per month",
    r" ?/ ?(?:yr|year)\b": " per year",
    r" ?/ ?(?:hr|hour)\b": " per hour",
    r"(?<=\d)/(?=[a-z]{3})": " per ",
    r"≥|>=": " at least ",
    r"≤|<=": " at most ",
    r">(?= ?[$\d])": " more than ",
    r"<(?= ?[$\d])": " less than ",
    r"(?<![^\s(])[-−](?=\$?\d)": "minus ",
    r"&(?:amp;)?": " and ",
    r"[©®™]": "",
}
_MEASURES = {
    "mg": "milligram",
    "kg": "kilogram",
    "km": "kilometer",
    "ml": "milliliter",
    "lb": "pound",
    "hr": "hour",
    "min": "minute",
    "yr": "year",
    "bp": "basis point",
}
_SIGNS = {"%": "percent", "+": "plus", "=": "equals", "×": "times", "°": "degrees", "¢": "cents", "@": "at"}
_ADDRESS_SIGNS = {".": "dot", "/": "slash", "@": "at", "-": "dash", "_": "underscore", ":": "colon"}
_FRACTIONS = {"½": "1/2", "¼": "1/4", "¾": "3/4"}


def _words(number: int, form: str = "cardinal") -> str:
    return str(num2words(number, to=form)).replace(",", "").replace(" and ", " ")


def _one_by_one(digits: str) -> str:
    return " ".join(_words(int(digit)) for digit in digits)


def _number(written: str) -> str:
    whole, _, decimals = written.replace(",", "").partition(".")
    said = _one_by_one(whole) if len(whole) > 15 or whole.startswith("0") else _words(int(whole or 0))
    return f"{said} point {_one_by_one(decimals)}" if decimals else said


def _label(digits: str) -> str:
    """A number that names something: form "ten forty", section "two twenty-three", "four oh one"."""
    if len(digits) > 4 or digits.startswith("0"):
        return _one_by_one(digits)
    head, tail = divmod(int(digits), 100)
    if not head or not int(digits) % 1000:
        return _words(int(digits))
    return f"{_words(head)} {'hundred' if not tail else 'oh ' * (tail < 10) + _words(tail)}"


def _letters(letters: str) -> str:
    # With spaces or hyphens, Piper reads the letter A as the article. A last dot would end the sentence.
    return ".".join(letters.upper())


def _acronym(match: re.Match[str]) -> str:
    word, plural = match[1], match[2]
    if word in _SAID_AS_WORDS or (
        word.casefold() in FUNCTION_WORDS and word not in ("US", "IT", "AM", "WHO")
    ):
        return word.casefold() + plural
    if len(word) > 3 and not re.search(
        r"[^AEIOUY]{4}|^(?!S[CKMNPTW]|.[HLR])[^AEIOUY]{2}|^US[^AEIU]|^SCRA$", word
    ):
        return match[0]  # It can be pronounced, so the synthesiser's dictionary knows best.
    return _letters(word) + "'s" * bool(plural)


def _address(match: re.Match[str]) -> str:
    address = re.sub(r"^(?:https?://)?(?:www\.)?|[?#].*", "", match[0]).rstrip("/")
    said = []
    for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|\S", address):
        if part.isdecimal():
            said.append(_one_by_one(part))
        elif part.isalpha():
            is_word = part.casefold() in FUNCTION_WORDS - {"us"} or (
                len(part) > 2
                and part not in ("edu", "irs", "ssa", "fha")
                and re.search(r"(?i)[aeiouy]", part)
            )
            said.append(part.casefold() if is_word else _letters(part))
        else:
            said.append(_ADDRESS_SIGNS.get(part, part))
    return " ".join(said)


def _phone(match: re.Match[str]) -> str:
    groups = [
        group if group.isalpha() else "eight hundred" if group == "800" else _one_by_one(group)
        for group in re.findall(r"\d+|[A-Z]+", match[0])
    ]
    return "plus " * match[0].startswith("+") + ", ".join(groups)


def _date(month: int, day: str, year: str | None) -> str:
    said = f"{MONTHS[month - 1].title()} {_words(int(day), 'ordinal')}"
    return f"{said}, {_words(int(year), 'year')}" if year else said


def _date_in_digits(match: re.Match[str]) -> str:
    month, day = int(match["month"]), int(match["day"])
    if month > 12:
        month, day = day, month
    return _date(month, str(day), match["year"]) if 1 <= month <= 12 and 1 <= day <= 31 else match[0]


def _time(match: re.Match[str]) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    if hour > 12:
        hour, half = hour - 12, "a" if hour == 24 else "p"
    elif hour == 0:
        hour, half = 12, "a"
    minutes = "oh " * (minute < 10) + _words(minute) if minute else "" if half else "o'clock"
    return " ".join(filter(None, [_words(hour), minutes, half and _letters(f"{half}m")]))


def _money(match: re.Match[str]) -> str:
    unit, small_unit = _CURRENCIES[match["sign"]]
    # "a $500 fee" is "a five hundred dollar fee".
    noun = re.match(r"[ -]([a-z]+)", match.string[match.end() : match.end() + 20])
    before = match.string[max(0, match.start() - 4) : match.start()]
    describes = noun and noun[1] not in FUNCTION_WORDS and re.search(r"(?i)\b(?:an?|the) $", before)
    if scale := (match["scale"] or "").strip().casefold():
        return f"{_number(match['amount'])} {_SCALES.get(scale, scale)} {unit}{'s' * (not describes)}"
    whole, _, cents = match["amount"].partition(".")
    if len(cents) > 2:
        return f"{_number(match['amount'])} {unit}s"
    small = int(cents.ljust(2, "0"))
    said = []
    if whole.strip("0") or not small:
        said.append(f"{_number(whole)} {unit}{'s' * (whole != '1' and not describes)}")
    if small:
        said.append(f"{_words(small)} {small_unit}{'s' * (small != 1)}".replace("pennys", "pence"))
    return " and ".join(said)


def _fraction(match: re.Match[str]) -> str:
    above, below = int(match[2]), int(match[3])
    part = {2: "half", 4: "quarter"}.get(below) or _words(below, "ordinal")
    if above >= below:
        return match[0]
    if not match[1]:
        return f"{_words(above)} {part}{'s' * (above > 1)}"
    count = _words(above) if above > 1 else "an" if below == 8 else "a"
    return f"{_number(match[1])} and {count} {part}{'s' * (above > 1)}"


def _code(match: re.Match[str]) -> str:
    code = match[0].removesuffix("s") if re.search(r"[\dA-Z)]s$", match[0]) else match[0]
    said = [
        "point"
        if part == "."
        else _label(part)
        if part.isdecimal()
        else part
        if len(part) > 1
        else part.upper()
        for part in re.findall(r"\d+|[A-Za-z]+|\.", code)
    ]
    return " ".join(said) + "'s" * (code != match[0])


def _range(match: re.Match[str]) -> str:
    low, high = match["low"], match["high"]
    if match.string.startswith("=", match.end()):
        return f"{match['sign'] or ''}{low} minus {match['sign'] or ''}{high}"
    if not (match["sign"] or match["unit"]) and float(low.replace(",", "")) >= float(high.replace(",", "")):
        return f"{_label(low)}, {_label(high)}" if (low + high).isdecimal() else match[0]
    link = "and" if match["between"] else "to"
    sign, scale = match["sign"] or "", match["scale"] or ""
    start = f"{sign}{low}{match['unit'] or ''}" if match["unit"] or not scale else low
    return f"{match['between'] or ''}{start} {link} {sign}{high}{scale}"


def _decade(match: re.Match[str]) -> str:
    return re.sub("y$", "ie", _words(int(match[1]), "year")) + "s"


_MONTH = rf"(?P<month>{MONTH.title()})"
_DAY_NAME = rf"(?:{'|'.join(day[:3].title() for day in WEEKDAYS)})"
_HALF = r" ?(?P<half>[apAP])(?:\.[mM](?:\.(?! [A-Z][a-z]* [a-z]|\s*$))?|[mM]\b)"
_NAMING = r"(?i:\b(?:form|section|sections|room|suite|box|code|extension|number|part|publication|cfr)) "
_READINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (ADDRESS, _address),
    (r"(?<=[A-Z]{4}) \(\d{4}\)", ""),
    (PHONE, _phone),
    *_SHORT_FORMS.items(),
    (r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b", _date_in_digits),
    (r"\b(?P<month>\d\d?)[/-](?P<day>\d\d?)[/-](?P<year>\d{4}|(?<=/)\d\d)\b", _date_in_digits),
    (rf"\b({_DAY_NAME}[a-z]*)\.? ?[–-] ?(?={_DAY_NAME})", r"\1 through "),
    (
        rf"\b{_DAY_NAME}(?:s|rs)?\b(?= through)|(?<=through ){_DAY_NAME}(?:s|rs)?\b",
        lambda m: next(day.title() for day in WEEKDAYS if day.startswith(m[0][:3].casefold())),
    ),
    (r"(?i)(\d ?[ap]\.?m\.?|\d:\d\d) ?[–-] ?(?=\d)|(\b\d\d?) ?[–-] ?(?=[\d:]+ ?[ap]\.?m\b)", r"\1\2 to "),
    (rf"\b(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)(?:{_HALF})?", _time),
    (rf"\b(?P<hour>1[0-2]|0?\d)(?P<minute>){_HALF}", _time),
    (
        rf"\b{_MONTH}\.? (\d\d?) ?[–-] ?(\d\d?)\b",
        lambda m: f"{_date(month_number(m[1]), m[2], None)} to {_words(int(m[3]), 'ordinal')}",
    ),
    (
        rf"\b{_MONTH}\.? (?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![,.]\d|%)(?:,? (?P<year>\d{{4}})\b)?",
        lambda m: _date(month_number(m["month"]), m["day"], m["year"]),
    ),
    (
        rf"\b(?:the )?([0-3]?\d)(?:st|nd|rd|th)? {_MONTH}\b",
        lambda m: f"the {_words(int(m[1]), 'ordinal')} of {MONTHS[month_number(m[2]) - 1].title()}",
    ),
    (rf"\b{_MONTH}\.(?= \d{{4}})", lambda m: MONTHS[month_number(m[1]) - 1].title()),
    (rf" ?[{''.join(_FRACTIONS)}]", lambda m: f" {_FRACTIONS[m[0][-1]]}"),
    (r"(?<![\d/])(?:(\d{1,3})[ -])?([1-7])/([2348])(?![\d/])", _fraction),
    (r"\b(\d+)(?:st|nd|rd|th)\b(?<!\d{13}..)", lambda m: _words(int(m[1]), "ordinal")),
    (r"\b((?:1\d|20)?\d0)'?s\b", _decade),
    (
        rf"(?<![\w.,])({_NUMBER}) ?({'|'.join(_MEASURES)})s?\b",
        lambda m: f"{m[1]} {_MEASURES[m[2]]}{'s' * (m[1] != '1')}",
    ),
    (r"\b(40[13]|457|203)([kKbB])\b(?<!\$....)", r"\1(\2)"),
    (r"(?<![\w$€£.,-])(\d{1,3}(?:\.\d+)?)[kK]\b", r"\1 thousand"),
    (r"(?<=\d)x\b", " times"),
    (
        r"(?<![\w$€£.,])(?:\d[\d.]{0,12}(?:\(\w{1,4}\))+s?|[A-Z]{1,6}-?\d+(?:[.-]?[\dA-Z])*[a-z]?\b"
        r"|\d+(?:-\d+)?-?[A-Z]{1,4}(?:-?\d+)*s?\b|\d+(?:\.\d+){2,})",
        _code,
    ),
    (r"(?i)(?<=call |dial )\d{3}\b", lambda m: _one_by_one(m[0])),
    (r"\b\d+(?:-\d+){2,}\b|\b\d{5}-\d{4}\b", lambda m: ", ".join(map(_one_by_one, m[0].split("-")))),
    (rf"(?<!\w)({_NAMING})(\d+(?:[.-]\d+)*)(?![,\d%])", lambda m: m[1] + re.sub(r".+", _code, m[2])),
    (r"(?<=\b[A-Z]{2} )\d{5}\b|(?<![\d$€£.,])\d{7,}\b(?<!000)", lambda m: _one_by_one(m[0])),
    (
        rf"(?P<between>[Bb]etween )?(?<![\w.,])(?P<sign>[$€£])?(?P<low>{_NUMBER})(?P<unit>%|{_SCALE})?"
        rf" ?[–—-] ?[$€£]?(?P<high>{_NUMBER})(?P<scale>{_SCALE})?",
        _range,
    ),
    (rf"(?:US)?(?P<sign>[$€£]) ?(?P<amount>{_NUMBER})(?P<scale>{_SCALE})?(?: dollars\b)?", _money),
    (
        r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d%]|[.,]\d| (?!is|was|has)[a-z]+s\b)",
        lambda m: _words(int(m[0]), "year"),
    ),
    (r"(?<=\d):(?=\d)", " to "),
    (r"(?<=\d)/(?=\d)", " "),
    (r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " "),
    (_NUMBER, lambda m: _number(m[0])),
    (r"(?<=°) ?[FC]\b", lambda m: " Fahrenheit" if "F" in m[0] else " Celsius"),
    (f"[{''.join(_SIGNS)}]", lambda m: f" {_SIGNS[m[0]]} "),
    (r"(?<=\b[A-Z]\.[A-Z])\.(?= [a-z]|,)", ""),
    (r"\b([A-Z]{2,})(s?)\b", _acronym),
    (r"(?<=[a-z] A)(?= [a-z])", ","),  # The letter in "Part A covers", which would be read as the article.
    (r"(?<=[A-Za-z]) ?/ ?(?=[A-Za-z])", " or "),
    (r"[_#^\\\[\]{}<>]", " "),
    (r"(?<=\w)[ \t]*\n\s*(?=\S)", ". "),
    (r"(?<=\S)\s+(?=[.,;:!?)](?:\s|$))", ""),
    (r"\s+", " "),
)


def written(text: str, pronunciations: Mapping[str, str] = {}) -> str:
    text = plain(text)
    for name, sound in pronunciations.items():
        text = text.replace(name, sound)
    return text


def spoken(text: str, pronunciations: Mapping[str, str] = {}) -> str:
    """`text` as a person would say it, with no digit, sign or markup left for a synthesiser to guess at."""
    said = written(text, pronunciations)
    for pattern, reading in _READINGS:
        said = re.sub(pattern, reading, said)
    said = said.strip()
    return " " * text[:1].isspace() + said + " " * (bool(said) and text[-1:].isspace())
