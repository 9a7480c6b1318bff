"""Sizes past which a document is refused. Each is far above real use; docs/documents.md lists them."""

from ingest.errors import Unreadable

MB = 1_000_000

FILE_BYTES = 500 * MB
TEXT_BYTES = 20 * MB
"""For text, Markdown, HTML and CSV files, and for the text drawn from any other."""
EXPANDED_BYTES = 200 * MB
"""The XML inside an Office file."""
PDF_PAGES = 10_000
PDF_SECONDS = 60
"""For each 100 pages."""
OCR_SECONDS = 600
"""For each 20 scanned pages."""
TABLE_COLUMNS = 1_000
SHEET_CELLS = 5_000_000
FRONT_MATTER_BYTES = 20_000
STYLE_MATCHES = 50_000_000
"""A page's elements, times the style rules that might apply to them."""
SITEMAP_BYTES = 60 * MB
SITEMAP_PAGES = 50_000
SITEMAP_FILES = 200
DOWNLOAD_SECONDS = 300
SITE_PAGES = 5_000
SITE_BYTES = 2_000 * MB
SITE_SECONDS = 30 * 60
ROBOTS_BYTES = 500 * 1024
"""RFC 9309 lets a crawler ignore the rest."""
CRAWL_DELAY_SECONDS = 60


def require_size(size: int, limit: int, what: str = "it") -> None:
    if size > limit:
        raise Unreadable(f"too large: {what} is over the limit of {limit // MB} MB; split it into parts")
