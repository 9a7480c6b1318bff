"""The labelled questions that the search is fitted on and measured with."""

import json
import random
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from ingest.readers import read_file
from ingest.sync import sync
from retrieval.settings import RetrievalSettings
from retrieval.types import Message, Passage
from retrieval.words import plain

Half = Literal["tuning", "held-out", "all"]

SAMPLE_DOCS = Path(__file__).parents[1] / "voice_agent" / "sample" / "handbook"
SAMPLE_QUESTIONS = Path(__file__).with_name("caller_questions.jsonl")
PDF_QUESTIONS = Path(__file__).with_name("pdf_questions.jsonl")
MOST_OF_A_SPAN = 0.7
REPLY_WORDS = 40


@dataclass(frozen=True)
class Case:
    """A question with no `sources` is not covered."""

    question: str
    typed: str
    """The question as it was meant, where a recogniser misheard it."""
    history: tuple[Message, ...]
    sources: tuple[str, ...]
    phrases: tuple[str, ...]
    """Where a source has many topics: words that the right passage holds, any of which will do."""
    spans: tuple[str, ...]
    """The labelled answers, any of which will do."""
    subject: str
    reply: str | None

    def is_answered_by(self, passage: Passage) -> bool:
        has_phrase = not self.phrases or any(phrase in passage.text for phrase in self.phrases)
        return Path(passage.source).name in self.sources and has_phrase

    def is_held_by(self, quote: str, word_for_word: bool = False) -> bool:
        """A span is held word for word or, unless it is short, by most of its words."""
        said = plain(quote)
        for words in filter(None, (plain(span).split() for span in self.spans)):
            most = len(words) > 5 and fmean(word in said.split() for word in words) >= MOST_OF_A_SPAN
            if " ".join(words) in said or (most and not word_for_word):
                return True
        return False


@dataclass(frozen=True)
class Collection:
    name: str
    docs: Path
    covered: list[Case]
    uncovered: list[Case]
    """Questions near its topics that it does not answer."""
    unrelated: list[Case]

    def indexed(self, work: Path, model: str = RetrievalSettings().embedding_model) -> RetrievalSettings:
        settings = RetrievalSettings(home=work / self.name / Path(model).name, embedding_model=model)
        sync(settings, [str(self.docs)])
        return settings

    def after_another_subject(self, cases: list[Case]) -> list[Case]:
        """Each case, asked after a call about something else. An unlabelled reply is its page's opening."""
        chance, moved = random.Random(0), []
        for case in cases:
            other = chance.choice([each for each in self.covered if each.subject != case.subject])
            reply = other.reply or _words_from(self.docs / other.sources[0], other.phrases)
            history = (*other.history, Message("user", other.question), Message("assistant", reply))
            moved.append(replace(case, history=history))
        return moved


@cache
def text_of(page: Path) -> str:
    if page.suffix == ".pdf":
        return "\n".join(block.text for block in read_file(page).blocks)
    return page.read_text(encoding="utf-8")


def _words_from(page: Path, phrases: tuple[str, ...]) -> str:
    text = text_of(page)
    line = next((line for line in text.splitlines() if any(each in line for each in phrases)), text)
    return " ".join(line.split()[:REPLY_WORDS])


def _case(row: dict[str, Any]) -> Case:
    sources, phrases = tuple(row.get("sources", ())), tuple(row.get("phrases", ()))
    return Case(
        row["question"],
        row.get("typed_question", row["question"]),
        tuple(Message(**line) for line in row.get("history", ())),
        sources,
        phrases,
        () if row.get("reply_is_question") else tuple(row.get("answers", row.get("evidence", phrases))),
        row.get("topic", row.get("domain", (sources or [row["id"]])[0])),
        row.get("answer"),
    )


def read_cases(path: Path, half: Half, limit: int) -> list[Case]:
    """Halved by source document, or by passage where a document has many topics."""
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        key = (row.get("phrases") or row.get("sources") or [row["id"]])[0]
        its_half = "tuning" if zlib.crc32(key.encode()) % 2 == 0 else "held-out"
        if row.get("kind", "out_of_scope") == "out_of_scope" and half in ("all", its_half):
            cases.append(_case(row))
    return random.Random(0).sample(cases, min(limit, len(cases)))


def read_collections(data: Path, half: Half, limit: int, unrelated_limit: int) -> list[Collection]:
    """Each folder of `docs/` and `questions.jsonl` in `data`, its PDFs, and the project's sample."""
    places = {
        path.parent.name: (path.parent / "docs", path)
        for path in sorted(data.glob("*/questions.jsonl"))
        if (path.parent / "docs").is_dir()
    }
    places |= {"pdfs": (data / "mortgage_pdfs", PDF_QUESTIONS), "sample": (SAMPLE_DOCS, SAMPLE_QUESTIONS)}
    unrelated = read_cases(data / "out_of_scope.jsonl", half, unrelated_limit)
    collections = []
    for name, (docs, questions) in places.items():
        cases = read_cases(questions, half, limit)
        covered, uncovered = (
            [case for case in cases if case.sources],
            [case for case in cases if not case.sources],
        )
        collections.append(Collection(name, docs, covered, uncovered, unrelated))
    return collections
