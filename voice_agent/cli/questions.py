"""The options that `ask` and `search` share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retrieval.errors import RetrievalError
from voice_agent.errors import UsageError

if TYPE_CHECKING:
    from evaluation.questions import Question
    from retrieval.types import Message

QuestionText = Annotated[str | None, typer.Argument(metavar="[QUESTION]", help="The question, in quotes.")]
Batch = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A JSONL or CSV file of questions, each a call of its own."),
]
Filter = Annotated[
    list[str] | None,
    typer.Option(
        "--filter", metavar="KEY=VALUE", help="Only passages with this tag, or this `source` prefix."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each question.")]


def gather(text: str | None, batch: Path | None, audio: Path | None = None) -> list[Question]:
    from evaluation.questions import Question, read_questions

    if sum(given is not None for given in (text, batch, audio)) != 1:
        raise UsageError("Give one question, or one file of them: see --help.")
    if batch:
        return read_questions(batch, labels=False)
    if text is not None and not text.strip():
        raise UsageError("The question is empty: type one, in quotes.")
    return [Question.model_construct(id=1, question=text or "", audio=audio, history=())]


def history_of(question: Question) -> list[Message]:
    from retrieval.types import Message

    return [Message(line.role, line.text) for line in question.history]


def filters_of(pairs: list[str] | None) -> dict[str, str]:
    from retrieval.filters import parse_filters

    try:
        return parse_filters(pairs or ())
    except RetrievalError as error:
        raise UsageError(f"--filter: {error}") from error


def print_json(question: Question, fields: Mapping[str, object]) -> None:
    print(json.dumps({"id": question.id, **fields}), flush=True)
