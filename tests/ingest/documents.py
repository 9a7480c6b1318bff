"""Makes the documents that the tests read."""

from pathlib import Path

from reportlab.lib.pagesizes import letter
from reportlab.pdfgen.canvas import Canvas

from ingest.chunking import chunk
from ingest.readers import read_file


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def chunks_of(path):
    return chunk(read_file(Path(path)).blocks)


def lines_of(path):
    return [line for piece in chunks_of(path) for line in piece.text.split("\n")]


def pdf(path, pages, **options):
    """Each page is a list of (x, y from the top, text), perhaps followed by a size and a font."""
    canvas = Canvas(str(path), pagesize=letter, **options)
    for page in pages:
        for x, y, text, *style in page:
            size, font = (*style, *(11, "Helvetica")[len(style) :])
            canvas.setFont(font, size)
            canvas.drawString(x, letter[1] - y, text)
        canvas.showPage()
    canvas.save()
    return Path(path)


def column(x, y, lines):
    return [(x, y + 14 * number, line) for number, line in enumerate(lines)]
