"""How often search finds the labelled source, and whether it then answers, offers or declines.

    python -m benchmarks.retrieval DATA [--half tuning] [--only SET]... [--limit N] [--work FOLDER]

DATA holds `out_of_scope.jsonl` and question sets, each a folder of `docs/` and `questions.jsonl`.
Questions are halved by source document: weights were fitted on one half, and the other is reported.
"""

import argparse
import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.outcomes import Results, markdown, outcomes
from benchmarks.question_sets import Case, Collection, read_collections, text_of
from retrieval.library import Library
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.transformer import on_all_cores
from retrieval.settings import DEFAULT_EMBEDDING_MODEL

TEXTBOOK_WORDS = 750
UNRELATED_QUESTIONS = 100
MOVED_QUESTIONS = 60


def hits(found: Sequence[Sequence[bool]]) -> str:
    """hit@1 / hit@5, from whether each passage of each search is right."""
    return " / ".join(f"{fmean(any(each[:k]) for each in found):.3f}" for k in (1, 5))


def hits_of(results: Results) -> str:
    return hits([list(map(case.is_answered_by, evidence.passages)) for case, evidence in results])


def textbook(embedder: LocalEmbedder, collection: Collection) -> str:
    """Dense search over long chunks, on the last utterance alone."""
    chunks = [
        (path.name, " ".join(words[at : at + TEXTBOOK_WORDS]))
        for path in sorted(collection.docs.iterdir())
        for words in [text_of(path).split()]
        for at in range(0, len(words), TEXTBOOK_WORDS)
    ]
    vectors = np.array(on_all_cores(embedder.question, [text for _, text in chunks]))
    return hits(
        [
            [
                chunks[n][0] in case.sources
                for n in np.argsort(-vectors @ embedder.question(case.question))[:5]
            ]
            for case in collection.covered
        ]
    )


async def ask(library: Library, cases: Sequence[Case]) -> Results:
    return [(case, await library.search(case.question, case.history)) for case in cases]


async def quotes(library: Library, cases: Sequence[Case]) -> dict[str, str]:
    """An offer is quoted from its first topic, as if the caller took it. A decline is a miss."""
    held, held_at_once = [], []
    for case in (case for case in cases if case.spans):
        evidence = await library.search(case.typed, case.history)
        quote = await library.quote(case.typed, evidence, case.history)
        held.append(bool(quote) and case.is_held_by(quote.text))
        held_at_once.append(held[-1] and not evidence.topics)
    rows = {"Quote holds the answer": held, "The same, with no offer first": held_at_once}
    return {name: f"{fmean(each):.3f}" for name, each in rows.items() if each}


async def measure(library: Library, collection: Collection) -> dict[str, str]:
    covered = await ask(library, collection.covered)
    openers = [(case, evidence) for case, evidence in covered if not case.history][:MOVED_QUESTIONS]
    moved = await ask(library, collection.after_another_subject([case for case, _ in openers]))
    words = [sum(len(each.titled_text.split()) for each in evidence.passages) for _, evidence in covered]
    return {
        "hit@1 / hit@5": hits_of(covered),
        f"{MOVED_QUESTIONS} opening questions": hits_of(openers),
        "The same, after another subject": hits_of(moved),
        **await quotes(library, collection.covered),
        "Words a turn, mean / most": f"{fmean(words):.0f} / {max(words)}",
        **outcomes(
            covered,
            await ask(library, collection.uncovered),
            await ask(library, collection.unrelated),
            await ask(library, collection.after_another_subject(collection.unrelated)),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuning", "all"], default="held-out")
    parser.add_argument("--only", action="append", help="a question set to measure; all by default")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDING_MODEL, help="the embedding model")
    parser.add_argument("--textbook", action="store_true", help="also measure plain dense search")
    parser.add_argument("--limit", type=int, default=10_000, help="questions a set")
    parser.add_argument("--work", type=Path, help="keep the indexes here, for the next run")
    options = parser.parse_args()
    table = {}
    with tempfile.TemporaryDirectory() as scratch:
        for each in read_collections(options.data, options.half, options.limit, UNRELATED_QUESTIONS):
            if options.only and each.name not in options.only:
                continue
            with closing(
                Library.open(each.indexed(options.work or Path(scratch), options.embedder))
            ) as library:
                table[each.name] = asyncio.run(measure(library, each))
            if options.textbook:
                table[each.name]["Textbook"] = textbook(LocalEmbedder(options.embedder), each)
    print(markdown(table))


if __name__ == "__main__":
    main()
