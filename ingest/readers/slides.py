"""PowerPoint: each slide is a page, with its tables, chart data and speaker notes."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.shapes.group import GroupShape

from ingest.document import TITLE, Block, Document
from ingest.marks import raised
from ingest.readers.office import markup_only
from ingest.readers.tables import grid_blocks, row_blocks

_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER)
_STRUCK = "a:rPr/@strike != 'noStrike'"
_WHITE_INK = "a:rPr/a:solidFill/*[not(*)][@val = 'FFFFFF' or @val = 'ffffff' or @val = 'bg1']"
_FILLED = "p:style or p:spPr/*[contains(local-name(), 'Fill') and local-name() != 'noFill']"
_COLOURED = (
    f".//p:pic | .//p:graphicFrame | .//p:sp[{_FILLED}] | .//*[@bg1 != 'lt1']"
    " | .//p:bg[not(p:bgRef[@idx = 1001]/a:schemeClr[@val = 'bg1'][not(*)])]"
)
_WHITE_PAPER = re.compile(rb'<a:lt1>\s*<a:\w+ [^>]*"FFFFFF"')


def read(path: Path) -> Document:
    blocks, hidden = [], []
    deck = Presentation(markup_only(path))
    for page, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(str(page))
            continue
        _keep_visible(slide, deck)
        title = slide.shapes.title
        body = [
            block for block in _shapes((s for s in slide.shapes if s != title), page) if block.text.strip()
        ]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            _keep_visible(slide.notes_slide)
            body += [Block(paragraph.text, page) for paragraph in notes.paragraphs]
        name = title.text_frame.text.strip() if title is not None and title.has_text_frame else ""
        cover = page == 1 and name and title.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE
        if name or body:
            blocks += [Block(name or f"Slide {page}", page, TITLE if cover else 1), *body]
    return Document(blocks, note=f"hidden slides are left out: {', '.join(hidden)}" if hidden else "")


def _keep_visible(slide: Any, deck: Any = None) -> None:
    """Removes hidden shapes, those that are parked off the edge of the `deck`, and struck-out text."""
    gone = slide.element.xpath(".//p:cNvPr[@hidden='1' or @hidden='true']/../..")
    gone += [shape.element for shape in slide.shapes if deck and _is_off_the_slide(shape, deck)]
    gone += slide.element.xpath(f".//a:r[{_STRUCK}]")
    # With its name struck out, the rest of a row would be figures of nothing.
    gone += slide.element.xpath(
        f".//a:tr[a:tc[1][.//a:r[{_STRUCK}] and not(.//a:r[not({_STRUCK})][normalize-space()])]]"
    )
    if deck and _is_plain_white(slide):
        gone += slide.element.xpath(f"p:cSld/p:spTree/p:sp[not({_FILLED})]//a:r[{_WHITE_INK}]")
    for element in dict.fromkeys(gone):
        element.getparent().remove(element)
    for text in slide.element.xpath(".//a:r[number(translate(a:rPr/@baseline, '%', '')) > 0]/a:t"):
        text.text = raised(text.text or "")


def _is_plain_white(slide: Any) -> bool:
    """Whether nothing but white paper can lie behind the slide's text."""
    layout = slide.slide_layout
    theme = layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob
    sheets = slide.element, layout.element, layout.slide_master.element
    return bool(_WHITE_PAPER.search(theme)) and not any(sheet.xpath(_COLOURED) for sheet in sheets)


def _is_off_the_slide(shape: Any, deck: Any) -> bool:
    if None in (shape.left, shape.top, shape.width, shape.height, deck.slide_width, deck.slide_height):
        return False
    is_before = shape.left + shape.width < 0 or shape.top + shape.height < 0
    return bool(is_before or shape.left >= deck.slide_width or shape.top >= deck.slide_height)


def _shapes(shapes: Iterable[Any], page: int) -> Iterator[Block]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, page)
        elif shape.is_placeholder and shape.placeholder_format.type in _RUNNING:
            continue
        elif shape.has_text_frame:
            yield from (Block(paragraph.text, page) for paragraph in shape.text_frame.paragraphs)
        elif getattr(shape, "has_table", False):
            rows = (["" if cell.is_spanned else cell.text for cell in row.cells] for row in shape.table.rows)
            yield from grid_blocks(rows, page, shape.table.first_row)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, page)


def _chart(chart: Any, page: int) -> Iterator[Block]:
    if chart.has_title:
        yield Block(chart.chart_title.text_frame.text, page)
    try:
        plots = list(chart.plots)
    except ValueError:  # A kind that python-pptx does not know, such as a 3-D chart.
        return
    for plot in plots:
        columns = [["" if value is None else f"{value:.10g}" for value in s.values] for s in plot.series]
        names = ["", *(series.name for series in plot.series)]
        yield from row_blocks(names, zip(map(str, plot.categories), *columns, strict=False), page)
