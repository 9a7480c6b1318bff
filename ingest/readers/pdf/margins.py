"""Drops running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from ingest.readers.pdf.layout import Run
from ingest.readers.pdf.pages import Page

MARGIN = 0.085
_NUMBER = re.compile(r"\d{1,5}")


def without_running_text(pages: Sequence[Page], body_size: float) -> list[Page]:
    """Text is running when it stands at one height in the margins of three pages, or of both of two.

    It may differ only by a number that counts with the pages, so lines that merely look alike all stay.
    """
    places: dict[object, list[tuple[int, Run]]] = defaultdict(list)
    for page in pages:
        for run in _in_margins(page):
            for pattern in _patterns(run, page.number, body_size):
                places[pattern, round(run.top / 4)].append((page.number, run))
    running = {
        place
        for found in places.values()
        if len({number for number, _ in found}) >= max(2, min(3, len(pages)))
        # A large line at the head of the first page is the title, even if it is repeated.
        for place in (found[1:] if found[0][1].size > body_size * 1.1 else found)
    }
    return [
        replace(page, runs=[run for run in page.runs if (page.number, run) not in running]) for page in pages
    ]


def _in_margins(page: Page) -> list[Run]:
    """The top margin ends where the body begins, which on a full page is high: a table's header, perhaps."""
    top, bottom = MARGIN * page.height, (1 - MARGIN) * page.height
    body = min((run.top for run in page.runs if run.middle >= top), default=inf)
    for run in sorted((run for run in page.runs if run.middle < top), key=lambda run: -run.bottom):
        if body - run.bottom < run.size:
            body = min(body, run.top)
    return [run for run in page.runs if run.middle < min(top, body) or run.middle > bottom]


def _patterns(run: Run, page: int, body_size: float) -> list[object]:
    patterns: list[object] = [run.text]
    says_something = run.size > body_size * 1.1 or run.text.endswith(".")
    if run.text.isdigit() or not says_something:
        patterns += [
            (run.text[: match.start()], int(match[0]) - page, run.text[match.end() :])
            for match in _NUMBER.finditer(run.text)
        ]
    return patterns
