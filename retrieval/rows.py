"""A table's row, which a passage holds as one line: `Plan: Basic; Price: $5; Seats: 2.`"""

import re
from dataclasses import dataclass, replace

from retrieval.words import TABLE_CELL, TABLE_ROW, ended, in_running_text, plain, terms

LONGEST_PHRASE_WORDS = 7
LONGEST_ACRONYM = 5
FEW_CELLS = 2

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
        cells = [cell.partition(": ")[::2] for cell in others]
        headers = [kind, *(header for header, _ in cells)]
        if "".join(headers).isupper() and max(map(len, headers)) > LONGEST_ACRONYM:  # Set in capitals.
            kind, cells = kind.capitalize(), [(header.capitalize(), value) for header, value in cells]
        return cls(kind, label, tuple(cells))

    @property
    def headers(self) -> str:
        return " ".join(header for header, _ in self.cells)

    @property
    def is_named(self) -> bool:
        """Whether its label is a name, and not a sentence."""
        return _is_phrase(self.label)

    def narrowed(self, asked: frozenset[int]) -> Row:
        """A wide row with only the columns that the `asked` terms name best, if they name any."""
        asked -= terms(f"{self.kind} {self.label}")
        named = [asked & terms(header) for header, _ in self.cells]
        if len(self.cells) <= FEW_CELLS or not any(named):
            return self
        is_kept = [bool(each) and not any(each < other for other in named) for each in named]
        return replace(
            self, cells=tuple(cell for cell, kept in zip(self.cells, is_kept, strict=True) if kept)
        )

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
        """Short cells become clauses about the subject. A cell of prose follows its header."""
        clauses = [_clause(header, value) for header, value in self.cells if _is_phrase(value)]
        prose = [ended(f"{header}: {value}") for header, value in self.cells if not _is_phrase(value)]
        if not (self.is_named and clauses):
            opening = ended(f"{self.kind}: {self.label}" if self.kind else self.label)
            return " ".join([opening, *(ended(f"{header}: {value}") for header, value in self.cells)])
        *others, last = clauses
        listed = f"{', '.join(others)}, and {last}" if others else last
        return " ".join([f"For {self.subject}, {listed}.", *prose])


def _is_phrase(cell: str) -> bool:
    return len(cell.split()) <= LONGEST_PHRASE_WORDS and not re.search(r"[a-z]{3}[.?!]$", cell)


def _clause(header: str, value: str) -> str:
    header = in_running_text(header).removeprefix("the ")
    if clause := _CLAUSE_HEADER.fullmatch(header):  # "When it is paid: At closing"
        return f"{clause[1]} {in_running_text(value) if ' ' in value else value}"
    if plain(value) in ("yes", "no") or header.endswith("?"):
        return f"{header.rstrip('?')}: {value.lower()}"
    is_plural = bool(re.search(r"[a-z](?<![sui])s$", header))
    return f"the {header} {'are' if is_plural else 'is'} {value}"
