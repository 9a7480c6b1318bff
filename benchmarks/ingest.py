"""Times `voice-rag ingest`, beside LlamaIndex's default pipeline.

    python -m benchmarks.ingest PDF_FOLDER TEXT_FOLDER

The long PDF repeats the pages of PDF_FOLDER, and the larger collections repeat the files of TEXT_FOLDER;
nothing caches an embedding, so a repeated passage costs as much as a new one. Every run is a process of its
own, timed from start to exit, with the models already prepared.
"""

import argparse
import json
import os
import shutil
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from pypdf import PdfReader, PdfWriter

LONG_PAGES = 1200
FILES = 1000


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: int
    passages: int


def run(*arguments: object, home: Path) -> Cost:
    """Memory is the peak of the process and its children together."""
    environment = {**os.environ, "VOICE_RAG_HOME": str(home), "QDRANT_URL": ""}
    log = home.with_suffix(".jsonl")
    start, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with log.open("w") as output:
        process = psutil.Popen([sys.executable, "-m", *map(str, arguments)], env=environment, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{arguments} failed")
    passages = sum(json.loads(line)["passages"] for line in log.read_text().splitlines())
    seconds, used = time.perf_counter() - start, sum(os.times()[2:4]) - used
    return Cost(seconds, used, peak // 1_000_000, passages)


def long_pdf(sources: Path, pages: int, folder: Path) -> Path:
    folder.mkdir()
    writer = PdfWriter()
    for page in islice(
        cycle(p for path in sorted(sources.glob("*.pdf")) for p in PdfReader(path).pages), pages
    ):
        writer.add_page(page)
    writer.write(folder / "long.pdf")
    return folder


def many_files(sources: Path, count: int, folder: Path) -> Path:
    """The same few hundred files however many are asked for, so that sizes differ in nothing else."""
    folder.mkdir()
    for number, path in enumerate(islice(cycle(sorted(sources.iterdir())[: FILES // 4]), count)):
        shutil.copyfile(path, folder / f"{number}-{path.name}")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--files", type=int, default=FILES, help="The smaller size of the tenfold test.")
    parser.add_argument("--pages", type=int, default=LONG_PAGES, help="The length of the long PDF.")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch = Path(name)

        def report(label: str, cost: Cost) -> Cost:
            print("| {} | {:.1f} s | {:.1f} s | {:,} MB | {:,} |".format(label, *cost), flush=True)
            return cost

        def ingest(folder: Path) -> Cost:
            return run("voice_agent", "ingest", "--json", folder, home=scratch / f"home-{folder.name}")

        def baseline(folder: Path, weights: str) -> Cost:
            return run("benchmarks.ingest_baseline", folder, weights, home=scratch / "baseline")

        warm = long_pdf(options.pdfs, 1, scratch / "warm")
        ingest(warm), baseline(warm, "float32")
        print("| Run | Time | Processor time | Peak memory | Passages |\n|---|---|---|---|---|")
        book = long_pdf(options.pdfs, options.pages, scratch / "book")
        ours = report(f"A PDF of {options.pages:,} pages", ingest(book))
        ratios = {
            weights: report(f"The same, LlamaIndex, {weights}", baseline(book, weights)).seconds
            / ours.seconds
            for weights in ("float32", "int8")
        }
        few = many_files(options.texts, options.files, scratch / "few")
        many = many_files(options.texts, options.files * 10, scratch / "many")
        small = report(f"{options.files:,} files", ingest(few))
        report("The same, unchanged", ingest(few))
        large = report(f"{options.files * 10:,} files", ingest(many))
        report("The same, unchanged", ingest(many))
        (many / "new.txt").write_text("One more document, in a large index.")
        report("The same, with one file added", ingest(many))
    for weights, ratio in ratios.items():
        print(f"Pages a second: {ratio:.1f} times LlamaIndex's with {weights} weights")
    print(f"Ten times the files: {large.seconds / small.seconds:.1f} times the time")


if __name__ == "__main__":
    main()
