"""Invented personal details in callers' sentences, each as it is typed and as it is said."""

import calendar
import random
import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from num2words import num2words

Split = Literal["tune", "report"]
Forms = tuple[str, str]
"""Typed, then said."""

_DIGITS = "zero one two three four five six seven eight nine"
_GROUPS = {
    "ssn": (3, 2, 4),
    "card": (4, 4, 4, 4),
    "phone": (3, 3, 4),
    "routing": (9,),
    "otp": (6,),
    "zip": (5,),
    "pin": (4,),
    "cvv": (3,),
}


@dataclass(frozen=True)
class Piece:
    """Part of a sentence: a detail of some `kind`, or, with none, the words between details."""

    kind: str
    typed: str
    said: str


@dataclass(frozen=True)
class Utterance:
    prompt: str
    pieces: tuple[Piece, ...]


class _Inventor:
    def __init__(self, values: Mapping[str, str], seed: str) -> None:
        self._values, self._draw = values, random.Random(seed)

    def _pick(self, kind: str) -> str:
        return self._draw.choice(self._values[kind].split(", "))

    def _digits(self, count: int) -> Forms:
        digits = str(self._draw.randrange(10 ** (count - 1), 10**count))
        words = [self._draw.choice(["oh", "zero"]), *_DIGITS.split()[1:]]
        return digits, " ".join(words[int(digit)] for digit in digits)

    def invent(self, kind: str) -> Forms:
        if kind not in _GROUPS:
            forms: Forms = getattr(self, f"_{kind}")()
            return forms
        typed, said = zip(*map(self._digits, _GROUPS[kind]), strict=True)
        return self._draw.choice(["-", " ", "", "."]).join(typed), self._draw.choice([", ", " "]).join(said)

    def _account(self) -> Forms:
        return self._digits(self._draw.randint(5, 10))

    def _code(self) -> Forms:
        letters = self._draw.choices("BDFHKLMRTX", k=2)
        digits, said = self._digits(self._draw.randint(4, 7))
        return "".join(letters) + self._draw.choice(["", "-"]) + digits, f"{'. '.join(letters)}. {said}"

    def _first(self) -> Forms:
        return (self._pick("first"),) * 2

    def _last(self) -> Forms:
        return (self._pick("last"),) * 2

    def _name(self) -> Forms:
        return (f"{self._pick('first')} {self._pick('last')}",) * 2

    def _spelt(self) -> Forms:
        letters = [letter for letter in self._pick("last").upper() if letter.isalpha()]
        return self._draw.choice("- ").join(letters), ", ".join(letters)

    def _street(self) -> Forms:
        return (self._pick("street"),) * 2

    def _address(self) -> Forms:
        number, (town, state) = self._draw.randint(10, 2999), self._pick("town").split()
        (typed_zip, said_zip), unit = self._digits(5), self._draw.randint(2, 40)
        ending = self._draw.choice(["", f", apartment {unit}", f" in {town}", f", {town}, {state} ZIP"])
        rest = self._pick("street") + ending
        typed = rest.replace("Street", "St").replace("Avenue", "Ave") if number % 2 else rest
        said = f"{num2words(number, to='year')} {rest.replace('ZIP', said_zip)}"
        return f"{number} {typed.replace('ZIP', typed_zip)}", said

    def _dob(self) -> Forms:
        year, month, day = (self._draw.randint(*limits) for limits in ((1940, 2004), (1, 12), (1, 28)))
        name, ordinal = calendar.month_name[month], num2words(day, to="ordinal")
        typed = [f"{month}/{day}/{year}", f"{month}-{day}-{year % 100:02}", f"{day:02}{name[:3]}{year}"]
        typed += [f"{name} {day}, {year}", f"{year}-{month:02}-{day:02}", f"{day} {name} {year}"]
        said = [f"{name} {ordinal}", f"the {ordinal} of {name}", f"{num2words(month)}, {num2words(day)}"]
        return self._draw.choice(typed), f"{self._draw.choice(said)}, {num2words(year, to='year')}"

    def _expiry(self) -> Forms:
        month, year = self._draw.randint(1, 12), self._draw.randint(27, 33)
        said = self._draw.choice([f"{calendar.month_name[month]} twenty", num2words(month) + ","])
        return f"{month:02}/{year}", f"{said} {num2words(year)}"

    def _password(self) -> Forms:
        word, number = self._pick("word"), self._draw.randint(10, 99)
        return f"{word}{number}{self._draw.choice(['', '!'])}", f"{word} {num2words(number)}"

    def _email(self) -> Forms:
        first, last = self._pick("first").lower(), self._pick("last").lower().replace("'", "")
        user = self._draw.choice([first, f"{first}.{last}", f"{first}{self._draw.randint(10, 99)}"])
        typed = f"{user}@{self._pick('host')}"
        return typed, typed.replace("@", " at ").replace(".", " dot ")


def utterances(split: Split, each: int, seed: int = 1) -> Iterator[Utterance]:
    """Every sentence of the split, `each` times over, with other details each time."""
    parts = Path(__file__).with_name("personal_details.txt").read_text(encoding="utf-8").split("\n\n")
    lines = next(part for part in parts if part.startswith(f"[{split}]")).splitlines()[1:]
    inventor = _Inventor(dict(line.split(" = ") for line in lines if " = " in line), f"{split} {seed}")
    for line in [line for line in lines if " = " not in line] * each:
        prompt, _, sentence = line.rpartition(" >> ")
        pieces = []
        for words, kind, _, _ in string.Formatter().parse(sentence):
            pieces.append(Piece("", words, words))
            if kind:
                pieces.append(Piece(kind, *inventor.invent(kind)))
        yield Utterance(prompt, tuple(pieces))
