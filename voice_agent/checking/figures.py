"""The figure check: a figure is spoken only if the turn's sources state it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from voice_agent.english.figures import UNITS, Figure, code_parts, month_number, read_figures, tidied
from voice_agent.english.lexicon import FUNCTION_WORDS, MONTH, MONTHS, WEEKDAYS
from voice_agent.english.numerals import NUMBER_WORDS

# Only exact conversions: a month is not 30 days when a deadline hangs on it.
_CONVERSIONS = {
    "cent": ("dollar", Decimal("0.01")),
    "basis point": ("percent", Decimal("0.01")),
    "minute": ("second", Decimal(60)),
    "hour": ("second", Decimal(3600)),
    "day": ("second", Decimal(86400)),
    "week": ("second", Decimal(604800)),
    "year": ("month", Decimal(12)),
    "age": ("month", Decimal(12)),
    "decade": ("month", Decimal(120)),
}
# Words that state a figure without a number.
_IMPLIED = {
    r"annual|yearly|(?:a|per|each|every) (?:calendar )?year": "1 year",
    r"monthly|(?:a|per|each|every) month": "1 month",
    r"weekly|(?:a|per|each|every) week": "1 week",
    r"daily|(?:a|per|each|every|next) day": "1 day",
    r"hourly|(?:an|per|each|every) hour": "1 hour",
    r"quarterly": "3 months",
    r"biweekly|fortnight": "2 weeks",
    r"half": "50%",
    r"twice|double": "2 times",
    r"(?:no|zero) down|no interest|interest.free": "0%",
    r"free|no (?:cost|fee|charge|down)": "$0",
    r"weekday": "Monday to Friday",
    r"weekend": "Saturday to Sunday",
    r"24 ?/ ?7|(?:all|any) hours?|a?round.the.clock|day (?:and|or) night": "24 hours, 7 days",
}

_NOT_WORDING = FUNCTION_WORDS | NUMBER_WORDS | {"dollars", "percent", *MONTHS}
# A shorter sentence, such as "The minimum down payment is 5%", may be true of several things.
_DISTINCTIVE_WORDS = 5
_MOST_OF_A_SENTENCE = 0.5


def _wording(sentence: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]{2,}", sentence.casefold())) - _NOT_WORDING


def _statements(text: str) -> dict[frozenset[str], list[str]]:
    """The sources' sentences by their wording, but for the caller's, which an answer may correct."""
    statements = defaultdict(list)
    for sentence in re.split(r"(?<=[.?!])\s+|\n", text):
        if not re.search(r"\?|\b(?:i|my|right)\b|^(?:so|is|are|does|do|can)\b", sentence.casefold()):
            statements[_wording(sentence)].append(sentence)
    return statements


def in_base_unit(value: Decimal | str, unit: str) -> tuple[Decimal | str, str]:
    if unit in _CONVERSIONS and isinstance(value, Decimal):
        base, factor = _CONVERSIONS[unit]
        return value * factor, base
    return value, unit


def _tally(figures: Iterable[Figure]) -> Counter[tuple[Decimal | str, str]]:
    return Counter((figure.value, figure.unit) for figure in figures)


def _is_pronoun(figure: Figure) -> bool:
    return figure.casual and figure.value == 1


def _goes_unsaid(unit: str, value: Decimal) -> bool:
    """Whether people drop this unit from such a number: "I earn 80,000", "my rate is 6.5", "I'm 62"."""
    if unit in ("dollar", "euro", "pound"):
        return value >= 100
    return unit == "age" or (unit == "percent" and value % 1 != 0)


def _weekdays(text: str) -> Iterator[str]:
    """The days that `text` names, in short or in full, and those inside a range such as "Mon-Fri"."""
    short = [day[:3] for day in WEEKDAYS]
    day = rf"\b({'|'.join(short)})(?:[a-z]{{0,3}}days?|s|rs)?\b\.?"
    for first, last in re.findall(rf"{day}(?: ?(?:-|–|to|through|thru) ?{day})?", text):
        start = short.index(first)
        yield from (WEEKDAYS * 2)[start : start + (short.index(last or first) - start) % 7 + 1]


def with_elided_units(text: str, figures: list[Figure]) -> list[Figure]:
    """`figures` with the units that a list leaves unsaid: "five days at home, nine in Europe"."""
    completed = figures[:1]
    for figure in figures[1:]:
        earlier = completed[-1]
        is_year = re.fullmatch(r"\d{4}", figure.text)
        has_no_unit = figure.unit in ("bare", "label", "count") and not (is_year or figure.text.endswith("s"))
        between = text[earlier.start + len(earlier.text) : figure.start]
        is_listed = re.fullmatch(r"[^.;\n]{0,80}(?:,| or| and| in) ", between) and not _is_pronoun(figure)
        # Money and percentages keep their signs, so "5% down and 620" has no second percentage.
        is_elided = has_no_unit and is_listed and earlier.unit in UNITS and earlier.text[-1].isalpha()
        completed.append(
            replace(figure, unit=earlier.unit, detail=earlier.detail, casual=False) if is_elided else figure
        )
    return completed


class Support:
    """The figures in a turn's sources: passages, headings, tool results and the caller's own words."""

    def __init__(self, sources: Iterable[str]) -> None:
        text = "\n\n".join(sources)
        folded = text.casefold()
        implied = "; ".join(said for words, said in _IMPLIED.items() if re.search(rf"\b(?:{words})", folded))
        self._text = text
        self._statements, self._words = _statements(text), _wording(text)
        self._details: dict[tuple[Decimal | str, str], set[str]] = defaultdict(set)
        self._numbers: set[Decimal | str] = set()
        self._counted: set[str] = set()
        self._phones: set[str] = set()
        self._addresses: set[str] = set()
        self._figures = read_figures(text)
        for figure in self._figures:
            self._add(figure)
        for figure in read_figures(implied):
            self._details[in_base_unit(figure.value, figure.unit)].add("")
        for figure in with_elided_units(tidied(text), self._figures):
            self._details[in_base_unit(figure.value, figure.unit)].add(figure.detail)
        for day in _weekdays(f"{folded} {implied.casefold()}"):
            self._details[day, "weekday"].add("")
        for month in re.findall(rf"\b(?!may\b)(?:{MONTH})\b", folded):
            self._details[str(month_number(month)), "month"].add("")

    @cached_property
    def _parts(self) -> str:
        return f" {code_parts(self._text)} "

    def _add(self, figure: Figure) -> None:
        self._details[in_base_unit(figure.value, figure.unit)].add(figure.detail)
        value = str(figure.value)
        if isinstance(figure.value, Decimal):
            self._numbers.add(figure.value)
        if figure.unit == "count" and not _is_pronoun(figure):
            self._counted.add(figure.detail)
        elif figure.unit == "code":
            self._numbers.update(map(Decimal, re.findall(r"\d+(?:\.\d+)?", value)))
        elif figure.unit == "date":
            month, day = value.split("/")
            self._details[month, "month"].add("")
            self._numbers.add(Decimal(day))
        elif figure.unit == "time" and value.endswith(":0"):
            self._numbers.add(Decimal(value[:-2]))
        elif figure.unit == "phone":
            self._phones.add(value)
        elif figure.unit == "address":
            self._addresses.add(value)

    def unsupported(self, clause: str) -> tuple[str, ...]:
        """The figures in `clause` that no source states, as the clause writes them."""
        figures = read_figures(re.sub(r"\b24/7\b", "24 hours, 7 days", clause))
        wrong = [figure for figure in figures if not self._supports(figure)]
        if figures and not wrong:
            wrong = self._misquoted(clause, figures)
        return tuple(dict.fromkeys(figure.text for figure in wrong))

    def _misquoted(self, clause: str, figures: list[Figure]) -> list[Figure]:
        """When `clause` repeats most of a source's sentence, the figures that it took from somewhere else.

        A word that no source has is the speaker's own. Any other word may point to another sentence.
        """
        wording = _wording(clause) & self._words
        originals = [
            sentence
            for words, sentences in self._statements.items()
            if wording <= words and len(wording) >= max(_DISTINCTIVE_WORDS, _MOST_OF_A_SENTENCE * len(words))
            for sentence in sentences
        ]
        if not originals:
            return []
        quoted, said = Support(originals), Support([clause])
        replaced = {figure.unit for figure in quoted._figures if not said._supports(figure)}
        # In "from $30 to $30" for "from $10 to $30", the figure comes from the sentence itself.
        stated = _tally(quoted._figures)
        doubled = (_tally(figures) - stated) & stated
        return [
            figure
            for figure in figures
            if figure.unit in replaced
            and (not quoted._supports(figure) or (figure.value, figure.unit) in doubled)
        ]

    def _supports(self, figure: Figure) -> bool:
        value, unit = figure.value, figure.unit
        details = self._details.get(in_base_unit(value, unit), set())
        in_cell = (value, "cell") in self._details
        bare = in_cell or (value, "bare") in self._details
        if unit == "address":
            return any(
                re.search(rf"(?:^|[.@]){re.escape(str(value))}(?:$|[/?#])", a) for a in self._addresses
            )
        if unit == "code" and details:
            return True
        if unit == "code" or re.match(r"\d+[kK]\b", figure.text):  # "401k" may be a code or an amount
            return f" {value if unit == 'code' else code_parts(figure.text.split()[0])} " in self._parts or (
                value in self._numbers
            )
        if unit == "phone":
            return any(phone.endswith(str(value)) for phone in self._phones)
        if (
            unit == "count"
            and figure.detail in self._counted
            and Decimal(value) <= 12
            and not _is_pronoun(figure)
        ):
            return figure.detail in details or bare or self._counts_loosely(figure)
        if unit in ("count", "label", "cell", "bare"):
            return figure.casual or value in self._numbers
        large = isinstance(value, Decimal) and value >= 1000 and (value, "count") in self._details
        if unit in UNITS and (in_cell or ((bare or large) and _goes_unsaid(unit, Decimal(value)))):
            return True
        if figure.detail == "business":
            return "business" in details
        return bool(details) and (not figure.detail or figure.detail in details or "" in details)

    def _counts_loosely(self, figure: Figure) -> bool:
        """Whether a source has other words between the number and its noun: "three major bureaus"."""
        number = re.escape(code_parts(figure.text).split()[0])
        return bool(re.search(rf" {number}(?: \S+){{1,3}} {figure.detail}s? ", self._parts))


def unsupported_figures(text: str, sources: Iterable[str]) -> tuple[str, ...]:
    return Support(sources).unsupported(text)
