"""Takes out of a Word document what its reader would not see, or would take as deleted."""

from collections.abc import Iterable, Mapping
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from ingest.speakable.forms import BLANK, TICKED, UNTICKED, symbol
from ingest.speakable.marks import raised

Element = Any
"""python-docx's elements, whose `xpath` knows Word's namespaces."""
Format = Mapping[str, str]
"""The value of each property of a run, by the name of its element."""

VALUE = qn("w:val")
_OFF = ("0", "false", "off")
_UNSEEN = [qn(f"w:{name}") for name in ("strike", "dstrike", "vanish")]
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
    for run in list(part.iter(qn("w:r"))):
        paragraph = next(run.iterancestors(qn("w:p")), None)
        looks = {
            **formats.get(_value(paragraph, "w:pPr", "w:pStyle"), {}),
            **formats.get(_value(run, "w:rPr", "w:rStyle"), {}),
            **_format(run),
        }
        if any(looks.get(name, "0") not in _OFF for name in _UNSEEN) or (
            is_on_white and _is_white(run, looks)
        ):
            run.getparent().remove(run)
        elif looks.get(qn("w:vertAlign")) == "superscript" or _is_lifted(looks):
            for text in run.findall(qn("w:t")):
                text.text = raised(text.text or "")
    _write_fields(part)


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(map(qn, path))) if element is not None else None
    return "" if found is None else str(found.get(VALUE, ""))


def _format(owner: Element) -> Format:
    """A style's shading is counted with its runs' properties, since it lies behind them."""
    marks = [*owner.findall(f"{qn('w:pPr')}/{qn('w:shd')}"), *owner.findall(f"{qn('w:rPr')}/*")]
    return {mark.tag: mark.get(VALUE, "1") for mark in marks}


def _is_lifted(looks: Format) -> bool:
    half_points = looks.get(qn("w:position"), "")
    return half_points.isdecimal() and int(half_points) >= 6


def _is_white(run: Element, looks: Format) -> bool:
    """Tables and text boxes have fills of their own, which could be of any colour."""
    if looks.get(qn("w:color"), "").upper() != "FFFFFF" or qn("w:shd") in looks or qn("w:highlight") in looks:
        return False
    return not run.xpath("ancestor::w:tbl | ancestor::w:txbxContent | ancestor::w:p/w:pPr/w:shd")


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
