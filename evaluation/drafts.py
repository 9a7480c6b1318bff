"""New questions for a set: drafted from passages, or taken from answers that callers marked as bad."""

import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePath

from pydantic import BaseModel, ValidationError

from evaluation.errors import EvaluationError
from evaluation.metrics import says
from evaluation.questions import Question, read_questions
from evaluation.results import Passage

Row = dict[str, object]
Complete = Callable[[str], str]
"""A prompt to a chat model's reply."""

_PROMPT = """Below is a passage from an organisation's documents. Write one question that it answers, and
that a caller who has not seen it might ask aloud. Use the caller's words, not the passage's.
Reply with JSON alone:
{"question": "...", "fact": "the one to five words of the passage, copied exactly, that answer it"}

"""
_FIGURE = re.compile(r"\$\d[\d,]*(?:\.\d+)?(?<!,)|\b\d+(?:\.\d+)?%|\b\d+ (?:business )?(?:days|months|years)")
_SENTENCE = re.compile(r"[A-Z][^|\n]{30,300}?[.!](?=\s+[A-Z]|\s*$)", re.MULTILINE)
_NUMBERING = re.compile(r"^(?:Step )?(?:(?:[\d.]+|[A-Z])[.):]|\w+\.[\d.]+) ")
_CLAIM = re.compile(r"((?:The|A|An|Your) [\w' -]{3,60}?) (is|are) ")


class _Drafted(BaseModel):
    question: str
    fact: str = ""


def draft(passages: Sequence[Passage], complete: Complete | None = None) -> list[Row]:
    """At most one question a passage, written by the model if there is one, else taken from its wording."""
    rows: dict[str, Row] = {}
    with ThreadPoolExecutor(4) as threads:
        written = list(threads.map(partial(_by_model, complete=complete) if complete else _by_rule, passages))
    for passage, drafted in zip(passages, written, strict=True):
        if drafted and drafted.question:
            row: Row = {
                "id": "draft-" + Question(id=0, question=drafted.question).key[:6],
                "question": drafted.question,
                "sources": [passage.source if "://" in passage.source else PurePath(passage.source).name],
                "facts": [drafted.fact] if says(passage.text, drafted.fact) else [],
                "labelled_by": "model" if complete else "rule",
            }
            rows.setdefault(drafted.question.casefold(), row)
    return list(rows.values())


def _by_model(passage: Passage, complete: Complete) -> _Drafted | None:
    reply = complete(f"{_PROMPT}{passage.heading}\n{passage.text}")
    try:
        return _Drafted.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        return None


def _by_rule(passage: Passage) -> _Drafted | None:
    heading = re.split(r" [>›] ", passage.heading)[-1].strip()
    sentences = _SENTENCE.findall(passage.text)
    if heading.endswith("?"):
        figure = _FIGURE.search(sentences[0]) if sentences else None
        return _Drafted(question=heading, fact=figure[0] if figure else "")
    for sentence in sentences:
        if (claim := _CLAIM.match(sentence)) and (figure := _FIGURE.match(sentence, claim.end())):
            return _Drafted(question=f"What {claim[2]} {claim[1][0].lower()}{claim[1][1:]}?", fact=figure[0])
    topic = re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), _NUMBERING.sub("", heading)).rstrip(".:")
    if not topic or re.search(r"[,!]", topic):
        return None
    return _Drafted(question=f"What can you tell me about {topic}?")


def complaint(trace_id: str, question: str, answer: str, earlier: Sequence[tuple[str, str]]) -> Row:
    """A turn with a thumbs-down, after the `earlier` exchanges of its call. It has no labels yet."""
    history = [
        {"role": role, "text": text}
        for exchange in earlier
        for role, text in zip(("user", "assistant"), exchange, strict=True)
        if text
    ]
    labels: Row = {"sources": [], "facts": []}
    return {
        "id": f"tr-{trace_id}",
        "question": question,
        "history": history,
        **labels,
        "rejected_answer": answer,
    }


def check_appendable(path: Path) -> None:
    if path.suffix.lower() != ".jsonl":
        raise EvaluationError(f"New questions are written as JSON lines. Name a .jsonl file, not {path}.")


def append(path: Path, rows: Sequence[Row]) -> int:
    """Adds the rows whose question the file lacks, and returns how many. Other rows are untouched."""
    check_appendable(path)
    try:
        before = path.read_bytes() if path.exists() else b""
        present = read_questions(path) if before.strip() else []
        if b"\0" in before:
            raise EvaluationError(f"{path} is not UTF-8, so nothing can be added to it. Save it as UTF-8.")
        known = {question.key for question in present}
        new = {key: row for row in rows if (key := Question.model_validate(row).key) not in known}
        lines = "".join(json.dumps(row) + "\n" for row in new.values())
        if lines:
            with path.open("a", encoding="utf-8") as file:
                file.write(lines if before.endswith(b"\n") or not before else f"\n{lines}")
    except OSError as error:
        raise EvaluationError(f"Cannot write {path}: {error.strerror}.") from error
    return len(new)
