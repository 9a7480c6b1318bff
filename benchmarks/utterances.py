"""How well small talk is told from questions, and whole questions from their beginnings.

python -m benchmarks.utterances DATA [--split tune|report] [--show]
"""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmarks.figure_check import share
from voice_agent.english.small_talk import Intent, intent
from voice_agent.english.utterance import completeness

# CLINC150's intents, and ours that give a fitting reply to each.
FITTING = {
    "greeting": {Intent.GREETING, Intent.HOW_ARE_YOU},
    "thank_you": {Intent.THANKS},
    "goodbye": {Intent.GOODBYE},
    "repeat": {Intent.REPEAT},
    "cancel": {Intent.STOP},
    "yes": {Intent.ACKNOWLEDGEMENT},
    "are_you_a_bot": {Intent.IDENTITY},
    "what_can_i_ask_you": {Intent.IDENTITY},
    "what_is_your_name": {Intent.IDENTITY},
    "who_made_you": {Intent.IDENTITY},
}


def read_questions(path: Path, split: str, label: str | None = None) -> list[str]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row["question"] for row in rows if row.get("intent") == label][split == "report" :: 2]


def main(
    data: Path,
    split: Annotated[Literal["tune", "report"], typer.Option(help="Even rows or odd rows.")] = "report",
    show: Annotated[bool, typer.Option(help="Print the whole questions taken for unfinished.")] = False,
) -> None:
    print("Small talk recognised")
    everything = []
    for label, fitting in FITTING.items():
        found = [
            intent(text) in fitting for text in read_questions(data / "out_of_scope.jsonl", split, label)
        ]
        everything += found
        print(f"  {label}: {share(found)}")
    print(f"  all: {share(everything)}")
    for name in ("ask_cfpb", "doc2dial", "heysquad"):
        questions = read_questions(data / name / "questions.jsonl", split)
        print(f"{name}\n  taken for small talk: {share([intent(text) is not None for text in questions])}")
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
