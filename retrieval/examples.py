"""Passages of specimen forms and worked examples, whose figures are true of nobody who calls.

The mark leads the heading, so that a language model, the page and the traces all show it.
"""

from retrieval.types import Passage

MARK = "Example only"


def marked(heading: str) -> str:
    return f"{MARK} > {heading}" if heading else MARK


def is_example(passage: Passage) -> bool:
    return passage.heading.partition(" > ")[0] == MARK


def without_mark(heading: str) -> str:
    first, _, rest = heading.partition(" > ")
    return rest if first == MARK else heading
