"""Tables of contents, which match any question that their document does, and answer none."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ingest.document import Block

FEWEST_ENTRIES = 3
LONGEST_ENTRY = 160
STRAY_LINES = 1
"""A contents list may hold this many lines in a row that are no entries, such as "Part one"."""

_CAPTION = re.compile(
    r"(?:(?:table of )?contents|index|(?:in|on) this (?:section|chapter|guide|page|article|issue)"
    r"|what['’]s inside|jump to):?",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(?:[ .:;…]|\bpage|\bp\.){1,200}(\d{1,4}|[ivx]{1,5})\.?$", re.IGNORECASE)
_LEADERS = re.compile(r"(?:\. ?){4}|……")
_NUMBERING = re.compile(r"^(?:(?:section|chapter|part) )?(?:\d+ )*")


def without_contents(blocks: Sequence[Block]) -> list[Block]:
    last_heading = {_title(block.text): at for at, block in enumerate(blocks) if block.level}
    if not last_heading and not any(_is_caption(block) for block in blocks):
        return list(blocks)

    def names_a_section(at: int, text: str) -> bool:
        return last_heading.get(_title(text), -1) > at

    dropped: set[int] = set()
    numbered: list[tuple[int, int]] = []
    for at, block in enumerate(blocks):
        if _is_caption(block):
            entries = _entries_under(at, blocks, last_heading)
            dropped.update(range(at, entries[-1] + 1) if len(entries) > 1 else ())
            continue
        # Without pages or a dotted line, "Savings: 5" is likelier to be a row of figures.
        page = _page_number(block.text) if block.page or _LEADERS.search(block.text) else None
        if page and page[1].isdecimal() and names_a_section(at, block.text[: page.start()]):
            numbered.append((at, int(page[1])))
    for run in _runs(numbered):
        dropped.update(range(run[0], run[-1] + 1))
    return [block for at, block in enumerate(blocks) if at not in dropped]


def _title(text: str) -> str:
    return _NUMBERING.sub("", " ".join(re.findall(r"\w+", text[:LONGEST_ENTRY].lower()))).replace(" ", "")


def _is_caption(block: Block) -> bool:
    return bool(_CAPTION.fullmatch(block.text))


def _page_number(text: str) -> re.Match[str] | None:
    is_candidate = len(text) < 2 * LONGEST_ENTRY and text.rstrip(".")[-1:] in "0123456789ivx"
    page = _PAGE.search(text) if is_candidate else None
    is_decimal_part = page and page[0][0] in ".:" and page[0][1].isdigit()
    return None if is_decimal_part else page


def _entries_under(caption: int, blocks: Sequence[Block], last_heading: dict[str, int]) -> list[int]:
    """The lines after a caption that name a later heading, or end in page numbers that never fall."""
    entries, last_page = [caption], 0
    for at in range(caption + 1, len(blocks)):
        text = blocks[at].text
        if at - entries[-1] > STRAY_LINES + 1 or len(text) > 2 * LONGEST_ENTRY or _is_caption(blocks[at]):
            break
        page = _page_number(text)
        number = int(page[1]) if page and page[1].isdecimal() else last_page
        if last_heading.get(_title(text), -1) > at or (page and number >= last_page):
            entries.append(at)
            last_page = number
        elif blocks[at].level and last_heading.get(_title(text)) == at and len(entries) > 1 and not last_page:
            break
    return entries[1:]


def _runs(numbered: list[tuple[int, int]]) -> list[list[int]]:
    """The places of entries that stand together, with page numbers that rise."""
    runs: list[list[int]] = []
    for (above, page_above), (at, page) in pairwise([(-STRAY_LINES - 2, 0), *numbered]):
        if at - above > STRAY_LINES + 1 or page < page_above:
            runs.append([])
        runs[-1].append(at)
    return [run for run in runs if len(run) >= FEWEST_ENTRIES]
