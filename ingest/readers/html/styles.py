"""The styles that a page gives its own elements. Linked style sheets are not fetched."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

import cssselect
import tinycss2
from lxml import etree
from lxml.html import HtmlElement

from ingest import limits
from ingest.errors import Unreadable

Style = dict[str, str]

_WANTED = re.compile(
    r"display|visibility|opacity|font-size|text-decoration(-line)?|vertical-align|left|top|text-indent"
    r"|(max-)?height|overflow|clip|color|background(-color|-image)?"
)
_NAMES = re.compile(r"[.#]([\w-]+)")
_NEGATION = re.compile(r":not\([^)]*\)")


def styles_of(root: HtmlElement) -> dict[HtmlElement, Style]:
    """The properties that bear on whether text is seen, for each element that is given any."""
    styles: dict[HtmlElement, Style] = defaultdict(dict)
    for element in root.xpath("//font[@color]"):
        styles[element]["color"] = element.get("color")
    if rules := _usable_rules(root):
        if len(rules) * root.xpath("count(//*)") > limits.STYLE_MATCHES:
            raise Unreadable("too complex: it has too many styles for its size; save it as PDF")
        for selector, style in sorted(rules, key=lambda rule: rule[0].specificity()):
            with suppress(cssselect.SelectorError, etree.XPathError):
                for element in root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector)):
                    styles[element] |= style
    for element in root.xpath("//*[@style]"):
        styles[element] |= _declared(element.get("style"))
    return dict(styles)


def _usable_rules(root: HtmlElement) -> list[tuple[cssselect.Selector, Style]]:
    """Leaves out those for classes that the page never uses, which in most sheets is nearly all."""
    sheets = [sheet.text or "" for sheet in root.iter("style") if sheet.get("media") != "print"]
    names = {name for value in root.xpath("//@class | //@id") for name in value.split()} if sheets else set()
    rules = []
    for selectors, style in _rules(rule for sheet in sheets for rule in tinycss2.parse_stylesheet(sheet)):
        for text in selectors.split(",") if style else ():
            if names.issuperset(_NAMES.findall(_NEGATION.sub("", text))):
                with suppress(cssselect.SelectorError):
                    rules += [(each, style) for each in cssselect.parse(text) if not each.pseudo_element]
    return rules


def _rules(
    parsed: Iterable[tinycss2.ast.Node], for_some_screens: bool = False
) -> Iterator[tuple[str, Style]]:
    """What a screen of any width shows is seen, so a rule for some widths can only reveal."""
    for rule in parsed:
        if rule.type == "qualified-rule":
            style = _declared(rule.content)
            if for_some_screens:
                style = {"display": "block"} if style.get("display", "none") != "none" else {}
            yield tinycss2.serialize(rule.prelude), style
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content:
            condition = tinycss2.serialize(rule.prelude)
            if "print" not in condition and not for_some_screens:
                yield from _rules(tinycss2.parse_rule_list(rule.content), "(" in condition)


def _declared(block: str | list[tinycss2.ast.Node]) -> Style:
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_blocks_contents(block)
        if each.type == "declaration" and _WANTED.fullmatch(each.lower_name)
    }
