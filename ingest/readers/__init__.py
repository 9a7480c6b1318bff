"""One reader a format. Each is a module whose `read(path)` gives a `Document`, imported when first needed."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from ingest import limits
from ingest.document import Block, Document, tidy, within_limit
from ingest.errors import Empty, Unreadable


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    limit: int


FORMATS = {
    suffix: Format(name, module, limit)
    for name, module, limit, suffixes in [
        ("PDF", "pdf", limits.FILE_BYTES, ".pdf"),
        ("Word", "word", limits.FILE_BYTES, ".docx"),
        ("PowerPoint", "slides", limits.FILE_BYTES, ".pptx"),
        ("Excel", "workbook", limits.FILE_BYTES, ".xlsx .xlsm"),
        ("CSV", "delimited", limits.TEXT_BYTES, ".csv .tsv"),
        ("HTML", "html", limits.TEXT_BYTES, ".html .htm .xhtml"),
        ("Markdown", "markdown", limits.TEXT_BYTES, ".md .markdown"),
        ("text", "text", limits.TEXT_BYTES, ".txt .text"),
    ]
    for suffix in suffixes.split()
}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), ".docx"),
    **dict.fromkeys((".ppt", ".odp"), ".pptx"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), ".xlsx"),
}


def format_of(path: Path) -> Format:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        kind = f"{suffix} files" if suffix else "files with no extension"
        raise Unreadable(f"{kind} are not read: save it as {_SAVE_AS.get(suffix, 'PDF, Word or text')}")
    return FORMATS[suffix]


def read_file(path: Path) -> Document:
    """A document with some words in it. Otherwise raises `Unreadable`, or the `OSError` of opening it."""
    form = format_of(path)
    limits.require_size(size := path.stat().st_size, form.limit, "the file")
    if not size:
        raise Empty("empty: the file has no bytes")
    reader = import_module(f"{__name__}.{form.module}")
    try:
        document: Document = reader.read(path)
        blocks = within_limit(document.blocks)
    except Unreadable, PermissionError, FileNotFoundError:
        raise
    except Exception as error:  # Parsers meet damage with exceptions of every kind.
        detail = " ".join(str(error).split())[:100] or type(error).__name__
        raise Unreadable(
            f"corrupt, or not a {form.name} file ({detail}): open it and save it again"
        ) from error
    blocks = _speakable(blocks)
    if not any(character.isalnum() for block in blocks for character in block.text):
        raise Empty(f"empty: {document.note or 'no text was found in it'}")
    return replace(document, blocks=blocks)


def _speakable(blocks: list[Block]) -> list[Block]:
    # Imported here so that an ingest with nothing to read stays quick.
    from ingest.speakable.contents import without_contents
    from ingest.speakable.examples import with_examples_marked
    from ingest.speakable.forms import without_fields

    blocks = [replace(block, text=text) for block in blocks if (text := tidy(block.text))]
    return list(with_examples_marked(list(without_fields(without_contents(blocks)))))
