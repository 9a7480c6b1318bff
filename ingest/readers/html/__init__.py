"""HTML: a page's own content, without its menus, scripts and hidden parts.

trafilatura was tried in its place. It keeps struck-out prices, reads "$25¹" as $251, and drops an accordion's
questions, contact boxes and the names that span a table's rows.
"""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree, html
from lxml.html import defs

from ingest.document import ITEM, TITLE, Block, Document, tidy, within_limit
from ingest.errors import Unreadable
from ingest.marks import raised
from ingest.plaintext import decode
from ingest.readers.html.visibility import keep_visible, span_of
from ingest.readers.tables import grid_blocks, row_blocks
from ingest.speakable.forms import BLANK, TICKED, UNTICKED

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKING = {*_HEADINGS, *defs.block_tags, "article", "aside", "body", "details", "figcaption", "figure"}
_BREAKING |= {"footer", "header", "main", "section", "summary"}
_BREAKING -= {"del", "ins"}


def read(path: Path) -> Document:
    root = visible(decode(path.read_bytes()))
    mains = root.xpath("//main | //*[@role='main']")
    content = mains[0] if mains and mains[0].text_content().strip() else root
    blocks = within_limit(element_blocks(content))
    if [block.level for block in blocks].count(1) != 1:
        blocks.insert(0, Block(root.findtext(".//title") or "", level=TITLE))
    if not any(block.text.strip() and not block.level for block in blocks):
        return Document([], note="it has no text; if scripts write the page, save it from a browser as PDF")
    return Document(blocks)


def parse(text: str) -> html.HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(f"{text}<p>".encode(), parser)
    if any("depth" in problem.message.lower() for problem in parser.error_log):
        raise Unreadable("too deeply nested: over 2,048 elements are open at once; close them")
    return root


def visible(text: str) -> html.HtmlElement:
    root = parse(text)
    keep_visible(root)
    for mark in root.xpath("//sup[not(ancestor::sup[1])]"):
        text = raised(mark.text_content())
        mark.clear(keep_tail=True)
        mark.text = text
    return root


def element_blocks(root: html.HtmlElement) -> Iterator[Block]:
    text, level, lead = [""], 0, ""
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _BREAKING and (not level or tag in _HEADINGS):
            if line := tidy("".join(text)):
                yield Block(line if level else lead + line, level=level)
                lead = ""
            text = []
            level = _HEADINGS.get(tag, 0) if event == "start" else 0
            if tag == "li":
                lead = ITEM if event == "start" else ""
        if event == "end":
            text.append(element.tail or "")
        elif tag == "head":
            walk.skip_subtree()
        elif tag == "table" and not element.xpath(".//table | .//h1 | .//h2 | .//h3"):
            yield from _table(element)
            walk.skip_subtree()
        elif tag == "pre":
            yield from map(Block, element.text_content().split("\n"))
            walk.skip_subtree()
        else:
            text.append(" " if tag == "br" else _field(element) if tag == "input" else element.text or "")


def _field(field: html.HtmlElement) -> str:
    """What an `input` shows."""
    match field.get("type", "text").lower():
        case "checkbox" | "radio":
            return f" {UNTICKED if field.get('checked') is None else TICKED} "
        case "text" | "number" | "date" | "email" | "tel" if field.attrib:
            return f" {field.get('value') or BLANK} "
    return ""


def _table(table: html.HtmlElement) -> Iterator[Block]:
    yield from (Block(caption.text_content()) for caption in table.iter("caption"))
    rows = [row for row in table.iter("tr") if row.xpath("td | th")]
    cells = _cells(rows)
    if table.xpath("count(thead/tr) = 1 and count(thead/tr/th) > 1") and rows[0].getparent().tag == "thead":
        yield from row_blocks(next(cells), cells)
    else:
        marked = any(len(row) > 1 and not row.xpath("td[normalize-space()]") for row in rows[:2])
        yield from grid_blocks(cells, marked=marked)


def _cells(rows: list[html.HtmlElement]) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each; one that spans columns fills the first."""
    above: dict[int, tuple[str, int]] = {}
    for row in rows:
        cells = {column: text for column, (text, _) in above.items()}
        above = {column: (text, left - 1) for column, (text, left) in above.items() if left > 1}
        column = 0
        for cell in row.xpath("td | th"):
            while column in cells:
                column += 1
            cells[column] = " ".join(block.text.removeprefix(ITEM) for block in element_blocks(cell))
            if (down := span_of(cell, "rowspan")) > 1:
                above[column] = cells[column], down - 1
            column += span_of(cell, "colspan")
        yield [cells.get(column, "") for column in range(max(cells) + 1)]
