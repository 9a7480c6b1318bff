"""Markdown, with its front matter as tags."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from ingest.document import Block, Document
from ingest.readers.tables import row_blocks
from ingest.readers.text import decode

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


def read(path: Path) -> Document:
    text = decode(path.read_bytes())
    tags = {}
    if (match := _FRONT_MATTER.match(text)) and isinstance(
        fields := yaml.load(match[1], yaml.BaseLoader), dict
    ):
        tags = {key: value for key, value in fields.items() if isinstance(value, str)}
        text = text[match.end() :]
    tree = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text))
    return Document(list(_blocks(tree)), tags)


def _blocks(node: SyntaxTreeNode) -> Iterator[Block]:
    if node.type == "heading":
        yield Block(_plain(node), level=int(node.tag[1]))
    elif node.type == "table":
        header, *rows = [[_plain(cell) for cell in row] for part in node for row in part]
        yield from row_blocks(header, rows)
    elif node.type in ("paragraph", "fence", "code_block"):
        yield Block(_plain(node))
    else:
        for child in node:
            yield from _blocks(child)


def _plain(node: SyntaxTreeNode) -> str:
    if node.children:
        return "".join(map(_plain, node.children))
    return " " if node.type in ("softbreak", "hardbreak", "html_inline") else node.content
