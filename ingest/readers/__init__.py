"""One reader a format: bytes in, a `Document` out."""

from pathlib import Path

from ingest.document import Document


def read_file(path: Path) -> Document:
    from ingest.readers import markdown, text

    return (markdown if path.suffix.lower() == ".md" else text).read(path.read_bytes())
