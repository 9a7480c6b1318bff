"""How long each command takes, from start to exit, on the sample and on a larger question set.

    python -m benchmarks.commands FOLDER

FOLDER holds `docs/` and `questions.jsonl`. The serving commands are timed by benchmarks.joining.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.questions import read_questions
from voice_agent.sample import HANDBOOK


def timings(documents: Path) -> Iterator[tuple[str, str]]:
    questions = documents.with_name("questions.jsonl")
    rows = read_questions(questions)
    question = rows[0].question
    commands: dict[str, list[str | Path]] = {
        "--help": [],
        "ingest": [documents],
        "docs list": [],
        "search": [question],
        "search --batch": [questions],
        "ask": [question],
        "ask --save": ["answer.wav", question],
        "ask --batch": [questions],
        "console --text": [],
        "mcp": [],
        "report": [],
        "traces --no-wait": [],
        "eval": [questions],
        "doctor": [],
        "docs remove": [min(documents.iterdir())],
    }
    yield "Documents; questions", f"{len(list(documents.iterdir())):,}; {len(rows):,}"
    with TemporaryDirectory() as home:
        for command, arguments in commands.items():
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "voice_agent", *command.split(), *arguments],
                input=f"{question}\n" if command.startswith("console") else "",
                env=os.environ | {"VOICE_RAG_HOME": home},
                cwd=home,
                text=True,
                capture_output=True,
                check=True,
            )
            yield f"`{command}`", f"{time.perf_counter() - start:.1f} s"


def main() -> None:
    small, large = dict(timings(HANDBOOK)), dict(timings(Path(sys.argv[1]).resolve() / "docs"))
    print("| `voice-rag …` | Small | Large |\n|---|---|---|")
    for row in small:
        print(f"| {row} | {small[row]} | {large[row]} |")


if __name__ == "__main__":
    main()
