"""An answer as a transcript shows it, and as each synthesiser is given it."""

import re
from collections.abc import Mapping

from voice_agent.english import readings as say
from voice_agent.english.lexicon import ADDRESS, MONTH, PHONE, PREPOSITIONS, WEEKDAYS
from voice_agent.english.markup import KEYPAD_VERB, MARKUP, Rule, rewrite
from voice_agent.english.numerals import DIGITS, FRACTION_GLYPHS

_NUMBER = rf"(?:{DIGITS})"
_SCALE = r"(?i: (?:thousand|million|billion|trillion)|k|mm?|bn?)\b"
_MONTH = rf"(?P<month>{MONTH.title()})"
_DAY = rf"(?:{'|'.join(day[:3].title() for day in WEEKDAYS)})"
_HALF = r" ?(?P<half>[apAP])(?:\.[mM](?:\.(?! [A-Z][a-z]* [a-z]|\s*$))?|[mM]\b)"
_NAMING = r"(?i:\b(?:form|section|sections|room|suite|box|code|extension|number|part|publication|cfr)) "
_NUMBERED = (
    r"(?i:\b(?:title|chapter|part|phase|stage|section|article|schedule|class|type|tier|level|grade|volume|act"
    r"|annex|appendix|category|division|war)s?) "
)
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
_PERIODS = {"m": "month", "y": "year", "h": "hour"}

_KEYPAD = (
    Rule(
        "keypad sequence",
        rf"(?=[\d*#])(?:(?<={KEYPAD_VERB} )#[\d*#]*|(?<![\w*#])(?:\*|\d{{1,24}}#|#\d{{1,24}}[*#])[\d*#]*)",
        say.keys,
        "Dial *67, then press #.",
        "Dial star six seven, then press pound.",
    ),
    Rule(
        "pound key",
        r"#(?= (?:key|sign|button)\b)"
        rf"|#(?<=(?:{KEYPAD_VERB}[^.?!]{{0,60}}\b(?:and|or)|then|by|with) #)(?! ?\d)",
        "pound",
        "the # key",
        "the pound key",
    ),
)
_NUMBER_SIGN = Rule("number sign", r"\b[Nn]o\.(?= ?\d)|#", "number ", "Suite #4", "Suite number four")
_DAY_RANGE = (
    Rule(
        "range of days",
        rf"\b({_DAY}[a-z]*)\.? ?[–-] ?(?={_DAY})",
        r"\1 through ",
        "Monday-Friday",
        "Monday through Friday",
    ),
    Rule(
        "short day",
        rf"\b{_DAY}(?:s|rs)?\b(?= through)|(?<=through ){_DAY}(?:s|rs)?\b",
        say.weekday,
        "Mon-Fri",
        "Monday through Friday",
    ),
)
_TIME_RANGE = Rule(
    "range of times",
    r"(?i)(\d ?[ap]\.?m\.?|\d:\d\d) ?[–-] ?(?=\d)|(\b\d\d?) ?[–-] ?(?=[\d:]{1,5} ?[ap]\.?m\b)",
    r"\1\2 to ",
    "9am-5pm",
    "nine A.M to five P.M",
)
_RANGE = (
    rf"(?P<between>[Bb]etween )?(?<![\w.,])(?P<sign>[$€£])?(?P<low>{_NUMBER})(?P<unit>%|{_SCALE})?"
    rf" ?[–—-] ?[$€£]?(?P<high>{_NUMBER})(?P<scale>{_SCALE})?"
)
_COMPARISONS = (
    Rule("at least", r"≥|>=", " at least ", "≥ 5", "at least five"),
    Rule("at most", r"≤|<=", " at most ", "≤ 5", "at most five"),
    Rule("more than", r">(?= ?[$\d])", " more than ", "> 5", "more than five"),
    Rule("less than", r"<(?= ?[$\d])", " less than ", "< 5", "less than five"),
)
_SPACING = (
    Rule("stray mark", r"[_^\\\[\]{}<>]", " ", "[your name]", "your name"),
    Rule("line break", r"(?<=[\w%)])[ \t]*+\n\s*+(?=\S)", ". ", "An ID\nA pay stub", "An I.D. A pay stub"),
    Rule("space before a stop", r"(?<=\S)\s++(?=[.,;:!?)](?:\s|$))", "", "It is 5%.", "It is five percent."),
    Rule("spaces", r"\s+", " ", "a  fee", "a fee"),
)
_SHORT_FORMS = (
    Rule("e.g.", r"\be\.g\.", "for example", "e.g. rent", "for example rent"),
    Rule("i.e.", r"\bi\.e\.", "that is", "i.e. rent", "that is rent"),
    Rule("etc.", r"\betc\b(?:\.(?=,| [a-z]))?", "et cetera", "rent, etc.", "rent, et cetera."),
    Rule("vs.", r"\bvs\b\.?", "versus", "rent vs. buy", "rent versus buy"),
    Rule("about", r"\bapprox\.|~(?= ?[$\d])", "about ", "~5 days", "about five days"),
    Rule("extension", r"\b[Ee]xt\.(?= ?\d)", "extension ", "ext. 12", "extension twelve"),
    Rule("section", r"\b[Ss]ec\.(?= ?\d)|(?<!§)§(?!§)", "section ", "§ 8", "section eight"),
    Rule("sections", r"§§", "sections ", "§§ 8 and 9", "sections eight and nine"),
    Rule("square feet", r"\bsq\.? ?ft\b", "square feet", "90 sq ft", "ninety square feet"),
    Rule("and/or", r"\band/or\b", "and or", "rent and/or tax", "rent and or tax"),
    Rule("N/A", r"\bN/A\b", "not applicable", "N/A", "not applicable"),
    Rule("optional plural", r"(?<=[a-z])\(s\)", "s", "form(s)", "forms"),
    Rule(
        "per period",
        r" ?/ ?(mo|month|yr|year|hr|hour)\b",
        lambda m: f" per {_PERIODS[m[1][0]]}",
        "$5/mo",
        "five dollars per month",
    ),
    Rule("per thing", r"(?<=\d)/(?=[a-z]{3})", " per ", "$5/page", "five dollars per page"),
    Rule("minus", r"(?<![^\s(])[-−](?=\$?\d)", "minus ", "-2", "minus two"),
    Rule("ampersand", r"&(?:amp;)?", " and ", "tax & fees", "tax and fees"),
    Rule("trademark", r"[©®™]", "", "FirstKey®", "FirstKey"),
)
_DATES_AND_TIMES = (
    Rule(
        "date in digits",
        r"\b(?:(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
        r"|(?P<month>\d\d?)[/-](?P<day>\d\d?)[/-](?P<year>\d{4}|(?<=/)\d\d))\b",
        say.date_in_digits,
        "1/5/2026",
        "January fifth, twenty twenty-six",
    ),
    *_DAY_RANGE,
    _TIME_RANGE,
    Rule(
        "time",
        rf"\b(?:(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?!\d)(?:{_HALF})?|(?P<hour>1[0-2]|0?\d){_HALF})",
        say.time,
        "17:30",
        "five thirty P.M",
    ),
    Rule(
        "range of dates",
        rf"\b{_MONTH}\.? (\d\d?) ?[–-] ?(\d\d?)\b",
        lambda m: f"{say.date(m[1], m[2])} to {say.ordinal(m[3])}",
        "May 1-3",
        "May first to third",
    ),
    Rule(
        "month and day",
        rf"\b{_MONTH}\.? (?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![,.]\d|%)(?:,? (?P<year>\d{{4}})\b)?",
        lambda m: say.date(m["month"], m["day"], m["year"]),
        "Jan. 5",
        "January fifth",
    ),
    Rule(
        "day and month",
        rf"\b(?:the )?([0-3]?\d)(?:st|nd|rd|th)? {_MONTH}\b",
        lambda m: f"the {say.ordinal(m[1])} of {say.month(m[2])}",
        "5 Jan",
        "the fifth of January",
    ),
    Rule(
        "short month",
        rf"\b{_MONTH}\.(?= \d{{4}})",
        lambda m: say.month(m[1]),
        "Oct. 2000",
        "October two thousand",
    ),
)
_QUANTITIES = (
    Rule(
        "fraction sign",
        rf" ?([{''.join(FRACTION_GLYPHS)}])",
        lambda m: f" {FRACTION_GLYPHS[m[1]]}",
        "3½",
        "three and a half",
    ),
    Rule(
        "fraction",
        r"(?<![\d/])(?:(\d{1,3})[ -])?([1-7])/([2348])(?![\d/])",
        say.fraction,
        "3/4",
        "three quarters",
    ),
    Rule("ordinal", r"\b(\d{1,12})(?:st|nd|rd|th)\b", lambda m: say.ordinal(m[1]), "16th", "sixteenth"),
    Rule("decade", r"\b((?:1\d|20)?\d0)'?s\b", say.decade, "1980s", "nineteen eighties"),
    Rule(
        "measure",
        rf"(?<![\w.,])({_NUMBER}) ?({'|'.join(_MEASURES)})s?\b",
        lambda m: f"{m[1]} {_MEASURES[m[2]]}{'s' * (m[1] != '1')}",
        "5mg",
        "five milligrams",
    ),
    Rule("tax code section", r"\b(40[13]|457|203)([kKbB])\b(?<!\$....)", r"\1(\2)", "401k", "four oh one K"),
    Rule("thousands", r"(?<![\w$€£.,-])(\d{1,3}(?:\.\d+)?)[kK]\b", r"\1 thousand", "80k", "eighty thousand"),
    Rule(
        "dimensions",
        r"(?<=\d(?:['\"′″]| ?(?:ft|in|cm|feet|inches))?)(?: ?[xX] ?|×)(?=\d(?![\d.,]{0,20} ?=))",
        " by ",
        "10x10",
        "ten by ten",
    ),
    Rule("times", r"(?<=\d)x\b|(?<=[\d%]) ?x ?(?=[$€£\d])", " times ", "3x income", "three times income"),
)
_LABELS = (
    Rule(
        "Roman numeral",
        rf"\b(?=[IVX]+\b)(?:(?<={_NUMBERED})(?!I (?:[a-z]+ed|am|have|can|need)\b)|"
        r"(?<=[a-z] [A-Z][a-z]{1,20} )(?=[IVX]{2}))X{0,3}(?:IX|IV|V?I{0,3})(?<=[IVX])(?![\w'’])",
        say.roman,
        "Title IV",
        "Title four",
    ),
    Rule(
        "code",
        r"(?<![\w$€£.,])(?:\d[\d.]{0,12}(?:\(\w{1,4}\))+s?|[A-Z]{1,6}-?\d{1,24}(?:[.-]?[\dA-Z]){0,24}[a-z]?\b"
        r"|\d{1,24}(?:-\d{1,24})?-?[A-Z]{1,4}(?:-?\d){0,24}s?\b|\d{1,24}(?:\.\d{1,24}){2,})",
        lambda m: say.code(m[0]),
        "223(f)",
        "two twenty-three F",
    ),
    Rule(
        "short phone number",
        r"(?i)\b(?<=(?:call|dial|text)(?:ing)? )\d{3}\b(?![,.]\d)"
        r"|(?<![$€£\d.,])\b(?:911|988)\b(?![,.]?\d|%| [a-z]+s\b)",
        lambda m: say.one_by_one(m[0]),
        "call or text 988",
        "call or text nine eight eight",
    ),
    Rule(
        "grouped digits",
        r"\b\d+(?:-\d+){2,}\b|\b\d{5}-\d{4}\b",
        lambda m: ", ".join(map(say.one_by_one, m[0].split("-"))),
        "12-34-5",
        "one two, three four, five",
    ),
    Rule(
        "numbered thing",
        rf"(?=\d)(?<={_NAMING})\d++(?:[.-]\d++)*+(?![\d%]|,\d)",
        lambda m: say.code(m[0]),
        "Form 1040",
        "Form ten forty",
    ),
    Rule(
        "postcode or reference",
        r"\b(?=\d{5})(?<=\b[A-Z][A-Za-z]{1,20},? |(?i:zip|code|number|id|reference|account|loan)(?: is|:)? )"
        rf"(?<!\b(?i:{'|'.join(sorted(PREPOSITIONS))}|only|nearly) )"
        r"\d{5,}+\b(?![.,]\d| (?!is|was|has)[a-z]+s\b)(?<!0000)|(?<![\d$€£.,])\d{7,}+\b(?<!000)",
        lambda m: say.one_by_one(m[0]),
        "Beverly Hills 90210",
        "Beverly Hills nine zero two one zero",
    ),
)
_NUMBERS = (
    Rule("range", _RANGE, say.number_range, "3–5%", "three to five percent"),
    Rule(
        "money",
        rf"(?:US)?(?P<sign>[$€£]) ?(?P<amount>{_NUMBER})(?P<scale>{_SCALE})?(?: dollars\b)?",
        say.money,
        "$12.05",
        "twelve dollars and five cents",
    ),
    Rule(
        "year",
        r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d%]|[.,]\d| (?!is|was|has)[a-z]+s\b)",
        lambda m: say.number_words(int(m[0]), "year"),
        "in 1999",
        "in nineteen ninety-nine",
    ),
    Rule("ratio", r"(?<=\d):(?=\d)", " to ", "2:1", "two to one"),
    Rule("pair of numbers", r"(?<=\d)/(?=\d)", " ", "7/6", "seven six"),
    Rule("digit beside a letter", r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", "plan2", "plan two"),
    Rule("number", _NUMBER, lambda m: say.number(m[0]), "6.125", "six point one two five"),
)
_SIGNS_AND_LETTERS = (
    Rule(
        "temperature",
        r"(?<=°) ?[FC]\b",
        lambda m: " Fahrenheit" if "F" in m[0] else " Celsius",
        "70°F",
        "seventy degrees Fahrenheit",
    ),
    Rule("sign", f"[{''.join(_SIGNS)}]", lambda m: f" {_SIGNS[m[0]]} ", "5%", "five percent"),
    Rule("dotted letters", r"(?<=\b[A-Z]\.[A-Z])\.(?= [a-z]|,)", "", "a U.S. bank", "a U.S bank"),
    Rule("acronym", r"\b([A-Z]{2,}+)(s?)\b", say.acronym, "FHA and HUD", "F.H.A and hud"),
    # Without the comma, Piper reads the letter as the article.
    Rule("letter A", r"(?<=[a-z] A)(?= [a-z])", ",", "Part A covers", "Part A, covers"),
    Rule("alternatives", r"(?<=[A-Za-z]) ?/ ?(?=[A-Za-z])", " or ", "rent/buy", "rent or buy"),
)

# Order matters: a rule that knows a whole shape comes before the rules that would read its parts.
IN_WORDS = (
    Rule("address", ADDRESS, say.address, "example.studio/pay", "example dot studio slash pay"),
    Rule("digits of keypad letters", r"(?<=[A-Z]{4}) \(\d{4}\)", "", "411-HELP (4357)", "four eleven HELP"),
    Rule("phone number", PHONE, say.phone, "555-0142", "five five five, zero one four two"),
    *_KEYPAD,
    _NUMBER_SIGN,
    *_COMPARISONS,
    *_SHORT_FORMS,
    *_DATES_AND_TIMES,
    *_QUANTITIES,
    *_LABELS,
    *_NUMBERS,
    *_SIGNS_AND_LETTERS,
    *_SPACING,
)
# Cartesia's guide asks for ordinary written text. These change only what a dash or a sign leaves in doubt.
AS_WRITTEN = (
    *_KEYPAD,
    *_COMPARISONS,
    *_DAY_RANGE,
    _TIME_RANGE,
    Rule(
        "range, in digits",
        rf"(?:{ADDRESS}|{PHONE}|\b\d{{5}}-\d{{4}}\b|{_NAMING}[\d.-]+|(?<![\w-])\w++(?:-\d\w*+){{2,}})(*SKIP)(*FAIL)"
        rf"|{_RANGE}",
        say.range_in_digits,
        "3–5% on 800-555-0142",
        "3 to 5% on 800-555-0142",
    ),
    *_SPACING,
)


def plain(text: str) -> str:
    """`text` without Markdown, tags, emoji or citation marks. Outer spaces stay, so pieces can be joined."""
    return rewrite(text, MARKUP)


def _with_pronunciations(text: str, pronunciations: Mapping[str, str]) -> str:
    """Whole words only, and the longest name first. A name in capitals matches no other case: "US", "us"."""
    names = sorted(filter(str.strip, pronunciations), key=len, reverse=True)
    if not names:
        return text
    choices = (f"({re.escape(name)})" if name.isupper() else f"((?i:{re.escape(name)}))" for name in names)
    pattern = rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)"
    return re.sub(pattern, lambda match: pronunciations[names[(match.lastindex or 1) - 1]], text)


def _for_speech(text: str, pronunciations: Mapping[str, str], rules: tuple[Rule, ...]) -> str:
    said = rewrite(_with_pronunciations(plain(text), pronunciations), rules).strip()
    return " " * text[:1].isspace() + said + " " * (bool(said) and text[-1:].isspace())


def spoken(text: str, pronunciations: Mapping[str, str] = {}) -> str:
    """For Piper: `text` as a person would say it, with no digit, sign or markup left to guess at."""
    return _for_speech(text, pronunciations, IN_WORDS)


def written(text: str, pronunciations: Mapping[str, str] = {}) -> str:
    """For Cartesia, which reads figures and acronyms itself: `text` as ordinary writing."""
    return _for_speech(text, pronunciations, AS_WRITTEN)
