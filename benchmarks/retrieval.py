"""How often search finds the labelled source, declines what is unrelated, and quotes the labelled answer.

    python -m benchmarks.retrieval DATA [--half tuning] [--embedder MODEL]... [--limit N] [--work FOLDER]

DATA holds `out_of_scope.jsonl` and question sets, each a folder of `docs/` and `questions.jsonl`.
Questions are halved by source document: weights were fitted on one half, and the other is reported.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from ingest.sync import sync
from retrieval import ranking, search
from retrieval.filters import Scope
from retrieval.library import Library
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.transformer import on_all_cores
from retrieval.question import understand
from retrieval.settings import RetrievalSettings
from retrieval.stores.shelf import open_shelf
from retrieval.types import Evidence, Message
from retrieval.words import plain

TEXTBOOK_WORDS = 750
MOST_OF_A_SPAN = 0.7

Table = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Case:
    """`spans` are the labelled answers, any of which will do; `typed` is the question as it was meant."""

    question: str
    typed: str
    history: tuple[Message, ...]
    sources: tuple[str, ...]
    spans: tuple[str, ...]
    subject: str
    reply: str | None


def read_cases(path: Path, half: str, limit: int) -> list[Case]:
    cases = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        key = (row["sources"] or [row["id"]])[0]
        tuning = zlib.crc32(key.encode()) % 2 == 0
        if row.get("kind", "out_of_scope") == "out_of_scope" and half in (
            "all",
            "tuning" if tuning else "held-out",
        ):
            cases.append(
                Case(
                    row["question"],
                    row.get("typed_question", row["question"]),
                    tuple(Message(**line) for line in row["history"]),
                    tuple(row["sources"]),
                    () if row.get("reply_is_question") else tuple(row.get("answers", row["evidence"])),
                    row.get("topic", row.get("domain", key)),
                    row["answer"],
                )
            )
    return random.Random(0).sample(cases, min(limit, len(cases)))


def after_another_subject(cases: list[Case], others: list[Case], docs: Path) -> list[Case]:
    """Each case, asked after a call about something else. An unlabelled reply is its page's opening."""
    chance, moved = random.Random(0), []
    for case in cases:
        other = chance.choice([each for each in others if each.subject != case.subject])
        reply = other.reply or " ".join((docs / other.sources[0]).read_text(encoding="utf-8").split()[:40])
        history = (*other.history, Message("user", other.question), Message("assistant", reply))
        moved.append(replace(case, history=history))
    return moved


def hits(cases: list[Case], ranked: list[list[str]]) -> str:
    """hit@1 / hit@5."""
    found = [
        [Path(source).name in case.sources for source in sources]
        for case, sources in zip(cases, ranked, strict=True)
    ]
    return " / ".join(f"{fmean(any(each[:k]) for each in found):.3f}" for k in (1, 5))


def sources_of(results: list[Evidence]) -> list[list[str]]:
    return [[passage.source for passage in evidence.passages] for evidence in results]


def holds(quote: str, spans: tuple[str, ...], whole: bool) -> bool:
    """A span is held word for word or, unless it is short or `whole` is asked, by most of its words."""
    said = plain(quote)
    for words in filter(None, (plain(span).split() for span in spans)):
        most = len(words) > 5 and fmean(word in said.split() for word in words) >= MOST_OF_A_SPAN
        if " ".join(words) in said or (most and not whole):
            return True
    return False


def textbook(embedder: LocalEmbedder, docs: Path, cases: list[Case]) -> list[list[str]]:
    """Dense search over long chunks, on the last utterance alone."""
    chunks = [
        (path.name, " ".join(words[at : at + TEXTBOOK_WORDS]))
        for path in sorted(docs.iterdir())
        for words in [path.read_text(encoding="utf-8").split()]
        for at in range(0, len(words), TEXTBOOK_WORDS)
    ]
    vectors = np.array(on_all_cores(embedder.question, [text for _, text in chunks]))
    return [
        [chunks[n][0] for n in np.argsort(-vectors @ embedder.question(case.question))[:5]] for case in cases
    ]


def before_reranking(settings: RetrievalSettings, cases: list[Case]) -> dict[str, list[list[str]]]:
    embedder, ranked = LocalEmbedder(settings.embedding_model), defaultdict(list)
    snapshot = open_shelf(settings).open()
    with ThreadPoolExecutor(1) as beside:
        for case in cases:
            for stage, history in (("+ BM25 and letters", ()), ("+ history", case.history)):
                found = search.retrieve(
                    snapshot, embedder, understand(case.question, history), Scope(), beside
                )
                if stage != "+ history":
                    ranked["Dense"].append([passage.source for passage, _ in found.dense])
                listed = ranking.shortlist(found.question, ranking.fuse(found))
                ranked[stage].append([each.passage.source for each in listed])
    return ranked


async def ask(library: Library, cases: list[Case]) -> list[Evidence]:
    return [await library.search(case.question, case.history) for case in cases]


async def judge_answers(
    library: Library, docs: Path, cases: list[Case], unrelated: list[Case]
) -> dict[str, str]:
    def share(results: list[Evidence], status: str) -> str:
        return f"{fmean(each.status == status for each in results):.3f}"

    results = await ask(library, cases)
    openers = [case for case in cases if not case.history]
    quotes = []
    for case in (case for case in cases if case.spans):
        quote = await library.quote(case.typed, await library.search(case.typed, case.history), case.history)
        quotes.append((quote.text if quote else "", case.spans))
    words = [sum(len(passage.titled_text.split()) for passage in each.passages) for each in results]
    moved = await ask(library, after_another_subject(openers, cases, docs))
    in_a_call = await ask(library, after_another_subject(unrelated, cases, docs))
    return {
        "+ reranker (the default)": hits(cases, sources_of(results)),
        "Opening questions": hits(openers, sources_of(await ask(library, openers))),
        "The same, after another subject": hits(openers, sources_of(moved)),
        "Covered questions answered": share(results, "found"),
        "Unrelated questions declined": share(await ask(library, unrelated), "no_match"),
        "The same, in the middle of a call": share(in_a_call, "no_match"),
        "Quote holds the answer": f"{fmean(holds(*each, whole=False) for each in quotes):.3f}",
        "The same, word for word": f"{fmean(holds(*each, whole=True) for each in quotes):.3f}",
        "Words a turn, mean / most": f"{fmean(words):.0f} / {max(words)}",
        "Questions / with a labelled answer": f"{len(cases)} / {len(quotes)}",
    }


def indexed(work: Path, docs: Path, model: str) -> RetrievalSettings:
    settings = RetrievalSettings(home=work / docs.parent.name / Path(model).name, embedding_model=model)
    sync(settings, [str(docs)])
    return settings


def measure(folder: Path, options: argparse.Namespace, work: Path) -> dict[str, str]:
    docs = folder / "docs"
    cases = read_cases(folder / "questions.jsonl", options.half, options.limit)
    unrelated = read_cases(options.data / "out_of_scope.jsonl", options.half, options.limit)
    settings = indexed(work, docs, RetrievalSettings().embedding_model)
    column = {"Textbook": hits(cases, textbook(LocalEmbedder(settings.embedding_model), docs, cases))}
    column |= {stage: hits(cases, ranked) for stage, ranked in before_reranking(settings, cases).items()}
    with closing(Library.open(settings)) as library:
        column |= asyncio.run(judge_answers(library, docs, cases, unrelated))
    for model in options.embedder:
        with closing(Library.open(indexed(work, docs, model))) as library:
            column[f"With {model}"] = hits(cases, sources_of(asyncio.run(ask(library, cases))))
    print(folder.name, column, file=sys.stderr)
    return column


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuning", "all"], default="held-out")
    parser.add_argument("--embedder", action="append", default=[], help="another embedding model to compare")
    parser.add_argument("--limit", type=int, default=10_000, help="questions a set")
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    folders = sorted(
        path.parent for path in options.data.glob("*/questions.jsonl") if (path.parent / "docs").is_dir()
    )
    if not folders:
        parser.error(f"{options.data} holds no question sets")
    with tempfile.TemporaryDirectory() as scratch:
        table: Table = {
            folder.name: measure(folder, options, options.work or Path(scratch)) for folder in folders
        }
    print("| |", " | ".join(table), "|\n|---" + "|---" * len(table) + "|")
    for row in table[folders[0].name]:
        print(f"| {row} |", " | ".join(column[row] for column in table.values()), "|")


if __name__ == "__main__":
    main()
