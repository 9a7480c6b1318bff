"""Word documents, with tracked changes accepted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ingest.document import ITEM, TITLE, Block, Document, within_limit
from ingest.readers.office import markup_only
from ingest.readers.tables import grid_blocks

Element = Any
"""python-docx's elements, whose `xpath` knows Word's namespaces."""

BOLD_LEVEL = 10
LONGEST_BOLD_HEADING_WORDS = 12
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MARKS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_OFF = ("0", "false", "off")


@dataclass(frozen=True)
class _Style:
    level: int = 0
    listed: bool = False
    contents: bool = False


def read(path: Path) -> Document:
    document = docx.Document(markup_only(path))
    styles = {style.style_id: _style(style) for style in document.styles}
    parts = [document.element.body] + [
        parse_xml(link.target_part.blob)
        for link in document.part.rels.values()
        if link.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
    ]
    for part in parts:
        hidden = [mark.getparent().getparent() for mark in part.iter(qn("w:vanish")) if _is_on(mark)]
        # A text box is stored twice, the second time as a fallback for old programs.
        for gone in [*part.iter(_FALLBACK, qn("w:del"), qn("w:moveFrom"), qn("w:pPrChange")), *hidden]:
            if gone.tag != qn("w:pPr") and gone.getparent() is not None:
                gone.getparent().remove(gone)
    blocks = within_limit(_blocks(parts[0], styles))
    if notes := [block for part in parts[1:] for block in _blocks(part, styles) if block.text.strip()]:
        blocks += [Block("Notes", level=1), *notes]
    return Document(blocks)


def _style(style: Any) -> _Style:
    name = (style.name or "").lower()
    if name == "title":
        return _Style(TITLE)
    if heading := re.fullmatch(r"heading ([1-9])", name):
        return _Style(int(heading[1]))
    return _Style(_outline_level(style.element), name.startswith(("list b", "list n")), name[:4] == "toc ")


def _outline_level(element: Element) -> int:
    levels = element.xpath("w:pPr/w:outlineLvl/@w:val")
    return (int(levels[0]) + 1) % 10 if levels else 0


def _is_on(mark: Element) -> bool:
    return mark is not None and mark.get(qn("w:val")) not in _OFF


def _blocks(container: Element, styles: Mapping[str, _Style]) -> Iterator[Block]:
    for element in container:
        if element.tag == qn("w:p"):
            yield from _paragraph(element, styles)
        elif element.tag == qn("w:tbl"):
            yield from _table(element, styles)
        else:
            yield from _blocks(element, styles)


def _paragraph(paragraph: Element, styles: Mapping[str, _Style]) -> Iterator[Block]:
    boxes = list(paragraph.iter(qn("w:txbxContent")))
    for box in boxes:
        box.getparent().remove(box)
    style = styles.get(paragraph.style, _Style())
    text = _text(paragraph).strip()
    if level := style.level or _outline_level(paragraph):
        yield Block(text, level=level)
    elif text and not style.contents:
        if style.listed or paragraph.find(f"{qn('w:pPr')}/{qn('w:numPr')}") is not None:
            yield Block(ITEM + text)
        else:
            yield Block(text, level=BOLD_LEVEL if _looks_like_heading(paragraph, text) else 0)
    for box in boxes:
        yield from _blocks(box, styles)


def _text(element: Element) -> str:
    return "".join(_MARKS.get(part.tag) or part.text or "" for part in element.iter(qn("w:t"), *_MARKS))


def _is_bold(element: Element) -> bool:
    runs = [run for run in element.iter(qn("w:r")) if _text(run).strip()]
    return bool(runs) and all(_is_on(run.find(f"{qn('w:rPr')}/{qn('w:b')}")) for run in runs)


def _looks_like_heading(paragraph: Element, text: str) -> bool:
    """Many people make a heading by pressing Bold."""
    return text.count(" ") < LONGEST_BOLD_HEADING_WORDS and text[-1] not in ".,;" and _is_bold(paragraph)


def _table(table: Element, styles: Mapping[str, _Style]) -> Iterator[Block]:
    rows = [row for row in table.iter(qn("w:tr")) if next(row.iterancestors(qn("w:tbl"))) is table]
    grid: list[list[str]] = []
    for row in rows:
        cells = [""] * min(row.grid_before, 63)
        for cell in row.xpath("w:tc | w:sdt/w:sdtContent/w:tc"):
            text = " ".join(block.text.removeprefix(ITEM) for block in _blocks(cell, styles))
            if cell.vMerge == "continue" and grid and len(cells) < len(grid[-1]):
                text = grid[-1][len(cells)]
            cells += [text] + [""] * min(cell.grid_span - 1, 63)
        grid.append(cells)
    marked = len(rows) > 1 and (bool(rows[0].xpath("w:trPr/w:tblHeader")) or _is_bold(rows[0]))
    yield from grid_blocks(grid, marked=marked)
