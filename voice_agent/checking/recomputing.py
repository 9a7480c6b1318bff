"""Whether a figure that nobody stated is the result of a sum on figures that somebody did."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product

from voice_agent.checking.figures import in_base_unit
from voice_agent.checking.sums import LONGEST_TERM_YEARS, monthly_payment
from voice_agent.english.figures import Figure

_MONEY = frozenset({"dollar", "euro", "pound"})
_MOST_OPERANDS = 8
_ROUNDING_ERROR = Decimal("0.02")
_APPROXIMATELY = r"(?i)\b(?:about|around|roughly|approximately|nearly|almost|close to|just (?:over|under))\b"


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str
    """A base unit of the figure check, or "number"."""


def amounts_of(figures: Iterable[Figure]) -> list[Amount]:
    amounts = []
    for figure in figures:
        value, unit = in_base_unit(figure.value, figure.unit)
        if isinstance(value, Decimal) and value and unit != "label":
            unit = "number" if unit in ("bare", "cell", "count") else unit
            # Callers drop the currency: "3.5% down on 300 thousand".
            amounts.append(
                Amount(value, "money" if unit in _MONEY or (unit == "number" and value >= 1000) else unit)
            )
    return list(dict.fromkeys(amounts))


def _from_two(one: Amount, other: Amount) -> Iterator[Amount]:
    if one.unit == other.unit and one != other:
        yield Amount(one.value + other.value, one.unit)
        yield Amount(abs(one.value - other.value), one.unit)
        yield Amount(100 * one.value / other.value, "percent")
    if (one.unit, other.unit) == ("percent", "money"):
        share = one.value * other.value / 100
        yield from (Amount(value, "money") for value in (share, other.value - share, other.value + share))
    if one.unit == "number" and other.unit != "number":
        yield Amount(one.value * other.value, other.unit)
    if (one.unit, other.unit) == ("month", "money"):
        yield from (Amount(value, "money") for value in (other.value * one.value, other.value / one.value))
    if one.unit == other.unit == "second" and one.value > other.value:
        yield Amount(one.value / other.value, "number")


def _from_three(first: Amount, second: Amount, third: Amount) -> Iterator[Amount]:
    match first.unit, second.unit, third.unit:
        case "money", "percent", "month" if 12 <= third.value <= 12 * LONGEST_TERM_YEARS:
            yield Amount(monthly_payment(first.value, second.value / 100, third.value / 12), "money")
        case "money", "percent", "money" if first != third:
            yield Amount(abs(first.value * second.value / 100 - third.value), "money")
        case "money", "percent", "number":
            yield Amount(first.value * second.value / 100 * third.value, "money")


def _results(given: Sequence[Amount], stated: Sequence[Amount], by_period: bool) -> Iterator[Amount]:
    """Each short sum that uses at least one of `given`."""
    every = list(dict.fromkeys([*given, *stated]))
    sums = [
        result
        for size, results in ((2, _from_two), (3, _from_three))
        for operands in product(every, repeat=size)
        if any(operand in given for operand in operands)
        for result in results(*operands)
        if result not in operands  # Or "one" would make a sum of any stated figure.
    ]
    yield from sums
    money = [each.value for each in given if each.unit == "money"]
    for size in range(3, len(money) + 1):
        yield from (Amount(sum(values, Decimal(0)), "money") for values in combinations(money, size))
    if by_period:
        values = (each.value for each in (*given, *sums) if each.unit == "money")
        yield from (Amount(changed, "money") for value in values for changed in (value / 12, value * 12))


def _rounds_to(exact: Decimal, said: Decimal, sentence: str) -> bool:
    """To the last digit said or, after a word such as "about", to the last one that is not zero."""
    if abs(exact - said) > _ROUNDING_ERROR * said:
        return False
    places = -int(said.normalize().as_tuple().exponent)
    if not re.search(_APPROXIMATELY, sentence):
        places = max(0, places)
    return abs(exact - said) <= Decimal(10) ** -places / 2


def is_rounding_of(figure: Figure, sentence: str, results: Iterable[Decimal]) -> bool:
    """Whether `figure` gives one of the calculator's results, which have no unit."""
    scales = (1, 100) if figure.unit == "percent" else (1,)
    said = figure.value
    return isinstance(said, Decimal) and any(
        _rounds_to(abs(result) * scale, said, sentence) for result in results for scale in scales
    )


def is_result(figure: Figure, sentence: str, given: Sequence[Amount], stated: Sequence[Amount]) -> bool:
    """Whether `figure` comes of one short sum on the `given` amounts, alone or with `stated` ones.

    The lists are kept short: with enough operands, some sum would give any figure.
    """
    by_period = bool(re.search(r"(?i)month|year|annual", sentence))
    return any(
        result.unit == said.unit and _rounds_to(result.value, said.value, sentence)
        for said in amounts_of([figure])
        for result in _results(given[-_MOST_OPERANDS:], stated[:_MOST_OPERANDS], by_period)
    )
