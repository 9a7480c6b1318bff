"""How well whole questions are told from their beginnings.

python -m benchmarks.utterances DATA [--split tune|report] [--show]
"""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmarks.figure_check import share
from voice_agent.english.utterance import completeness


def read_questions(path: Path, split: str, label: str | None = None) -> list[str]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row["question"] for row in rows if row.get("intent") == label][split == "report" :: 2]


def main(
    data: Path,
    split: Annotated[Literal["tune", "report"], typer.Option(help="Even rows or odd rows.")] = "report",
    show: Annotated[bool, typer.Option(help="Print the whole questions taken for unfinished.")] = False,
) -> None:
    for name in ("ask_cfpb", "doc2dial", "heysquad"):
        questions = read_questions(data / name / "questions.jsonl", split)
        print(name)
        # As a streaming recogniser gives them: no capitals and no punctuation.
        heard = [re.sub(r"[.?!,]+(?=\s|$)", " ", text.casefold()).split() for text in questions]
        whole = [completeness(" ".join(words)) for words in heard]
        begun = [completeness(" ".join(words[:end])) for words in heard for end in range(1, len(words))]
        for bar in (0.5, 1.0):
            passed = [share([score >= bar for score in scores]) for scores in (whole, begun)]
            print(f"  completeness >= {bar}: whole {passed[0]}, proper prefixes {passed[1]}")
        if show:
            print(*(text for text, score in zip(questions, whole, strict=True) if score < 0.5), sep="\n")


if __name__ == "__main__":
    typer.run(main)
