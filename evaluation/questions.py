"""Reading a file of questions, as JSON lines or CSV."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from evaluation.errors import EvaluationError
from ingest.errors import Unreadable
from ingest.plaintext import csv_rows, decode, sniff_delimiter

MAX_FILE_BYTES = 100 * 2**20
_COLUMNS = {"question", "audio"}
_MOST_ROWS_ABOVE_THE_HEADER = 20


def _as_list(value: object) -> object:
    """A spreadsheet cell holds a list as JSON, or with a semicolon or a new line between items."""
    if isinstance(value, str):
        if value.lstrip().startswith("["):
            return json.loads(value)
        return [item.strip() for item in re.split(r"[;\n]", value) if item.strip()]
    return [value] if isinstance(value, int | float) else value


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class Line(BaseModel):
    """An earlier line of the call."""

    model_config = ConfigDict(frozen=True)

    role: Literal["user", "assistant"]
    text: str = Field(validation_alias=AliasChoices("text", "content"))


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | int | float
    """As given, or the row's place in the file, from 1."""
    question: str = ""
    audio: Path | None = None
    history: Annotated[tuple[Line, ...], BeforeValidator(_as_list)] = ()
    sources: Texts = ()
    """The files that hold the answer: names, or the ends of their paths."""
    evidence: Texts = ()
    """Words from those files that a retrieved passage should hold."""
    facts: Texts = ()
    """What the answer must say. `|` separates wordings of one fact."""
    answer: str = ""
    """A correct answer, for a judge to compare with."""
    answerable: bool | None = None
    say: str = ""
    """A pinned answer, which must be said word for word."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.question and not self.audio:
            raise ValueError('give it a "question", or an "audio" path')
        return self

    @property
    def key(self) -> str:
        """Names what is asked, so that a row keeps its results when it moves or its labels change."""
        asked = [self.question, self.audio and self.audio.name, [line.text for line in self.history]]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]

    @property
    def should_answer(self) -> bool | None:
        """Whether the documents hold the answer; None if the row does not tell."""
        if self.answerable is None and (self.sources or self.evidence or self.facts or self.answer):
            return True
        return self.answerable


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise EvaluationError(f"{path} is over {MAX_FILE_BYTES >> 20} MB. Split it.")
        return decode(path.read_bytes())
    except OSError as error:
        raise EvaluationError(f"Cannot read {path}: {error.strerror}.") from error
    except Unreadable as error:
        raise EvaluationError(f"{path} is {error}.") from error


def read_questions(path: Path, *, labels: bool = True) -> list[Question]:
    """Every row. With `labels=False`, fields that only scoring needs are ignored, whatever they hold."""
    text = read_text(path)
    is_json = path.suffix.lower() in (".jsonl", ".json", ".ndjson") or text.lstrip().startswith("{")
    wanted = Question.model_fields if labels else ("id", "question", "audio", "history")
    questions: list[Question] = []
    try:
        for line, row in _json_rows(text) if is_json else _csv_rows(text):
            fields = {name.strip().lower(): value for name, value in row.items() if value not in (None, "")}
            given = {"id": len(questions) + 1} | {name: fields[name] for name in wanted if name in fields}
            questions.append(_question(given, line, path.parent))
    except (ValueError, Unreadable) as error:
        raise EvaluationError(f"{path}, {error}.") from error
    if not questions:
        raise EvaluationError(
            f'{path} holds no questions. Add rows such as {{"question": "What is escrow?"}}.'
        )
    return questions


def _question(fields: dict[str, Any], line: int, folder: Path) -> Question:
    try:
        question = Question.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = f'"{".".join(map(str, first["loc"]))}": ' if first["loc"] else ""
        raise ValueError(f"line {line}: {field}{first['msg'].removeprefix('Value error, ')}") from error
    # A recording is looked for beside the file, then in the working folder.
    if question.audio and ((folder / question.audio).exists() or not question.audio.exists()):
        return question.model_copy(update={"audio": folder / question.audio})
    return question


def _json_rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Objects one after another, on one line each or not, or in one array."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,]*")
    line, start, end = 1, 0, 0
    while (after_gap := gap.match(text, end)) and after_gap.end() < len(text):
        line += text.count("\n", start, after_gap.end())
        start = after_gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(
                f"line {line}: not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"
            ) from error
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise ValueError(f'line {line}: each row must be an object, such as {{"question": "..."}}')
            yield line, row


def _csv_rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    delimiter = sniff_delimiter(text)
    rows = ((line, cells) for line, cells in csv_rows(text, delimiter) if "".join(cells).strip())
    header = _header(rows) if text.strip() else []
    for line, raw in rows:
        cells = [cell.strip() for cell in raw]
        if len(header) == 1:  # With one column, a delimiter is part of the question.
            cells = [f"{delimiter} ".join(filter(None, cells))]
        if any(cells[len(header) :]):
            raise ValueError(
                f'line {line}: more cells than the header has. Quote text that holds "{delimiter}"'
            )
        if [cell.lower() for cell in cells] != header:
            yield line, dict(zip(header, cells, strict=False))


def _header(rows: Iterator[tuple[int, list[str]]]) -> list[str]:
    """The first row that names a question column."""
    for line, cells in islice(rows, _MOST_ROWS_ABOVE_THE_HEADER):
        header = [cell.strip().lower() for cell in cells]
        if _COLUMNS & set(header):
            if twice := [name for name in Question.model_fields if header.count(name) > 1]:
                raise ValueError(f'line {line}: two columns are named "{twice[0]}". Rename one')
            return header
    raise ValueError('line 1: no "question" column. Start a CSV file with a header row, or use JSON lines')
