"""What Word, PowerPoint and Excel files share: they are zip archives of XML."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from ingest import limits
from ingest.errors import Unreadable

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")
_MARKUP = (".xml", ".rels", ".html", ".htm", ".xhtml", ".mht", ".mhtml", ".txt", ".dat")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


def markup_only(path: Path) -> BytesIO:
    """The archive with its pictures and films emptied, since the parsers load every part into memory.

    Strict Open XML is given the usual namespaces, which are all that the parsers know.
    """
    slim = BytesIO()
    with path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise Unreadable("locked with a password, or an Office 97 file renamed: save a plain copy of it")
        with ZipFile(file) as archive, ZipFile(slim, "w") as copy:
            markup = {part for part in archive.infolist() if part.filename.lower().endswith(_MARKUP)}
            limits.require_size(sum(part.file_size for part in markup), limits.EXPANDED_BYTES, "unpacked, it")
            for part in archive.infolist():
                with archive.open(part) as content:
                    data = content.read(part.file_size if part in markup else 0)
                copy.writestr(part.filename, _STRICT.sub(_USUAL, data))
    return slim
