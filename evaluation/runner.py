"""Asking each question once, in a way that can be interrupted and taken up again."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from evaluation.metrics import score
from evaluation.questions import Question
from evaluation.results import Agent, Outcome, Result, Verdict


class Progress:
    """The results so far of one set of questions under one set-up. A change to either starts afresh."""

    def __init__(self, folder: Path, questions: Sequence[Question], setup: str) -> None:
        digest = hashlib.sha256(setup.encode())
        for question in questions:
            digest.update(question.model_dump_json().encode())
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path = folder / f"{digest.hexdigest()[:24]}.jsonl"

    def read(self) -> dict[int, Result]:
        """By row. A line that was cut short, or that holds an error, is left to be asked again."""
        done = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            row, _, saved = line.partition(b" ")
            with suppress(ValidationError):
                if not (result := Result.model_validate_json(saved)).errors:
                    done[int(row)] = result
        return done

    def add(self, row: int, result: Result) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"\n{row} {result.model_dump_json()}")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Runner:
    agent: Agent
    mask: Callable[[str, str], str]
    """Masks a text, apart from what the second one, the documents' own, holds."""
    mask_error: Callable[[str], str]
    judge: Callable[[Question, Outcome], dict[str, Verdict]] | None = None

    async def run(self, questions: Sequence[Question], progress: Progress) -> AsyncIterator[Result]:
        """One at a time, so that reply times are those of a lone caller."""
        done = progress.read()
        for row, question in enumerate(questions):
            if row not in done:
                done[row] = await self._ask(question)
                progress.add(row, done[row])
            yield done[row]

    async def _ask(self, question: Question) -> Result:
        try:
            outcome = await self.agent(question)
        except Exception as failure:
            outcome, error = Outcome("", "", "", "unavailable"), f"{failure}" or type(failure).__name__
        else:
            unavailable = (
                "the agent could not answer: see its trace" if outcome.status == "unavailable" else ""
            )
            error = outcome.fallback or unavailable
        public = "\n".join(f"{passage.heading}\n{passage.text}" for passage in outcome.passages)
        verdicts = await asyncio.to_thread(self.judge, question, outcome) if self.judge and not error else {}
        return Result(
            key=question.key,
            id=question.id,
            trace_id=outcome.trace_id,
            question=self.mask(question.question or outcome.transcript, public),
            answer=self.mask(outcome.answer, public),
            status=outcome.status,
            sources=question.sources,
            scores=score(question, outcome),
            verdicts={
                name: Verdict(
                    score=said.score,
                    rationale=self.mask(said.rationale, public),
                    error=self._error(said.error),
                )
                for name, said in verdicts.items()
            },
            error=self._error(error),
        )

    def _error(self, error: str) -> str:
        return error and (self.mask_error(error) or "failed; set VOICE_RAG_TRACE_CONTENT=true to see why")
