"""How many wrong figures the figure check stops, how many right sentences it stops, and how fast.

    python -m benchmarks.figure_check DATA [--split tune|report] [--show]

DATA holds the question sets `doc2dial` and `ask_cfpb`. Wrong figures are planted with this file's own
patterns, so a figure that the check cannot read counts against it.
"""

import json
import random
import re
import statistics
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer
from num2words import num2words

from voice_agent.checking.figures import Support

PASSAGE_WORDS, PASSAGES = 130, 5
NUMBER = r"(?<![\w.,/(-])(?<!\d - )(?:\d{1,3}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?(?![\w/)]|[.,-]\d| - \d)"
MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "June",
    "July",
    "August",
    "September",
    "October",
    "December",
]
SMALL = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "thirty", "sixty"]
PERIODS = ["hour", "day", "week", "month", "year"]
PERIOD = rf"(?:business |calendar )?(?:{'|'.join(PERIODS)})"


@dataclass(frozen=True)
class Case:
    sentence: str
    evidence: list[str]
    """The labelled spans and the caller's words."""
    passages: list[str]
    """What a turn really holds: the above, and five passages from around the evidence."""


def sentences(text: str) -> list[str]:
    text = re.sub(r"\[ ?\d+ ?\]", "", text)  # Footnote marks, which are never spoken.
    return [part for part in re.split(r"(?<=[a-z\d)][.?!])\s+(?=[A-Z])|\n+", text) if len(part.split()) > 2]


def read_cases(folder: Path, split: str) -> Iterator[Case]:
    for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        half = "report" if zlib.crc32(row["sources"][0].encode()) % 2 else "tune"
        if half != split or not row["answer"] or not row["evidence"] or row.get("reply_is_question"):
            continue
        page = (folder / "docs" / row["sources"][0]).read_text(encoding="utf-8")
        words, size = re.findall(r"\S+\s*", page), PASSAGE_WORDS * PASSAGES
        start = max(0, len(page[: max(0, page.find(row["evidence"][0]))].split()) - size // 2)
        caller = [turn["text"] for turn in row["history"] if turn["role"] == "user"] + [row["question"]]
        evidence = [" ".join(row["evidence"]), *caller]
        passages = [*evidence, page.partition("\n")[0], "".join(words[start : start + size])]
        yield from (Case(sentence, evidence, passages) for sentence in sentences(row["answer"]))


def in_words(sentence: str) -> str:
    def say(match: re.Match[str]) -> str:
        digits = match[2].replace(",", "")
        is_year = not match[1] and re.fullmatch(r"(19|20)\d\d", match[2])
        return num2words(digits, to="year" if is_year else "cardinal") + " dollars" * bool(match[1])

    said = re.sub(rf"(\$ ?)?({NUMBER})(?!:| [mb]illion)(?<!:\d\d)", say, sentence)
    return re.sub(" ?%", " percent", said)


def change(pattern: str, new: Callable[[str, random.Random], str]) -> Callable[[str, random.Random], str]:
    def plant(sentence: str, draw: random.Random) -> str:
        if not (matches := list(re.finditer(pattern, sentence))):
            return sentence
        match = draw.choice(matches)
        return sentence[: match.start()] + new(match[0], draw) + sentence[match.end() :]

    return plant


def other(choices: list[str]) -> Callable[[str, random.Random], str]:
    return lambda old, draw: draw.choice([choice for choice in choices if choice not in old])


def near(old: str, draw: random.Random) -> str:
    value = float(old.replace(",", ""))
    if 1900 < value < 2100:
        return str(int(value) + draw.choice([-2, -1, 1, 2]))
    step = 0.25 if "." in old else 10 ** max(0, len(str(int(value))) - 2) * (5 if value % 5 == 0 else 1)
    new = draw.choice([n for n in (value + step, value - step, value + 2 * step, value * 2) if n > 0])
    return f"{new:,.10g}" if "," in old else f"{new:.10g}"


def one_digit(old: str, draw: random.Random) -> str:
    return change(r"\d", other(list("123456789")))(old, draw)


def invent(sentence: str, draw: random.Random) -> str:
    addition = draw.choice(
        [
            f"within {draw.choice([3, 5, 7, 10, 14, 30, 45, 60, 90])} days",
            f"for a fee of ${draw.choice([10, 25, 35, 50, 100, 250, 500, 1500]):,}",
            f"at about {draw.choice([1, 2, 3.5, 5, 6.25, 10, 20, 43])}%",
            f"by {draw.choice(MONTHS)} {draw.choice([1, 15, 30])}",
            f"or call 800-555-01{draw.randrange(10, 99)}",
            f"for up to {draw.choice(SMALL)} {draw.choice(PERIODS)}s",
            f"before {draw.randint(3, 8)} p.m.",
        ]
    )
    return f"{sentence.rstrip('.?! ')} {addition}."


def near_in_words(sentence: str, draw: random.Random) -> str:
    planted = change(NUMBER, near)(sentence, draw)
    return sentence if planted == sentence else in_words(planted)


PLANTS = {
    "a near value": change(NUMBER, near),
    "a near value, in words": near_in_words,
    "ten times the value": change(NUMBER, lambda old, _: f"{float(old.replace(',', '')) * 10:,.10g}"),
    "another number word": change(rf"\b(?:{'|'.join(SMALL)})(?=[ -]{PERIOD}| percent)", other(SMALL)),
    "another unit of time": change(rf"(?<=\d[ -]){PERIOD}(?!ly)", other(PERIODS)),
    "dollars for percent": change(
        rf"{NUMBER} ?(?:%|percent)", lambda old, _: "$" + re.split("[ %p]", old)[0]
    ),
    "another month": change(rf"(?:{'|'.join(MONTHS)})(?= \d)", other(MONTHS)),
    "a digit of a phone number": change(r"\d{3}\)?[ -]+\d{3}[ -]+\d{4}", one_digit),
    "a digit of a code": change(r"\b[A-Z]{1,4} ?- ?\d+|\d+ ?\([a-z]\)|\b\d+-\d+[A-Z]+", one_digit),
    "an invented figure": invent,
}


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / max(1, len(outcomes)):.1%} ({sum(outcomes)} of {len(outcomes)})"


def main(
    data: Path,
    split: Annotated[Literal["tune", "report"], typer.Option(help="Which half of the documents.")] = "report",
    seed: int = 0,
    rounds: Annotated[int, typer.Option(help="Wrong figures of each kind for each sentence.")] = 5,
    show: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    draw = random.Random(seed)
    faithful: dict[str, list[bool]] = defaultdict(list)
    planted: dict[str, list[bool]] = defaultdict(list)
    build_ms, check_ms = [], []
    for name in ("doc2dial", "ask_cfpb"):
        for case in read_cases(data / name, split):
            started = time.perf_counter()
            support = Support(case.passages)
            built = time.perf_counter()
            stopped = support.unsupported(case.sentence)
            check_ms.append((time.perf_counter() - built) * 1000)
            build_ms.append((built - started) * 1000)
            has_digit = bool(re.search(r"\d", case.sentence))
            # Only doc2dial's answers are people's own words; ask_cfpb's are copied from the page.
            if name == "doc2dial":
                faithful["people's sentences"].append(bool(stopped))
                faithful["people's sentences, against the labelled span alone"].append(
                    bool(Support(case.evidence).unsupported(case.sentence))
                )
                if has_digit:
                    faithful["people's sentences that hold a digit"].append(bool(stopped))
            if stopped:
                if show:
                    print(f"STOPPED {stopped}: {case.sentence}\n    {case.evidence[0][:300]}")
                continue
            if (reworded := in_words(case.sentence)) != case.sentence:
                stopped = support.unsupported(reworded)
                faithful["passed sentences, with their numbers put in words"].append(bool(stopped))
                if show and stopped:
                    print(f"STOPPED IN WORDS {stopped}: {case.sentence}")
            for kind, plant in [*PLANTS.items()] * rounds:
                # Any sentence can take an invented figure, and so many would drown the other kinds.
                if (plant is invent and not has_digit) or (
                    wrong := plant(case.sentence, draw)
                ) == case.sentence:
                    continue
                planted[kind].append(bool(support.unsupported(wrong)))
                if show and not planted[kind][-1]:
                    print(f"MISSED {kind}: {wrong}\n    was: {case.sentence}")
    planted["all"] = [outcome for outcomes in planted.values() for outcome in outcomes]
    for title, table in (("Wrong figures stopped", planted), ("Faithful sentences stopped", faithful)):
        print(title, *(f"  {kind}: {share(outcomes)}" for kind, outcomes in table.items()), sep="\n")
    for title, times in (("Checking a sentence", check_ms), ("Reading a turn's sources", build_ms)):
        cuts = statistics.quantiles(times, n=100)
        print(f"{title}: p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms")


if __name__ == "__main__":
    typer.run(main)
