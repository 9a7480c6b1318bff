"""Word documents, with tracked changes accepted."""

import email.policy
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ingest.document import ITEM, TITLE, Block, Document, within_limit
from ingest.plaintext import decode
from ingest.readers import html
from ingest.readers.office import markup_only
from ingest.readers.tables import grid_blocks
from ingest.readers.word.runs import Element, is_on, keep_visible, run_formats

BOLD_LEVEL = 10
LONGEST_BOLD_HEADING_WORDS = 12
_MARKS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnote"): qn("w:footnoteReference"), qn("w:endnote"): qn("w:endnoteReference")}


@dataclass(frozen=True)
class _Style:
    level: int = 0
    listed: bool = False
    contents: bool = False


def read(path: Path) -> Document:
    document = docx.Document(markup_only(path))
    styles = {style.style_id: _style(style) for style in document.styles}
    body = document.element.body
    parts = [
        parse_xml(link.target_part.blob)
        for link in document.part.rels.values()
        if link.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
    ]
    formats = run_formats(style.element for style in document.styles)
    is_on_white = not document.element.xpath("w:background | .//wp:anchor[@behindDoc='1']")
    for part in (body, *parts):
        keep_visible(part, formats, is_on_white)
    blocks, unread = [], 0
    for is_embedded, elements in groupby(body, lambda element: element.tag == qn("w:altChunk")):
        if not is_embedded:
            blocks += within_limit(_blocks(elements, styles))
            continue
        for element in elements:
            embedded = _embedded(document.part.related_parts[element.get(qn("r:id"))])
            blocks = within_limit([*blocks, *embedded])
            unread += not embedded
    if notes := [block for block in _blocks(_cited(parts, body), styles) if block.text.strip()]:
        blocks += [Block("Notes", level=1), *notes]
    unread += len(body.xpath("*//w:altChunk"))
    return Document(
        blocks, note="an embedded document is left out: open the file in Word and save it" if unread else ""
    )


def _cited(parts: Iterable[Element], body: Element) -> Iterator[Element]:
    """The footnotes and endnotes whose references are still in the text."""
    cited = {(mark.tag, mark.get(qn("w:id"))) for mark in body.iter(*_NOTES.values())}
    return (note for part in parts for note in part if (_NOTES.get(note.tag), note.get(qn("w:id"))) in cited)


def _embedded(part: Any) -> list[Block]:
    """A web page or text that another program put in, and that Word converts on opening the file."""
    if "html" in part.content_type:
        return within_limit(html.element_blocks(html.visible(decode(part.blob))))
    if part.content_type in ("message/rfc822", "multipart/related"):
        page = email.message_from_bytes(part.blob, policy=email.policy.default).get_body(["html"])
        return within_limit(html.element_blocks(html.visible(page.get_content()))) if page else []
    return [*map(Block, decode(part.blob).splitlines())] if part.content_type == "text/plain" else []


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


def _blocks(container: Iterable[Element], styles: Mapping[str, _Style]) -> Iterator[Block]:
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
    return bool(runs) and all(is_on(run.find(f"{qn('w:rPr')}/{qn('w:b')}")) for run in runs)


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
