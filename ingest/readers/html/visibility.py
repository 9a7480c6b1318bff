"""Empties the parts of a page that are not its content: menus, hidden parts and struck-out text."""

import re

from lxml.html import HtmlElement
from tinycss2.color3 import parse_color

from ingest.readers.html.styles import Style, styles_of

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
    r"(?:^|[ _-])(?:line-through|strike-?(?:through|out)|(?:old|was)[_-]*price|price[_-]*(?:old|was))(?: |$)"
)
_HIDDEN_CLASSES = {
    "hidden",
    "d-none",
    "is-hidden",
    "invisible",
    "sr-only",
    "visually-hidden",
    "screen-reader-text",
}
_SHOWN_AT_SOME_WIDTH = re.compile(r"\b(?:d-\w\w+-|\w+:)(?:block|flex|grid|inline|table)")
_FOLDING_CLASS = re.compile(r"accordion|collaps|faq|\btabs?\b|tab-?(?:pane|content)", re.IGNORECASE)
_ZERO = re.compile(r"0(?:\.0+)?(?:px|pt|r?em|%)?")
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
            or _is_struck(element, style)
            or (_is_hidden(element, style) and not _is_folded(element, controlled))
            or (knows_backgrounds and "color" in style and _is_camouflaged(element, styles))
        ):
            unseen.append(element)
        elif style.get("vertical-align") == "super" and element.tag in ("span", "a", "small", "font"):
            element.tag = "sup"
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


def _is_hidden(element: HtmlElement, style: Style) -> bool:
    classes = element.get("class", "")
    if element.get("hidden") not in (None, "until-found"):
        return True
    if not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_AT_SOME_WIDTH.search(classes):
        return True
    if not style:
        return False
    # A container is given no size of type to close up gaps, and no opacity to be faded in by a script.
    is_faded = any(_ZERO.fullmatch(style.get(name, "")) for name in ("opacity", "font-size")) and not len(
        element
    )
    is_off_screen = any(_OFF_SCREEN.fullmatch(style.get(name, "")) for name in ("left", "text-indent"))
    is_undrawn = style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")
    return is_undrawn or is_faded or is_off_screen


def _is_folded(element: HtmlElement, controlled: set[str]) -> bool:
    """A closed accordion or tab is hidden too, but holds what the page is there to say."""
    if element.get("role") in ("region", "tabpanel") or element.get("aria-labelledby"):
        return True
    if element.get("id") in controlled or _FOLDING_CLASS.search(element.get("class", "")):
        return True
    opener = element.getprevious()
    if opener is None or element.tag == "span":
        return False
    is_button = opener.tag == "button" or opener.get("onclick") or opener.get("aria-expanded")
    return bool(is_button or opener.find("button") is not None or opener.text_content().strip().endswith("?"))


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
