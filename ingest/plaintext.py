"""Text and CSV files as editors and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from bs4 import UnicodeDammit

from ingest.errors import Unreadable

DELIMITERS = ",\t;|"
SAMPLE_ROWS = 100
SAMPLE_CHARACTERS = 100_000

_FENCE = re.compile(r" *(?:`{3,}|~{3,}) ?\w* *$", re.MULTILINE)
# As a table is copied from a chat, perhaps after a sentence or two.
_OPENS_WITH_FENCE = re.compile(rf'(?:\s*+|(?:[^\n"]*+\n){{1,6}}?(?= *`)){_FENCE.pattern}', re.MULTILINE)
# What binary data, or another alphabet in an old code page, looks like once it is decoded.
_GARBLED = re.compile("\0|[À-ÿ]{7}")


def decode(data: bytes) -> str:
    """The text, with plain line feeds and spaces."""
    if not data:  # The library would log that it could not decode some characters.
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or _GARBLED.search(text):
        raise Unreadable("not text in UTF-8, UTF-16 or Windows-1252: save it again as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def sniff_delimiter(text: str) -> str:
    """The delimiter that cuts most rows to one width. Titles and decimal commas mislead `csv.Sniffer`."""

    def evenness(delimiter: str) -> tuple[float, int, bool]:
        rows = csv.reader(io.StringIO(text[:SAMPLE_CHARACTERS]), delimiter=delimiter, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, SAMPLE_ROWS) if row]
        shares = ((widths.count(width) / len(widths), width) for width in {*widths} - {1})
        share, width = max(shares, default=(0, 0))
        # Commas also occur in figures and sentences, so they lose a tie.
        return share, width, share > 0 and delimiter != ","

    return max(DELIMITERS, key=evenness)


def _inside_fences(text: str) -> Iterator[str]:
    """Other lines come empty, so that line numbers hold."""
    is_inside = False
    for line in text.split("\n"):
        is_fence = bool(_FENCE.match(line))
        is_inside ^= is_fence
        yield line if is_inside and not is_fence else ""


def csv_rows(text: str, delimiter: str = "") -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of the line on which it starts. Excel's `sep=;` line is obeyed."""
    skipped = 0
    if _OPENS_WITH_FENCE.match(text):
        text = "\n".join(_inside_fences(text))
        text, skipped = text.lstrip("\n"), len(text) - len(text.lstrip("\n"))
    if named := re.match(r'"?sep=(.)"?\n', text):
        delimiter, text, skipped = named[1], text[named.end() :], skipped + 1
    # Strict parsing would refuse spaces after a closing quotation mark.
    lines = (line.rstrip() + "\n" if line.rstrip().endswith('"') else line for line in io.StringIO(text))
    rows = csv.reader(lines, delimiter=delimiter or sniff_delimiter(text), skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in rows:
            yield line, row
            line = skipped + rows.line_num + 1
    except csv.Error as error:
        raise Unreadable(f"the row at line {line} is broken ({error}): check its quotation marks") from error
