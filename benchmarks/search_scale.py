"""How long a whole search takes as the index grows, and what moving to a new generation costs a running call.

    python -m benchmarks.search_scale DATA [--sizes 1000 100000]

Passages are pairs of half-passages drawn from DATA's ask_cfpb and doc2dial, and a passage's vector is the
mean of its halves', so that 100,000 need not be embedded. Questions are those sets' own, with their history.
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from benchmarks.fit_search import RememberingEmbedder
from benchmarks.question_sets import Case, read_cases
from ingest.chunking import CHUNK_WORDS, Chunk, chunk
from ingest.readers import read_file
from retrieval.catalog import Catalog, SourceRecord
from retrieval.library import Library
from retrieval.models.embedders import LocalEmbedder
from retrieval.models.sentence_vectors import packed
from retrieval.models.transformer import Vector
from retrieval.settings import RetrievalSettings
from retrieval.stores.nodes import to_node
from retrieval.stores.shelf import open_shelf
from retrieval.types import Passage

SETS = ("ask_cfpb", "doc2dial")
PASSAGES_A_SOURCE = 50
HALVES = 2000
ADD_ONE = """
from retrieval.writer import *
import sys
with IndexWriter(RetrievalSettings(home=sys.argv[1])) as writer:
    writer.put(SourceRecord("new.md", "1"), [Passage("", "", None, "News", "The office has moved.")])
    writer.publish()
"""


def build(settings: RetrievalSettings, size: int, halves: list[Chunk], vectors: Vector) -> None:
    chance, sources, embedder = random.Random(0), {}, RememberingEmbedder(settings.embedding_model)
    shelf = open_shelf(settings)
    with shelf.locked(print), closing(shelf.draft(Catalog(), vectors.shape[1])) as draft:
        for number in range(size // PASSAGES_A_SOURCE):
            source, nodes = f"{number}.md", []
            for position in range(PASSAGES_A_SOURCE):
                one, other = chance.sample(range(len(halves)), 2)
                text, vector = f"{halves[one].text}\n{halves[other].text}", vectors[one] + vectors[other]
                passage = Passage("", source, None, halves[one].heading, text, position=position)
                passage = replace(passage, sentence_vectors=packed(embedder, passage))
                nodes.append(to_node(passage, (vector / np.linalg.norm(vector)).tolist()))
            draft.add(nodes)
            sources[source] = SourceRecord(source, "", passages=len(nodes))
        draft.finish()
        shelf.publish(Catalog("1", 1, draft.name, settings.embedding_model, sources))


def spread(times: list[float]) -> str:
    return "{:.1f} / {:.1f} ms".format(*np.percentile(times, [50, 95]))


async def time_searches(library: Library, cases: list[Case]) -> dict[str, str]:
    searches, repeats, quotes, cpu = [], [], [], 0.0
    for case in cases:
        before = process_time()
        evidence = await library.search(case.question, case.history)
        cpu += process_time() - before
        searches.append(evidence.timings_ms)
        repeats.append((await library.search(case.question.upper(), case.history)).timings_ms["total"])
        start = perf_counter()
        if await library.quote(case.question, evidence, case.history):
            quotes.append((perf_counter() - start) * 1000)
    return {
        "Whole search, p50 / p95": spread([each["total"] for each in searches]),
        "Of which before reranking": spread([each.get("retrieve", 0) for each in searches]),
        "Processor time a search": f"{cpu / len(cases) * 1000:.0f} ms",
        "The same words again": spread(repeats),
        "Quote": spread(quotes),
    }


async def time_move(library: Library, home: Path) -> dict[str, str]:
    old, start = library.generation, perf_counter()
    ingest = await asyncio.create_subprocess_exec(sys.executable, "-c", ADD_ONE, str(home))
    ended, stall = None, 0.0
    while ended is None or library.generation == old:
        tick = perf_counter()
        await asyncio.sleep(0.002)
        stall = max(stall, perf_counter() - tick)
        if ingest.returncode:
            raise RuntimeError("The ingest failed.")
        if ended is None and ingest.returncode == 0:
            ended = perf_counter()
    return {
        "Adding one document": f"{ended - start:.1f} s",
        "From then until it is searched": f"{perf_counter() - ended:.1f} s",
        "Longest stall of the event loop meanwhile": f"{stall * 1000:.0f} ms",
    }


def measure(home: Path, size: int, halves: list[Chunk], vectors: Vector, cases: list[Case]) -> dict[str, str]:
    settings, start = RetrievalSettings(home=home), perf_counter()
    build(settings, size, halves, vectors)
    column = {"Writing the index, without embedding": f"{perf_counter() - start:.1f} s"}
    with closing(Library.open(settings)) as library:
        column |= asyncio.run(time_searches(library, cases))
        column |= asyncio.run(time_move(library, home))
    start = perf_counter()
    command = [sys.executable, "-m", "voice_agent", "search", cases[0].question]
    subprocess.run(command, env={**os.environ, "VOICE_RAG_HOME": str(home)}, check=True, capture_output=True)
    return column | {"`voice-rag search`, cold": f"{perf_counter() - start:.1f} s"}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 100_000])
    options = parser.parse_args()
    files = [path for name in SETS for path in sorted((options.data / name / "docs").iterdir())]
    halves = [half for path in files for half in chunk(read_file(path).blocks, CHUNK_WORDS // 2)]
    halves = random.Random(0).sample(halves, min(HALVES, len(halves)))
    vectors = LocalEmbedder(RetrievalSettings().embedding_model).passages([half.text for half in halves])
    cases = [
        case for name in SETS for case in read_cases(options.data / name / "questions.jsonl", "all", 100)
    ]
    columns = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as home:
            columns.append(measure(Path(home), size, halves, vectors, cases))
    print(
        "| Passages |",
        " | ".join(f"{size:,}" for size in options.sizes),
        "|\n|---" + "|---" * len(columns) + "|",
    )
    for row in columns[0]:
        print(f"| {row} |", " | ".join(column[row] for column in columns), "|")


if __name__ == "__main__":
    main()
