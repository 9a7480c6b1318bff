"""Patterns for numbers as they are said, and the digits that they stand for."""

import re
from collections.abc import Iterable

from num2words import num2words

_VALUES: dict[str, int] = {num2words(n): n for n in (*range(20), *range(20, 100, 10))}
_VALUES |= {"oh": 0, "o": 0, "nought": 0}
_REPEATS = {"double": 2, "triple": 3}


def _any_of(numbers: Iterable[int], to: str = "cardinal") -> str:
    return "|".join(num2words(n, to=to) for n in numbers)


ONES, TEENS, TENS = _any_of(range(1, 10)), _any_of(range(10, 20)), _any_of(range(20, 100, 10))
ORDINALS = _any_of([*range(1, 21), 30], to="ordinal")
BELOW_100 = rf"(?:(?:{TENS})(?:[ -](?:{ONES})\b)?|{TEENS}|{ONES})\b"
NUMBER_WORD = rf"(?:{BELOW_100}|(?:zero|oh|o(?!')|nought|hundred|double|triple)\b)"
_PART = re.compile(rf"\d+|\b{NUMBER_WORD}", re.IGNORECASE)


def digits_of(text: str) -> str:
    """The digits that a person would write down: "two nineteen, double 4" gives 21944."""
    digits, repeat = [], 1
    for part in _PART.findall(text.lower()):
        if part in _REPEATS:
            repeat = _REPEATS[part]
            continue
        if part.isdecimal():
            written = "".join(str(int(digit)) for digit in part)
        elif part == "hundred":
            written = "00"
        else:
            written = str(sum(_VALUES.get(word, 0) for word in re.split("[ -]", part)))
        digits.append(written * repeat)
        repeat = 1
    return "".join(digits)
