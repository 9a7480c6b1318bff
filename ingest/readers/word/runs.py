"""Takes out of a Word document what its reader would not see, or would take as deleted."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ingest.marks import raised
from ingest.speakable.forms import BLANK, TICKED, UNTICKED, symbol

Element = Any
"""python-docx's elements, whose `xpath` knows Word's namespaces."""
Format = Mapping[str, str]
"""The value of each property of a run, by the name of its element."""

VALUE = qn("w:val")
SMALLEST_TYPE, LOWEST_MARK = 2.5, 3
"""In points."""
_WHITE, _BLACK = "ffffff", "000000"
_OFF = ("0", "false", "off")
_STRUCK = [qn("w:strike"), qn("w:dstrike")]
# A text box is stored twice, the second time as a fallback for old programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_FORMER = [_FALLBACK, *(qn(f"w:{name}") for name in ("del", "moveFrom", "pPrChange", "rPrChange"))]


def is_on(mark: Element) -> bool:
    return mark is not None and mark.get(VALUE) not in _OFF


def run_formats(styles: Iterable[Element]) -> dict[str, Format]:
    """What each style, with those that it is based on, does to its text."""
    by_id = {style.get(qn("w:styleId")): style for style in styles}
    formats: dict[str, Format] = {}
    for name, style in by_id.items():
        lineage: list[Element] = []
        while style is not None and style not in lineage:
            lineage.append(style)
            style = by_id.get(_value(style, "w:basedOn"))
        formats[name] = {key: value for each in reversed(lineage) for key, value in _format(each).items()}
    return formats


def keep_visible(part: Element, formats: Mapping[str, Format], is_on_white: bool) -> None:
    """Accepts tracked changes, removes unseen runs, and writes marks and form fields as text."""
    deleted_rows = [
        mark.getparent().getparent()
        for mark in part.iter(qn("w:del"))
        if mark.getparent().tag == qn("w:trPr")
    ]
    for gone in [*deleted_rows, *part.iter(*_FORMER)]:
        if gone.getparent() is not None:
            gone.getparent().remove(gone)
    struck_cells: list[Element] = []
    for run in list(part.iter(qn("w:r"))):
        paragraph = next(run.iterancestors(qn("w:p")), None)
        looks = {
            **formats.get(_value(paragraph, "w:pPr", "w:pStyle"), {}),
            **_shading(paragraph),
            **formats.get(_value(run, "w:rPr", "w:rStyle"), {}),
            **_format(run),
        }
        is_struck = any(looks.get(name, "0") not in _OFF for name in _STRUCK)
        if is_struck and run.findtext(qn("w:t")):
            struck_cells += islice(run.iterancestors(qn("w:tc")), 1)
        if is_struck or _is_hidden(run, looks, is_on_white):
            run.getparent().remove(run)
        elif looks.get(qn("w:vertAlign")) == "superscript" or _points(looks, "w:position", 0) >= LOWEST_MARK:
            for text in run.findall(qn("w:t")):
                text.text = raised(text.text or "")
    for cell in dict.fromkeys(struck_cells):
        # With its name struck out, the rest of a row would be figures of nothing.
        row = cell.getparent()
        if cell is row.find(qn("w:tc")) and not any(
            (text.text or "").strip() for text in cell.iter(qn("w:t"))
        ):
            row.getparent().remove(row)
    _write_fields(part)


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(map(qn, path))) if element is not None else None
    return "" if found is None else str(found.get(VALUE, ""))


def _format(owner: Element) -> Format:
    """A style's shading is counted with its runs' properties, since it lies behind them."""
    marks = owner.findall(f"{qn('w:rPr')}/*")
    return {**_shading(owner), **{mark.tag: _setting(mark) for mark in marks}}


def _shading(owner: Element) -> Format:
    mark = None if owner is None else owner.find(f"{qn('w:pPr')}/{qn('w:shd')}")
    return {} if mark is None else {mark.tag: _setting(mark)}


def _setting(mark: Element) -> str:
    """For plain shading, its colour."""
    is_plain_shading = mark.tag == qn("w:shd") and mark.get(VALUE, "clear") in ("clear", "nil")
    return str(mark.get(qn("w:fill"), "auto") if is_plain_shading else mark.get(VALUE, "1")).lower()


def _points(looks: Format, name: str, default: float) -> float:
    """Lengths are in half points, or in Strict Open XML may be written as "4pt"."""
    length = re.fullmatch(r"(\d+(?:\.\d+)?)(pt)?", looks.get(qn(name), ""))
    return float(length[1]) / (1 if length[2] else 2) if length else default


def _is_hidden(run: Element, looks: Format, is_on_white: bool) -> bool:
    """Marked as hidden, too small to read, or of the colour that lies behind it."""
    if looks.get(qn("w:vanish"), "0") not in _OFF or _points(looks, "w:sz", SMALLEST_TYPE) < SMALLEST_TYPE:
        return True
    ink = looks.get(qn("w:color"), "auto")
    if (highlight := looks.get(qn("w:highlight"), "none")) != "none":
        return (highlight, ink) in (("white", _WHITE), ("black", _BLACK), ("black", "auto"))
    if (shading := looks.get(qn("w:shd"), "auto")) != "auto":
        return ink == shading
    # Tables and text boxes have fills of their own, which could be of any colour.
    if ink != _WHITE or not is_on_white or _shading(run.getparent()).get(qn("w:shd"), "auto") != "auto":
        return False
    return next(run.iterancestors(qn("w:tbl"), qn("w:txbxContent")), None) is None


def _write_fields(part: Element) -> None:
    for box in list(part.iter(qn("w:checkBox"))):
        state = box.find(qn("w:checked"))
        is_ticked = is_on(box.find(qn("w:default")) if state is None else state)
        _add_text(box.getparent().getparent(), f"{TICKED if is_ticked else UNTICKED} ")
    for mark in list(part.iter(qn("w:sym"))):
        if mark.get(qn("w:font"), "").startswith("Wingdings"):
            _add_text(mark, symbol(chr(int(mark.get(qn("w:char")), 16))))
    for prompt in part.iter(qn("w:showingPlcHdr")):
        for at, text in enumerate(prompt.getparent().getparent().iter(qn("w:t"))):
            text.text = "" if at else BLANK


def _add_text(after: Element, text: str) -> None:
    after.addnext(written := OxmlElement("w:t"))
    written.text = text
