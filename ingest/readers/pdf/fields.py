"""Writes a form's tick boxes and blanks into its text, since a PDF only draws them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from liteparse.types import ParsedPage

from ingest.readers.pdf.layout import Rule, Run
from ingest.speakable.forms import BLANK, TICKED, UNTICKED

SMALLEST_BOX, LARGEST_BOX = 3, 14
SHORTEST_BLANK = 2
"""In ems."""

_TICK = re.compile(r"[xX✓✔✗✘](?: |$)")


def with_fields(runs: list[Run], page: ParsedPage, rules: Sequence[Rule]) -> list[Run]:
    for box in _boxes(page):
        inside = [
            run for run in runs if box.left - 2 < run.left < box.right and box.top < run.middle < box.bottom
        ]
        mark = next(
            (run for run in inside if _TICK.match(run.text) or run.text[0] in (TICKED, UNTICKED)), None
        )
        if mark:
            is_empty = mark.text[0] == box.text == UNTICKED
            ticked = replace(mark, text=(UNTICKED if is_empty else TICKED) + mark.text[1:])
            runs = [ticked if run is mark else run for run in runs]
        elif not inside and (label := _neighbour(box, runs)):
            runs = [*runs, replace(label, text=box.text, left=box.left, right=box.right)]
    for blank in _blanks(page, rules):
        label = _neighbour(blank, runs)
        if (
            label
            and blank.right - blank.left > SHORTEST_BLANK * label.size
            and not _is_written_on(blank, runs)
        ):
            runs = [*runs, replace(label, text=BLANK, left=blank.left, right=blank.right)]
    return runs


def _boxes(page: ParsedPage) -> Iterator[Run]:
    for field in page.form_fields or ():
        if field.type in ("checkbox", "radiobutton") and (at := field.rect):
            yield Run(TICKED if field.checked else UNTICKED, at.x, at.x + at.width, at.y, at.y + at.height, 0)
    for shape in page.vector_graphics.shapes if page.vector_graphics else ():
        x, y, width, height = shape.bbox
        is_square = not shape.has_curve and SMALLEST_BOX < width < LARGEST_BOX and abs(width - height) < 1
        if is_square and shape.stroke and shape.fill_color in (None, "ffffffff"):
            yield Run(TICKED if _is_crossed(page, x, y, width) else UNTICKED, x, x + width, y, y + height, 0)


def _is_crossed(page: ParsedPage, x: float, y: float, side: float) -> bool:
    """Whether a tick or a cross is drawn in a box."""
    assert page.vector_graphics
    return any(
        side / 4 < width < side - 1 and x < left + width / 2 < x + side and y < top + height / 2 < y + side
        for shape in page.vector_graphics.shapes
        for left, top, width, height in [shape.bbox]
    )


def _blanks(page: ParsedPage, rules: Sequence[Rule]) -> Iterator[Run]:
    """Empty fields, and the space above each line that might be there to be written on."""
    for field in page.form_fields or ():
        if field.type == "text" and not (field.value or "").strip() and (at := field.rect):
            yield Run(BLANK, at.x, at.x + at.width, at.y, at.y + at.height, 0)
    for rule in rules:
        yield Run(BLANK, rule.left, rule.right, rule.y - 9, rule.y, 0)


def _neighbour(field: Run, runs: Sequence[Run]) -> Run | None:
    """The nearest text on the field's line, if any is close: the field takes its height and size."""

    def gap(run: Run) -> float:
        return max(run.left - field.right, field.left - run.right)

    level = [run for run in runs if field.top < run.middle < field.bottom and run.text != BLANK]
    nearest = min(level, key=gap, default=None)
    return nearest if nearest and gap(nearest) < 1.5 * nearest.size else None


def _is_written_on(blank: Run, runs: Sequence[Run]) -> bool:
    return any(
        run.bottom > blank.top + 2
        and run.middle < blank.bottom
        and min(run.right, blank.right) - max(run.left, blank.left)
        > min(run.size, (run.right - run.left) / 2)
        for run in runs
    )
