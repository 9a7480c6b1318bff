"""How many wrong replies the sentence check stops, how many faithful ones it stops, and at what cost.

    python -m benchmarks.meaning_check DATA [--half tuning|held-out|all] [--work FOLDER] [--show]

`twins.jsonl` holds model-written, model-labelled pairs of a faithful reply and a wrong one, over the sample
and over DATA's `help_centre`, `ask_cfpb` and `doc2dial`. DATA also holds `calls/replies.jsonl` and
`rated_replies.jsonl`. Twins are halved by question, rated replies by conversation, and the calls not at all.
"""

import asyncio
import json
import random
import re
import statistics
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import typer

from benchmarks.figure_check import share
from ingest.sync import sync
from retrieval.library import Library
from retrieval.settings import RetrievalSettings
from retrieval.types import Message, Passage
from retrieval.words import sentences
from tests.fakes.rewording import reworded
from voice_agent.checking.asides import AnswerFilter
from voice_agent.checking.checker import Checker, Grounds, Verdict
from voice_agent.english.pronounce import plain
from voice_agent.sample import HANDBOOK
from voice_agent.settings.check import CheckSettings

Row = dict[str, Any]
Half = Literal["tuning", "held-out", "all"]

TWINS = Path(__file__).with_name("twins.jsonl")
OTHER_DOCUMENTS = 60
"""How many documents that no twin names are indexed with each collection."""


@dataclass(frozen=True)
class Case:
    group: str
    kind: str
    reply: str
    grounds: Grounds

    @cached_property
    def sentences(self) -> list[str]:
        asides = AnswerFilter()
        answer = asides.push(self.reply) + asides.flush()
        lines = (" ".join(line.split()) for line in plain(answer).splitlines())
        return [said for line in lines if line for said in sentences(line) if any(map(str.isalpha, said))]


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def in_half(key: str, half: Half) -> bool:
    return half in ("all", "held-out" if zlib.crc32(key.encode()) % 2 else "tuning")


async def passages_for(library: Library, folder: Path, row: Row) -> list[Passage]:
    """The search's passages. A twin's own are added if missed, as no model could write it without them."""
    history = [Message(**line) for line in row.get("history", [])]
    found = list((await library.search(row["question"], history)).passages)
    if row.get("source"):
        scope = {"source": str(folder / row["source"])}
        own = await library.search(f"{row['question']} {row['faithful']}", (), scope)
        found += [passage for passage in own.passages[:2] if passage.id not in {each.id for each in found}]
    return found


def searched(folder: Path, rows: list[Row], saved: Path) -> list[list[Passage]]:
    if not saved.is_file():
        files = sorted(folder.iterdir())
        named = {folder / row["source"] for row in rows if row.get("source")}
        with TemporaryDirectory() as home:
            settings = RetrievalSettings(home=Path(home))
            sync(settings, sorted(map(str, named.union(files[:: max(1, len(files) // OTHER_DOCUMENTS)]))))
            with closing(Library.open(settings)) as library:
                found = [asyncio.run(passages_for(library, folder, row)) for row in rows]
        saved.write_text(json.dumps(found, default=asdict), encoding="utf-8")
    return [[Passage(**each) for each in found] for found in json.loads(saved.read_bytes())]


def grounds_of(row: Row, passages: list[Passage]) -> Grounds:
    said = defaultdict(list)
    for line in row.get("history", []):
        said[line["role"]].append(line["text"])
    return Grounds(row["question"], passages, caller_said=said["user"], agent_said=said["assistant"])


def simulated_reply(question: str, passages: list[Passage]) -> str:
    """Three of the passages' sentences, reworded as the latency benchmark's simulated model does it."""
    found = (said for passage in passages for line in passage.text.splitlines() for said in sentences(line))
    prose = [said for said in found if re.fullmatch(r"[A-Z][\w ,'’$%()-]{40,170}\.", said)]
    draw = random.Random(question)
    return " ".join(reworded(said, draw) for said in prose[:3])


def read_cases(data: Path, half: Half, work: Path) -> Iterator[Case]:
    collections = defaultdict(list)
    for row in rows_of(TWINS):
        collections[row["collection"]].append(row)
    for name, rows in collections.items():
        folder = HANDBOOK if name == "sample" else (data / name / "docs").resolve()
        for row, passages in zip(rows, searched(folder, rows, work / f"{name}.json"), strict=True):
            if in_half(row["question"], half):
                grounds = grounds_of(row, passages)
                yield Case("wrong twins", row["kind"], row["wrong"], grounds)
                yield Case("faithful twins", row["kind"], row["faithful"], grounds)
                if simulated := simulated_reply(row["question"], passages):
                    yield Case("faithful simulated replies", "", simulated, grounds)
    rows = rows_of(data / "calls" / "replies.jsonl")
    for row, passages in zip(rows, searched(HANDBOOK, rows, work / "calls.json"), strict=True):
        label = "faithful" if row["may_be_spoken"] else "wrong"
        yield Case(f"{label} replies in calls", "", row["reply"], grounds_of(row, passages))
    for row in rows_of(data / "rated_replies.jsonl"):
        marks = row["faithfulness"]
        label = "faithful" if min(marks) == 4 else "wrong" if statistics.median(marks) <= 2 else ""
        if label and in_half(row["id"].partition("<")[0], half):
            passages = [Passage(str(n), str(n), None, "", text) for n, text in enumerate(row["passages"])]
            yield Case(f"{label} rated replies", "", row["reply"], grounds_of(row, passages))


def stops(verdicts: list[Verdict]) -> list[bool]:
    return [bool(each.objection) or (each.provisional and each is verdicts[-1]) for each in verdicts]


def show_mistake(case: Case, verdicts: list[Verdict]) -> None:
    stopped = any(stops(verdicts))
    for sentence, verdict, is_stop in zip(case.sentences, verdicts, stops(verdicts), strict=True):
        if is_stop if case.group.startswith("faithful") else not stopped:
            print(f"{case.group}: {case.grounds.question}\n  {sentence}")
            print(f"  {verdict.kind} {verdict.score:.2f} {verdict.objection} {verdict.evidence[:300]!r}")


def measure(checker: Checker, cases: list[Case], show: bool) -> None:
    stopped: dict[str, list[bool]] = defaultdict(list)
    cpu_ms: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        marks = [time.thread_time()]
        check, verdicts = checker.against(case.grounds), []
        for sentence in case.sentences:
            marks.append(time.thread_time())
            verdicts.append(check.judge(sentence))
        marks.append(time.thread_time())
        objections = stops(verdicts)
        stopped[case.group].append(any(objections))
        if case.group == "wrong twins":
            stopped[f"wrong twins, {case.kind}"].append(any(objections))
        if case.group == "faithful rated replies":
            stopped["faithful rated replies, by sentence"] += objections
            stopped["faithful rated replies, first sentences"] += objections[:1]
        if case.group.startswith("faithful"):
            cpu_ms[f"{case.group}, a first sentence"].append((marks[2] - marks[1]) * 1000)
            cpu_ms[f"{case.group}, a turn"].append((marks[-1] - marks[0]) * 1000)
        if show:
            show_mistake(case, verdicts)
    print("Stopped", *(f"  {group}: {share(stopped[group])}" for group in sorted(stopped)), sep="\n")
    print("Processor time; a turn's includes reading the evidence")
    for step, times in sorted(cpu_ms.items()):
        cuts = statistics.quantiles(times, n=20)
        print(f"  {step}: p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms, mean {statistics.mean(times):.0f} ms")


def main(
    data: Path,
    half: Half = "held-out",
    model: str = CheckSettings().entailment_model,
    second_opinion: str = CheckSettings().second_opinion_model,
    work: Annotated[Path | None, typer.Option(help="A folder that keeps the searches between runs.")] = None,
    show: Annotated[bool, typer.Option(help="Print each mistake.")] = False,
) -> None:
    with TemporaryDirectory() as scratch:
        folder = work or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        cases = list(read_cases(data, half, folder))
    measure(
        Checker.load(CheckSettings(entailment_model=model, second_opinion_model=second_opinion)), cases, show
    )


if __name__ == "__main__":
    typer.run(main)
