"""Markdown, with its front matter as tags."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from ingest import limits
from ingest.document import ITEM, TITLE, Block, Document, within_limit
from ingest.errors import Unreadable
from ingest.plaintext import decode
from ingest.readers import html
from ingest.readers.tables import row_blocks
from retrieval.filters import SOURCE

LONGEST_TAG = 80
DEEPEST = 100

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n([^\s#][^\n]*?:.*?|#.*?:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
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
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    level, lead = 0, ""
    rows: list[list[str]] = []
    for token in parser.parse(text):
        if token.level >= DEEPEST - 1:  # The parser drops what lies deeper.
            raise Unreadable(f"too deeply nested: lists or quotes go over {DEEPEST} levels; flatten them")
        match token.type:
            case "heading_open":
                level = int(token.tag[1])
            case "list_item_open":
                lead = ITEM
            case "tr_open":
                rows.append([])
            case "table_close":
                yield from row_blocks(rows[0], rows[1:])
                rows = []
            case "inline" if rows:
                rows[-1].append(_plain(token))
            case "inline":
                yield Block(_plain(token) if level else lead + _plain(token), level=level)
                level, lead = 0, ""
            case "fence" | "code_block":
                yield from map(Block, token.content.split("\n"))
            case "html_block":
                yield from html.element_blocks(html.visible(token.content))


def _plain(inline: Token) -> str:
    """Without marks, addresses of links, pictures, or words that are struck out."""
    text, struck = [], 0
    for token in inline.children or ():
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if token.type in ("text", "code_inline") and not struck:
            text.append(token.content)
        elif token.type.endswith("break") or token.content.lower().startswith(("<br", "<sup", "<li", "<p")):
            text.append(" ")
    return "".join(text)
