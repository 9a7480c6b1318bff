"""HTML: a page's own content, without its menus, scripts and hidden parts."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree, html

from ingest.document import ITEM, TITLE, Block, Document, tidy, within_limit
from ingest.errors import Unreadable
from ingest.plaintext import decode
from ingest.readers.tables import grid_blocks

WIDEST_SPAN = 50

_UNSPOKEN = {"head", "title", "script", "style", "template", "noscript", "svg", "iframe", "nav", "select"}
_UNSPOKEN_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "dialog"}
_UNSPOKEN_CLASSES = {"navbox", "noprint", "breadcrumb", "breadcrumbs", "headerlink", "mw-editsection", "toc"}
_HIDDEN = re.compile(r"display\s*:\s*none")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKING = {
    *_HEADINGS,
    *[
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "li",
        "main",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "td",
        "th",
        "tr",
        "ul",
    ],
}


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
    for element in [element for element in root.iterfind("body//*") if _is_unspoken(element)]:
        element.clear(keep_tail=True)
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
        else:
            text.append(" " if tag == "br" or (tag == "sup" and (element.text or "").isdigit()) else "")
            text.append(element.text or "")


def _is_unspoken(element: html.HtmlElement) -> bool:
    tag = element.tag
    if tag in _UNSPOKEN:
        return True
    if tag in ("header", "footer"):
        inside = element.xpath(
            "ancestor::main | ancestor::article | ancestor::section | ancestor::blockquote"
        )
        return not inside and element.find(".//h1") is None
    if tag in ("ul", "label") and next(element.iterancestors("header"), None) is not None:
        return True
    if tag == "sup":
        return element.find(".//a") is not None
    classes = element.get("class", "").split()
    # A closed accordion or tab is hidden too, but holds what the page is there to say.
    folded = (
        element.get("role") in ("region", "tabpanel") or element.get("aria-labelledby") or element.get("id")
    )
    hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
    return bool(
        element.get("role") in _UNSPOKEN_ROLES
        or _UNSPOKEN_CLASSES.intersection(classes)
        or (hidden and not folded)
    )


def _table(table: html.HtmlElement) -> Iterator[Block]:
    yield from (Block(caption.text_content()) for caption in table.iter("caption"))
    rows = [row for row in table.iter("tr") if row.xpath("td | th")]
    marked = any(len(row) > 1 and not row.xpath("td[normalize-space()]") for row in rows[:2])
    yield from grid_blocks(_cells(rows), marked=marked)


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
            if (down := _span(cell, "rowspan")) > 1:
                above[column] = cells[column], down - 1
            column += _span(cell, "colspan")
        yield [cells.get(column, "") for column in range(max(cells) + 1)]


def _span(cell: html.HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return max(1, min(int(value), WIDEST_SPAN)) if value.isdecimal() else 1
