"""Plain text."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from ingest.document import Block, Document
from ingest.errors import Unreadable


def decode(data: bytes) -> str:
    match = from_bytes(data).best()
    if match is None:
        raise Unreadable("not text in any known encoding: save it again as UTF-8")
    return "\n".join(str(match).splitlines())


def read(path: Path) -> Document:
    return Document([Block(paragraph) for paragraph in re.split(r"\n\s*\n", decode(path.read_bytes()))])
