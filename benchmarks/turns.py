"""How single turns of whole calls end, keyless, through the real call.

    python -m benchmarks.turns DATA [--show]

DATA holds `calls/turns.jsonl` and the folders of documents that it names. A reply is right if it holds one of
the phrases in `turn_labels.jsonl`, which are model-labelled. An offer fits if taking one of its topics gives
such a reply.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ingest.sync import sync
from telemetry.turn import Turn
from voice_agent.api import Message, Runtime, Settings, ask

LABELS = Path(__file__).with_name("turn_labels.jsonl")
GOOD = ("right answer", "fitting offer", "right decline")


@dataclass(frozen=True)
class Case:
    id: str
    documents: str
    history: list[Message]
    question: str
    any_of: list[str]
    is_covered: bool

    def is_met_by(self, turn: Turn) -> bool:
        said = turn.answer.replace("’", "'").casefold()
        return any(phrase.casefold() in said for phrase in self.any_of)


def read_cases(data: Path) -> list[Case]:
    turns, labels = (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in (data / "calls" / "turns.jsonl", LABELS)
    )
    by_id = {label["id"]: label for label in labels}
    return [
        Case(
            turn["id"],
            turn["documents"],
            [Message(**line) for line in turn["history"]],
            turn["question"],
            by_id[turn["id"]]["any_of"],
            by_id[turn["id"]]["covered"],
        )
        for turn in turns
    ]


async def grade(runtime: Runtime, case: Case) -> tuple[str, Turn]:
    turn = (await ask(runtime, case.question, history=case.history)).turn
    if turn.status == "offered":
        history = [*case.history, Message("user", case.question), Message("assistant", turn.answer)]
        taken = [(await ask(runtime, topic, history=history)).turn for topic in turn.topics]
        return "fitting offer" if any(map(case.is_met_by, taken)) else "other offer", turn
    if case.is_met_by(turn):
        return "right answer", turn
    if turn.status == "answered":
        return "wrong answer", turn
    return "missed" if case.is_covered else "right decline", turn


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print each turn")
    options = parser.parse_args()
    grades: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name, cases in groupby(read_cases(options.data), lambda case: case.documents):
            settings = Settings(home=Path(scratch) / name)
            if name != "sample":  # An empty home answers from the sample, with its playbook.
                sync(settings, [str(options.data / name)])
            with Runtime.open(settings, speech=False) as runtime:
                for case in cases:
                    result, turn = asyncio.run(grade(runtime, case))
                    grades[result] += 1
                    if options.show:
                        print(f"{case.id}, {result}: {case.question}\n    {turn.answer}")
    for result, count in grades.most_common():
        print(f"{count:3} {result}")
    print(f"{sum(grades[each] for each in GOOD)} of {grades.total()} end well")


if __name__ == "__main__":
    main()
