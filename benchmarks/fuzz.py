"""Feeds our own parsers mangled text, looking for crashes and for time that grows faster than the input.

    python -m benchmarks.fuzz [PARSER]... [--seconds 600] [--seed N]

Inputs are spliced from the strings in each parser's tests. Half are tried once. In the rest a short stretch
is repeated, to two lengths. Seconds are the processor's, for each parser. It exits with 1 on any finding.
"""

import argparse
import ast
import random
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import process_time

from ingest.chunking import chunk
from ingest.errors import Unreadable
from ingest.readers import read_file
from retrieval.rows import Row
from telemetry.privacy import Privacy
from telemetry.settings import TelemetrySettings
from voice_agent.checking.figures import unsupported_figures
from voice_agent.english import dictation, numerals, pronounce
from voice_agent.playbook.nodes import Mistake
from voice_agent.playbook.playbook import Playbook
from voice_agent.playbook.reading import read_playbook
from voice_agent.speaking.clauses import ClauseSplitter

Parser = Callable[[str], object]

TESTS = Path(__file__).parents[1] / "tests"
ODD_CHARACTERS = " \n\t\0.,:;-/|\\'\"()[]{}<>*#$%&@0159½²٣İßſ\u00a0\u200b\u2028\ufeff😀"
SHORT_CHARACTERS, TIMES_LONGER = 1000, 8
# Linear time would be 8 times, and quadratic 64. Times under the least are mostly noise.
MOST_TIMES_SLOWER, LEAST_S, HUNG_S = 24, 0.05, 10


def numbers(text: str) -> object:
    return numerals.in_digits(text), dictation.digits_in(text), dictation.without_extension(text)


def figures(text: str) -> None:
    if unsupported := unsupported_figures(text, [text]):
        raise AssertionError(f"a text does not support its own {unsupported}")


def clauses(text: str) -> None:
    splitter = ClauseSplitter(hurried=len(text) % 2 == 0)
    pieces = [piece for at in range(0, len(text), 4) for piece in splitter.push(text[at : at + 4])]
    if "".join([*pieces, *splitter.flush()]) != text:
        raise AssertionError("the pieces do not join to the text")


def pronunciation(text: str) -> object:
    return pronounce.spoken(text), pronounce.written(text)


def masking(text: str) -> object:
    return Privacy(TelemetrySettings(), b"key").text(text)


def tables(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in (Path(folder, name) for name in ("a.csv", "a.md", "a.html")):
            path.write_text(text, encoding="utf-8", errors="replace")
            with suppress(Unreadable):
                for each in chunk(read_file(path).blocks):
                    list(map(Row.parse, each.text.splitlines()))


def playbook(text: str) -> None:
    with suppress(Mistake):
        read_playbook(text, TESTS, Playbook("a persona", "A greeting."))


PARSERS: dict[Parser, Sequence[str]] = {
    numbers: ["**/test_numerals.py", "**/test_dictation.py", "**/test_pronounce.py"],
    figures: ["**/test_figures.py"],
    clauses: ["**/test_clauses.py", "**/test_pronounce.py"],
    pronunciation: ["**/test_pronounce.py"],
    masking: ["telemetry/test_redaction.py", "telemetry/test_privacy.py"],
    tables: ["ingest/test_text_formats.py", "ingest/test_unseen_text.py", "ingest/test_speakable.py"],
    playbook: ["**/playbook/test_reading.py", "**/playbook/test_hours.py"],
}


def strings_in(patterns: Sequence[str]) -> list[str]:
    trees = (ast.parse(path.read_bytes()) for pattern in patterns for path in sorted(TESTS.glob(pattern)))
    constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [each for each in constants if isinstance(each, str) and each]


def stretch(chance: random.Random, strings: Sequence[str]) -> str:
    if chance.random() < 0.3:
        return "".join(chance.choices(ODD_CHARACTERS, k=chance.randint(1, 3)))
    text = chance.choice(strings)
    start = chance.randrange(len(text))
    return text[start : start + chance.choice([1, 2, 4, 8, 20, 60])]


def mangled(chance: random.Random, strings: Sequence[str]) -> str:
    # Long strings are whole documents, which reach deepest into a parser.
    (text,) = chance.choices(strings, [min(len(each), 500) for each in strings])
    for _ in range(chance.randint(1, 5)):
        at = chance.randint(0, len(text))
        text = text[:at] + stretch(chance, strings) + text[at + chance.choice([0, 0, 1, 5]) :]
    return text


def seconds_for(parser: Parser, text: str) -> float:
    signal.setitimer(signal.ITIMER_PROF, HUNG_S)
    start = process_time()
    try:
        parser(text)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return process_time() - start


def grows_too_fast(parser: Parser, short: str, long: str) -> bool:
    """Each try differs at its end, so that no cache answers it."""
    return all(
        (slow := seconds_for(parser, long + end)) > LEAST_S
        and slow > MOST_TIMES_SLOWER * seconds_for(parser, short + end)
        for end in ("", " ", "  ")
    )


def trials(parser: Parser, chance: random.Random) -> Iterator[tuple[str, str] | None]:
    """For each input, nothing, or the kind of fault and the input as Python."""
    strings = strings_in(PARSERS[parser])
    while True:
        text, unit = mangled(chance, strings), stretch(chance, strings)
        at, times = chance.randint(0, len(text)), SHORT_CHARACTERS // len(unit)
        shown, finding = repr(text), None
        try:
            seconds_for(parser, text)
            if chance.random() < 0.5:
                shown = f"{text[:at]!r} + {unit!r} * {times * TIMES_LONGER} + {text[at:]!r}"
                short, long = (text[:at] + unit * times * n + text[at:] for n in (1, TIMES_LONGER))
                if grows_too_fast(parser, short, long):
                    finding = (f"slow on {unit!r}", shown)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, TimeoutError)]
            finding = (f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}", shown)
        yield finding


def _hung(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    by_name = {parser.__name__: parser for parser in PARSERS}
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("parsers", nargs="*", choices=by_name, help="all by default")
    arguments.add_argument("--seconds", type=float, default=600)
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    signal.signal(signal.SIGPROF, _hung)
    failed = False
    for name in options.parsers or by_name:
        by_name[name]("Anything that loads on first use loads now: 1 of 2.")
        kinds, until = set(), process_time() + options.seconds
        for count, finding in enumerate(trials(by_name[name], random.Random(options.seed)), 1):
            if finding and finding[0] not in kinds:
                kinds.add(finding[0])
                print(f"{name}: {finding[0]}: {finding[1]}", flush=True)
            if process_time() > until:
                print(f"{name}: {count} inputs, {len(kinds)} findings", flush=True)
                break
        failed |= bool(kinds)
    sys.exit(failed)


if __name__ == "__main__":
    main()
