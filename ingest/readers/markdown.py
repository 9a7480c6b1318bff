"""Markdown, with its front matter as tags."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from ingest import limits
from ingest.document import TITLE, Block, Document, within_limit
from ingest.errors import Unreadable
from ingest.marks import raised
from ingest.plaintext import csv_rows, decode
from ingest.readers import html
from ingest.readers.tables import sheet_blocks
from retrieval.filters import SOURCE

LONGEST_TAG = 80
DEEPEST = 100

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n([^\s#][^\n]*?:.*?|#.*?:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FOOTNOTE = re.compile(r"\[\^[\w-]+]:?")
# What GitHub, Pandoc, Obsidian and CriticMarkup strike out or keep as a comment, and CommonMark does not.
_UNSEEN = re.compile(
    r"~~[^~]+~~|(?<![\w~])~[^\s~][^~]*+(?<![\s(])~(?![\w~$])|%%[^%]++(?:%[^%]++)*+%%"
    r"|\{--[^{}]*--}|\{>>[^{}]*<<}|\{\+\+|\+\+}"
)
_SUPERSCRIPT = re.compile(r"\^([^\s^]+)\^")
_INLINE_NOTE = re.compile(r"\^\[([^][]+)]")
# Left open, as in "put it in the <title> tag", each of these would take the rest of the page for its content.
_SWALLOWS = re.compile(r"</?(?:title|textarea|iframe|xmp|noembed|noframes|plaintext|script|style)\b", re.I)
_NOT_TAGS = {SOURCE, "title", "description", "summary"}


def read(path: Path) -> Document:
    text = decode(path.read_bytes())
    fields: Mapping[str, object] = {}
    if match := _FRONT_MATTER.match(text[: limits.FRONT_MATTER_BYTES]):
        try:
            # The base loader keeps values as they are written: `no` and `1.10` stay those strings.
            loaded = yaml.load(match[1], yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 2 if error.problem_mark else 2
            raise Unreadable(f"its front matter is not valid YAML at line {line}: {error.problem}") from error
        if isinstance(loaded, dict):
            fields, text = loaded, text[match.end() :]
    blocks = within_limit(_blocks(text))
    if isinstance(title := fields.get("title"), str) and blocks:
        blocks.insert(0, Block(title, level=TITLE))
    return Document(blocks, dict(_tags(fields)))


def _tags(fields: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """A tag has one value, so each member of a list is a tag of its own: `states.ohio=true`."""
    for key, value in fields.items():
        if isinstance(value, list):
            yield from ((f"{key}.{member}", "true") for member in value if isinstance(member, str))
        elif isinstance(value, str) and 0 < len(value.strip()) <= LONGEST_TAG and key not in _NOT_TAGS:
            yield key, value.strip()


def _blocks(text: str) -> Iterator[Block]:
    """Read as the page that it makes, since Markdown may hold any HTML."""
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    tokens = parser.parse(_FOOTNOTE.sub("", text))
    for token in tokens:
        if token.level >= DEEPEST - 1:  # The parser drops what lies deeper.
            raise Unreadable(f"too deeply nested: lists or quotes go over {DEEPEST} levels; flatten them")
        if token.type == "fence" and token.info.strip().lower() in ("csv", "tsv"):
            token.content = "\n".join(
                row.text for row in sheet_blocks(row for _, row in csv_rows(token.content))
            )
        for child in token.children or ():
            if child.type == "html_inline" and _SWALLOWS.match(child.content):
                child.content = ""
            elif child.type == "text":
                child.content = _without_dialects(child.content)
    return html.element_blocks(html.visible(parser.renderer.render(tokens, parser.options, {})))


def _without_dialects(text: str) -> str:
    text = _INLINE_NOTE.sub(r" (\1)", _UNSEEN.sub("", text))
    return _SUPERSCRIPT.sub(lambda mark: raised(mark[1]), text)
