"""Empties the parts of a page that are not its content: menus, hidden parts and struck-out text."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement
from tinycss2.color3 import parse_color

from ingest.readers.html.styles import Style, styles_of

WIDEST_SPAN = 50
LONGEST_MARK = 5

_UNSPOKEN = {"head", "title", "script", "style", "template", "noscript", "svg", "iframe", "nav", "select"}
_UNSPOKEN_ROLES = {
    "navigation",
    "banner",
    "contentinfo",
    "search",
    "menu",
    "dialog",
    "doc-noteref",
    "doc-toc",
}
_UNSPOKEN_CLASSES = {"navbox", "noprint", "breadcrumb", "breadcrumbs", "headerlink", "mw-editsection", "toc"}
_STRUCK = {"s", "strike", "del"}
# The names that common frameworks and shops give to classes whose style sheets are linked.
_STRUCK_CLASS = re.compile(
    r"(?:^|[ _-])(?:line-through|strike(?:-?through|-?out)?|struck|crossed-out"
    r"|(?:old|was|compare(?:-at)?)[_-]*price|price[_-]*(?:old|was))(?: |$)"
)
_HIDDEN_CLASSES = {
    "hidden",
    "hide",
    "d-none",
    "is-hidden",
    "invisible",
    "sr-only",
    "visually-hidden",
    "screen-reader-text",
}
_SHOWN_AT_SOME_WIDTH = re.compile(r"\b(?:d-\w\w+-|\w+:)(?:block|flex|grid|inline|table)")
_FOLDING_CLASS = re.compile(r"accordion|collaps|\btabs?\b|tab-?(?:pane|content)", re.IGNORECASE)
_ZERO = re.compile(r"0(?:\.0+)?(?:px|pt|r?em|%)?")
_ILLEGIBLE = re.compile(r"0(?:\.0+)?(?:r?em|%)?|[012](?:\.\d+)?(?:px|pt)")
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)")
_INLINE = ("span", "a", "small", "font", "i", "b", "em", "strong")
_MARK_CLASS = re.compile(r"(?:^|[ _-])(?:sup(?:er(?:script)?)?|f(?:oot)?n(?:ote)?(?:-?ref)?)(?: |$)")
_OFF_SCREEN = re.compile(r"-\d{3,}(?:px|em)")
_BESIDE_PICTURE = "(. | ..)/preceding-sibling::*[1][self::img or self::video or self::picture]"
_CONTROLS = "//@aria-controls | //@data-target | //@data-bs-target | //a/@href[starts-with(., '#')]"


def keep_visible(root: HtmlElement) -> None:
    """Also makes a `sup` of whatever a style raises."""
    styles = styles_of(root)
    controlled = {name.removeprefix("#") for value in root.xpath(_CONTROLS) for name in value.split()}
    knows_backgrounds = not root.xpath("//link[@rel='stylesheet'] | //*[@bgcolor or @background]")
    unseen = []
    for element in root.iterfind("body//*"):
        style = styles.get(element, {})
        if (
            _is_furniture(element)
            or _is_withdrawn_row(element, styles)
            or _is_struck(element, style)
            or (_is_hidden(element, style) and not _is_folded(element, controlled, styles))
            or (knows_backgrounds and "color" in style and _is_camouflaged(element, styles))
        ):
            unseen.append(element)
        elif element.tag in _INLINE and _is_raised(element, style):
            element.tag = "sup"
    for table in root.xpath("//table[col or colgroup/col]"):
        unseen += _collapsed_cells(table, styles)
    for element in unseen:
        # A cell keeps its place, or those after it would fall under the wrong column names.
        spans = {name: value for name, value in element.items() if name in ("colspan", "rowspan")}
        element.clear(keep_tail=True)
        element.attrib.update(spans)


def _is_furniture(element: HtmlElement) -> bool:
    tag = element.tag
    if tag in _UNSPOKEN or (tag == "dialog" and element.get("open") is None):
        return True
    if tag in ("header", "footer"):
        inside = element.xpath(
            "ancestor::main | ancestor::article | ancestor::section | ancestor::blockquote"
        )
        if not inside and element.find(".//h1") is None:
            return True
    if tag in ("ul", "label") and next(element.iterancestors("header"), None) is not None:
        return True
    if tag == "sup" and element.find(".//a") is not None:
        return True
    classes = element.get("class", "").split()
    return element.get("role") in _UNSPOKEN_ROLES or not _UNSPOKEN_CLASSES.isdisjoint(classes)


def _is_struck(element: HtmlElement, style: Style) -> bool:
    lines = style.get("text-decoration-line") or style.get("text-decoration", "")
    return (
        element.tag in _STRUCK
        or "line-through" in lines
        or bool(_STRUCK_CLASS.search(element.get("class", "")))
    )


def _is_withdrawn_row(row: HtmlElement, styles: dict[HtmlElement, Style]) -> bool:
    """With its name struck out, the rest of a row would be figures of nothing."""
    # A cell that holds a table only lays out the page.
    if row.tag != "tr" or not len(row) or row[0].find(".//table") is not None:
        return False
    name = row[0].text_content().strip()
    struck = (part for part in row[0].iter() if _is_struck(part, styles.get(part, {})))
    return bool(name) and any(part.text_content().strip() == name for part in struck)


def _collapsed_cells(table: HtmlElement, styles: dict[HtmlElement, Style]) -> Iterator[HtmlElement]:
    columns = [
        styles.get(column, {}).get("visibility") == "collapse"
        for column in table.xpath("col | colgroup/col")
        for _ in range(span_of(column, "span"))
    ]
    for row in table.xpath("tr | */tr") if any(columns) else ():
        start = 0
        for cell in row.xpath("td | th"):
            end = start + span_of(cell, "colspan")
            if end <= len(columns) and all(columns[start:end]):
                yield cell
            start = end


def span_of(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return max(1, min(int(value), WIDEST_SPAN)) if value.isdecimal() else 1


def _is_raised(element: HtmlElement, style: Style) -> bool:
    """A number that leans on the word before it is a footnote's mark if it is lifted or links to one."""
    if style.get("vertical-align") == "super" or _MARK_CLASS.search(element.get("class", "")):
        return len(element.text_content()) <= LONGEST_MARK or "vertical-align" in style
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail or previous.text_content()
    if not re.fullmatch(r"[\w%.,)]", (before or "")[-1:]) or len(element.text_content()) > LONGEST_MARK:
        return False
    is_lifted = "top" in style.get("vertical-align", "") or style.get("top", "").startswith("-")
    return (is_lifted and "font-size" in style) or element.get("href", "").startswith("#")


def _is_hidden(element: HtmlElement, style: Style) -> bool:
    classes = element.get("class", "")
    if element.get("hidden") not in (None, "until-found"):
        return True
    if not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_AT_SOME_WIDTH.search(classes):
        return True
    if not style:
        return False
    # A container is given no size of type to close up gaps, and no opacity to be faded in by a script.
    is_tiny = _ILLEGIBLE.fullmatch(style.get("font-size", "")) and not len(element)
    is_faded = _ZERO.fullmatch(style.get("opacity", "")) and (element.tag in _INLINE or not len(element))
    is_flat = any(_ZERO.fullmatch(style.get(name, "")) for name in ("height", "max-height"))
    is_clipped = (is_flat and style.get("overflow") == "hidden") or _CLIPPED_AWAY.match(style.get("clip", ""))
    is_off_screen = any(_OFF_SCREEN.fullmatch(style.get(name, "")) for name in ("left", "text-indent"))
    is_undrawn = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return bool(is_undrawn or is_tiny or is_faded or is_clipped or is_off_screen)


def _is_folded(element: HtmlElement, controlled: set[str], styles: dict[HtmlElement, Style]) -> bool:
    """A closed accordion or tab is hidden too, but holds what the page is there to say."""
    if element.get("role") in ("region", "tabpanel") or element.get("aria-labelledby"):
        return True
    if element.get("id") in controlled or _FOLDING_CLASS.search(element.get("class", "")):
        return True
    opener = element.getprevious()
    if opener is None or element.tag == "span":
        return False
    is_button = opener.tag == "button" or opener.get("onclick") or opener.get("aria-expanded")
    if is_button or opener.find("button") is not None:
        return True
    is_answer = _is_question(opener) or "faq" in element.get("class", "").lower()
    # An answer that is followed by one in plain view is its earlier version.
    after = element.getnext()
    is_replaced = (
        after is not None
        and after.tag == element.tag
        and (after.tag, after.get("class")) != (opener.tag, opener.get("class"))
        and not (_is_question(after) or _is_hidden(after, styles.get(after, {})))
    )
    return is_answer and not is_replaced


def _is_question(element: HtmlElement) -> bool:
    return bool(element.text_content().strip().endswith("?"))


def _is_camouflaged(element: HtmlElement, styles: dict[HtmlElement, Style]) -> bool:
    """Whether its text has the colour of what lies behind it, which beside a picture may be that picture."""
    if len(element) or element.xpath(_BESIDE_PICTURE):
        return False
    behind = (
        value
        for each in (element, *element.iterancestors())
        for name, value in styles.get(each, {}).items()
        if name.startswith("background") and value not in ("transparent", "none")
    )
    ink = parse_color(styles[element]["color"])
    return ink is not None and ink in (parse_color(next(behind, "white")), parse_color("transparent"))
