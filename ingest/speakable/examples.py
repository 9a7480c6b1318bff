"""Specimen forms and worked examples, whose figures must not be given as the caller's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest.document import Block
from retrieval.words import sentences

OPENING_BLOCKS = 6

# "Sample" alone is no sign: laboratories and shops write about samples too.
_PAPER = (
    r"(?:form|statement|letter|bill|invoice|receipt|disclosure|estimate|quote|quotation|contract|agreement"
    r"|lease|loan|policy|certificate|notice|report|schedule|calculation|budget|application"
    r"|pay ?slip|pay ?stub)"
)
_SPECIMEN_TITLE = re.compile(
    rf"^(?:an? )?(?:sample|specimen|example)(?: of an?)?(?: completed)?"
    rf"(?: [\w-]+)?(?<!ion)(?<!est) {_PAPER}\b"
    rf"|\b{_PAPER}\W{{1,3}}(?:sample|specimen|example)\)?$",
    re.IGNORECASE,
)
STAMP = re.compile(r"SAMPLE|SPECIMEN|EXAMPLE ONLY|(?:SAMPLE|SPECIMEN)\W+(?:ONLY|COPY|NOT .{1,30})")
_DECLARES_SPECIMEN = re.compile(
    rf"\bThis (?:\w+ )?is (?:only )?an? (?:sample|specimen|example)(?: of an?)?(?: [\w-]+){{0,3}} {_PAPER}\b",
    re.IGNORECASE,
)
_EXAMPLE_HEADING = re.compile(
    r"(?:[\d.]+ )?(?:an? )?(?:(?:worked|representative|illustrative) examples?\b"
    r"|example(?! of)\b|illustration\b)"
    r"|.*\W(?:an example|\(example\))$",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(
    r"(?:For (?:example|instance),? (?:if|say|suppose|assume|let['’]s)|Suppose|Imagine|Assume"
    r"|Say (?:that )?you|Let['’]s (?:say|assume|suppose)|In (?:this|the|our) example|Example(?: \d+)?:)(?!\w)"
)
_POINTS_AHEAD = re.compile(
    r"\b(?:(?:example|illustration) below|following example|here(?: is|['’]s) an example)\b"
    r"|^Example(?: \d+)?:$",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[$€£] ?\d|\d ?(?:%|percent)")
MENTION = re.compile(r"(?<!for )\b(?:sample|specimen|example)\b", re.IGNORECASE)
"""How a guide speaks of a form that it shows."""


def with_examples_marked(blocks: Sequence[Block]) -> Iterator[Block]:
    if _is_specimen(blocks):
        yield from (replace(block, example=True) for block in blocks)
        return
    stamped = {block.page for block in blocks if block.page and STAMP.fullmatch(block.text)}
    section: Block | None = None
    announced = False
    for block in blocks:
        if block.level:
            announced = False
            if section and block.level <= section.level:
                section = None
            if not section and (_SPECIMEN_TITLE.search(block.text) or _EXAMPLE_HEADING.match(block.text)):
                section = block
        is_prose = not block.whole and block.text.endswith(".")
        announced = announced and (not is_prose or bool(_FIGURE.search(block.text)))
        if section or announced or block.page in stamped:
            yield replace(block, example=True)
        else:
            yield from _split_at_supposition(block)
        announced = announced or (not block.whole and bool(_POINTS_AHEAD.search(block.text)))


def _is_specimen(blocks: Sequence[Block]) -> bool:
    """Whether the document opens by saying that it is one."""
    opening = blocks[:OPENING_BLOCKS]
    titled = any(_SPECIMEN_TITLE.search(block.text) for block in opening[:1] if len(block.text) < 80)
    return titled or any(
        _DECLARES_SPECIMEN.match(block.text) or STAMP.fullmatch(block.text) for block in opening
    )


def _split_at_supposition(block: Block) -> Iterator[Block]:
    """ "Suppose you save $100" says what it is, but the figures that follow it could be quoted without it."""
    if block.level or block.whole or not _SUPPOSES.search(block.text):
        yield block
        return
    parts = sentences(block.text)
    start = next(
        (at for at, part in enumerate(parts) if _SUPPOSES.match(part) and _FIGURE.search(part)), None
    )
    if start is None:
        yield block
        return
    end = next((at for at in range(start, len(parts)) if not _FIGURE.search(parts[at])), len(parts))
    if end - start < 2:
        yield block
        return
    for stretch, example in (parts[:start], False), (parts[start:end], True), (parts[end:], False):
        if stretch:
            yield replace(block, text=" ".join(stretch), example=example or block.example)
