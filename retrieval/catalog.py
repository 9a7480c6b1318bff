"""What one generation of the index holds, apart from its passages."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from retrieval.errors import RetrievalError
from retrieval.filters import Scope

FORMAT = 1
REBUILD = "voice-rag ingest --rebuild"
MAX_TERMS = 100
MAX_SUGGESTIONS = 12


@dataclass(frozen=True)
class SourceRecord:
    """One file or page, as it was when ingested. `terms` weighs its words for the recogniser."""

    source: str
    digest: str
    size: int = 0
    root: str = ""
    tags: Mapping[str, str] = field(default_factory=dict)
    passages: int = 0
    terms: Mapping[str, float] = field(default_factory=dict)
    suggestions: tuple[str, ...] = ()
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def always_served(self) -> bool:
        """Whether it answers even in a process that serves only certain paths."""
        return "always_served" in self.extra

    def is_served_by(self, places: Set[str]) -> bool:
        """`places` are the files, folders and URLs that a process serves. With none, it serves all."""
        if not places or self.always_served or self.root in places or self.source in places:
            return True
        return self.source.startswith(
            tuple(place.rstrip(os.sep) + os.sep for place in places if "://" not in place)
        )


class UnreadableIndexError(RetrievalError):
    """The stored index is damaged or of another format, so only a rebuild from the documents mends it."""


@dataclass(frozen=True)
class Catalog:
    """`store` names the shard or collection of the passages; `number` counts publications from 1."""

    generation: str = ""
    number: int = 0
    store: str = ""
    encoder: str = ""
    sources: Mapping[str, SourceRecord] = field(default_factory=dict)

    def lines(self) -> Iterator[str]:
        """JSON lines, so that reading a large catalog never holds the interpreter for long."""
        yield json.dumps({**vars(self), "format": FORMAT, "sources": len(self.sources)})
        for record in self.sources.values():
            yield json.dumps(vars(record), default=dict)

    @classmethod
    def parse(cls, lines: Iterable[str]) -> Catalog:
        mend = f"run `{REBUILD} PATH…` with all your documents."
        try:
            rows = map(json.loads, lines)
            head = next(rows)
            if (found := head.pop("format")) != FORMAT:
                raise UnreadableIndexError(
                    f"The index has format {found}, and this version reads {FORMAT}: {mend}"
                )
            records = [SourceRecord(**{**row, "suggestions": tuple(row["suggestions"])}) for row in rows]
            if head.pop("sources") != len(records):
                raise ValueError("cut short")
            return cls(**head, sources={record.source: record for record in records})
        except (ValueError, KeyError, TypeError, AttributeError, StopIteration) as error:
            raise UnreadableIndexError(f"The index's catalog is damaged: {mend}") from error

    def require_encoder(self, encoder: str) -> None:
        if self.sources and self.encoder != encoder:
            raise RetrievalError(
                f"The index was built with {self.encoder}, but the embedding model is now {encoder}: "
                f"set VOICE_RAG_EMBEDDING_MODEL back, or run `{REBUILD}`."
            )


@dataclass(frozen=True)
class Contents:
    """The part of a catalog that a scope admits."""

    sources: list[str]
    passages: int
    vocabulary: list[str]
    tags: dict[str, list[str]]
    suggestions: list[str]

    @classmethod
    def of(cls, catalog: Catalog, scope: Scope) -> Contents:
        records = [
            record
            for record in catalog.sources.values()
            if scope.admits(record.source, record.tags) and record.is_served_by(scope.places)
        ]
        weights: Counter[str] = Counter()
        values = defaultdict(set)
        for record in records:
            weights.update(record.terms)
            for key, value in record.tags.items():
                values[key].add(value)
        in_turn = filter(None, chain.from_iterable(zip_longest(*(record.suggestions for record in records))))
        return cls(
            sources=[record.source for record in records],
            passages=sum(record.passages for record in records),
            vocabulary=[term for term, _ in weights.most_common(MAX_TERMS)],
            tags={key: sorted(values[key]) for key in sorted(values)},
            suggestions=list(islice(dict.fromkeys(in_turn), MAX_SUGGESTIONS)),
        )
