"""A table's row, which a passage holds as one line: `Plan: Basic; Price: $5; Seats: 2.`"""

import re
from dataclasses import dataclass

from retrieval.words import TABLE_CELL, TABLE_ROW, in_running_text, plain

_CELL_BREAK = re.compile(rf"; (?={TABLE_CELL})")
_CLAUSE_HEADER = re.compile(r"(?:when|where|how) ((?:it|they|you) .+)", re.IGNORECASE)
_SAYS_NOTHING = {"", "name", "item", "description", "type"}


@dataclass(frozen=True)
class Row:
    """The first cell is the row's `label`, and its header, if any, is the `kind` of thing that rows are."""

    kind: str
    label: str
    cells: tuple[tuple[str, str], ...]

    @classmethod
    def parse(cls, line: str) -> Row | None:
        if not TABLE_ROW.match(line):
            return None
        first, *others = _CELL_BREAK.split(line.removesuffix("."))
        kind, _, label = first.partition(": ") if ": " in first else ("", "", first)
        cells = [cell.partition(": ") for cell in others]
        return cls(kind, label, tuple((header, value) for header, _, value in cells))

    @property
    def headers(self) -> str:
        return " ".join(header for header, _ in self.cells)

    @property
    def subject(self) -> str:
        """The row as a noun phrase: "the appraisal fee", "the 30-year jumbo loan", "plan Basic"."""
        kind = in_running_text(self.kind)
        if kind in _SAYS_NOTHING:
            return self.label
        if plain(kind) in plain(self.label).split():
            return f"the {in_running_text(self.label)}"
        describes = " " in self.label and len(self.label.split()) <= 4
        return f"the {self.label} {kind}" if describes else f"{kind} {self.label}"

    @property
    def sentence(self) -> str:
        *others, last = (_clause(header, value) for header, value in self.cells)
        return f"For {self.subject}, " + (f"{', '.join(others)}, and {last}." if others else f"{last}.")


def _clause(header: str, value: str) -> str:
    header = in_running_text(header).removeprefix("the ")
    if clause := _CLAUSE_HEADER.fullmatch(header):  # "When it is paid: At closing"
        return f"{clause[1]} {in_running_text(value) if ' ' in value else value}"
    if plain(value) in ("yes", "no") or header.endswith("?"):
        return f"{header.rstrip('?')}: {value.lower()}"
    is_plural = bool(re.search(r"[a-z](?<![sui])s$", header))
    return f"the {header} {'are' if is_plural else 'is'} {value}"
