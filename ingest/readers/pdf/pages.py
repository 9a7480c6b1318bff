"""What the parser found on a page, as runs of text and rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from liteparse.types import ParsedPage, TextItem

from ingest.readers.pdf.fields import with_fields
from ingest.readers.pdf.layout import LEADER, Rule, Run
from ingest.readers.pdf.unseen import drop_unseen
from ingest.speakable.forms import BLANK, symbol

TURNED_SIZE = 1
"""Given to text at an angle, so that it is never a heading."""
INSET_POINTS = 6
INSET_CHARACTERS = 300

_BOLD = re.compile("bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)
_LEADERS = re.compile(r"(?: ?\.){6,} ?|…{2,}")
_UNDERSCORES = re.compile(r"(?: ?_){4,}")
_SYMBOLS = re.compile("dings|dingbats", re.IGNORECASE)


@dataclass(frozen=True)
class Page:
    number: int
    height: float
    runs: Sequence[Run] = ()
    rules: Sequence[Rule] = ()
    scanned: bool = False
    inset: Sequence[Run] = ()
    """Tiny type among ordinary text: a specimen of a form, which is read apart from the notes around it."""
    overprinted: bool = False
    """The inset was left out, because it is a stack of sheets whose words would come out shuffled."""
    has_unseen: bool = False
    """Words that are struck out or cannot be seen were left out."""


def typed_page(page: ParsedPage, picture: bytes | None) -> Page:
    # Found first, since the sheet that lies on top hides much of the one below.
    stacked = _is_overprinted(_tiny(_runs(page.text_items, page.height)))
    has_unseen = drop_unseen(page, picture)
    rules = _rules(page)
    runs = with_fields(list(_runs(page.text_items, page.height)), page, rules)
    whole = Page(page.page_num, page.height, runs, rules, has_unseen=has_unseen)
    tiny = _tiny(runs)
    if _letters(tiny) < INSET_CHARACTERS:
        return whole
    left, right = min(run.left for run in tiny) - 10, max(run.right for run in tiny) + 10
    top, bottom = min(run.top for run in tiny), max(run.bottom for run in tiny)
    inset: list[Run] = []
    rest: list[Run] = []
    for run in runs:
        within = left <= run.left and run.right <= right and top <= run.middle <= bottom
        (inset if within else rest).append(run)
    if _letters(rest) < INSET_CHARACTERS:
        return whole
    if stacked:
        return replace(whole, runs=rest, inset=[r for r in inset if r.size > INSET_POINTS], overprinted=True)
    return replace(whole, runs=rest, inset=inset)


def _tiny(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if TURNED_SIZE < run.size <= INSET_POINTS]


def _letters(runs: list[Run]) -> int:
    return sum(len(run.text) for run in runs)


def _is_overprinted(runs: list[Run]) -> bool:
    ordered = sorted(runs, key=lambda run: run.middle)
    clashing = [
        a
        for at, a in enumerate(ordered, 1)
        if any(
            b.middle - a.middle < 0.7 * a.size and min(a.right, b.right) - max(a.left, b.left) > a.size
            for b in ordered[at : at + 20]
        )
    ]
    return _letters(clashing) > min(_letters(runs) / 10, INSET_CHARACTERS / 3)


def _rules(page: ParsedPage) -> list[Rule]:
    """Pieces of a rule are joined up, since tables are often drawn a cell at a time."""
    drawn = page.vector_graphics.lines if page.vector_graphics else []
    level = sorted(
        (round(line.y1), *sorted((line.x1, line.x2))) for line in drawn if abs(line.y1 - line.y2) < 1
    )
    rules: list[Rule] = []
    for y, left, right in level:
        if rules and rules[-1].y == y and left <= rules[-1].right + 2:
            rules[-1] = Rule(y, rules[-1].left, max(right, rules[-1].right))
        else:
            rules.append(Rule(y, left, right))
    return rules


def scanned_page(page: ParsedPage) -> Page:
    """OCR gives a box to each word, whose height says little of its type size, on lines that may slope."""
    words = [item for item in page.text_items if item.text.strip()]
    size = 1.3 * median(word.height for word in words)

    def sharpness(slope: float) -> int:
        heights = Counter(round((w.y + w.height - slope * w.x) * 4 / size) for w in words)
        return sum(count * count for count in heights.values())

    slope = max(sorted((step / 500 for step in range(-25, 26)), key=abs), key=sharpness)
    runs = [
        Run(word.text.strip(), word.x, word.x + word.width, top, top + word.height, size)
        for word in words
        for top in [word.y - slope * word.x]
    ]
    return Page(page.page_num, page.height, runs, scanned=True)


def _runs(items: list[TextItem], height: float) -> Iterator[Run]:
    """Turned text, such as a stamp up the margin, goes below the page, clear of its columns."""
    for item in items:
        text = _UNDERSCORES.sub(f" {BLANK}", _LEADERS.sub(LEADER, item.text)).strip(" …")
        if len(text) == 1 and _SYMBOLS.search(item.font_name or ""):
            text = symbol(text)
        size = round(max(item.font_height or item.height, 1) * 2) / 2
        bold = bool(_BOLD.search(item.font_name or ""))
        if text and 5 < item.rotation % 360 < 355:
            height += 20
            yield Run(text, 0, 10 * height, height, height + 1, TURNED_SIZE)
        elif text:
            yield Run(text, item.x, item.x + item.width, item.y, item.y + item.height, size, bold)
