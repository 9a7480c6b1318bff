"""Our PDF layout against liteparse's own: how much of a PDF comes out whole and in order.

    python -m benchmarks.ingest_layout PDF_FOLDER [--all]

A tagged PDF records which text makes up each paragraph. Our reader never sees those tags,
so they serve as the answers. Untagged PDFs are passed over. So are pages that show a stack of
specimen sheets, which ingest leaves out on purpose, unless --all is given.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from liteparse import LiteParse
from liteparse.types import ParsedPage, StructureTreeElement

from ingest.readers import pdf
from ingest.readers.pdf.parsing import read_pages
from retrieval.words import sentences

SHORTEST_SENTENCE_WORDS = 8


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def tagged(element: StructureTreeElement, texts: dict[int | None, list[str]]) -> Iterator[str]:
    """The text of each paragraph or cell that has no tag inside it."""
    if element.marked_content_ids and not element.children:
        yield " ".join(text for mark in element.marked_content_ids for text in texts[mark])
    for child in element.children:
        yield from tagged(child, texts)


def true_sentences(page: ParsedPage) -> Iterator[str]:
    texts = defaultdict(list)
    for item in page.text_items:
        texts[item.mcid].append(item.text)
    for root in page.structure_tree.roots if page.structure_tree else ():
        for paragraph in tagged(root, texts):
            for sentence in sentences(" ".join(paragraph.split())):
                if sentence.count(" ") + 1 >= SHORTEST_SENTENCE_WORDS and sentence.endswith("."):
                    yield letters(sentence)


def liteparse_blocks(path: Path) -> Iterator[str]:
    for page in LiteParse(ocr_enabled=False, quiet=True, extract_blocks=True).parse(path).pages:
        for block in page.blocks or ():
            rows = [block.header or [], *(block.rows or [])]
            yield from (" ".join(cell.text for cell in row) for row in rows)
            yield block.text or " ".join(block.lines or ())


def main(folder: Path, every_page: bool) -> None:
    counts: Counter[str] = Counter()
    parser = LiteParse(ocr_enabled=False, quiet=True, extract_structure_tree=True, extract_text_metadata=True)
    for path in sorted(folder.glob("*.pdf")):
        stacks = {page.number for page in read_pages(path)[0] if page.overprinted and not every_page}
        pages = (page for page in parser.parse(path).pages if page.page_num not in stacks)
        answers = [sentence for page in pages for sentence in true_sentences(page)]
        counts["sentences"] += len(answers)
        readings = {
            "voice-rag": (block.text for block in pdf.read(path).blocks),
            "liteparse": liteparse_blocks(path),
        }
        for reader, blocks in readings.items():
            parted = "\n".join(map(letters, blocks))
            in_order = parted.replace("\n", "")
            counts[f"{reader}: in one block"] += sum(answer in parted for answer in answers)
            counts[f"{reader}: in order"] += sum(answer in in_order for answer in answers)
    for name, count in counts.items():
        print(f"{name:<26}{count:>6}{count / max(counts['sentences'], 1):>8.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--all" in sys.argv)
