"""Which sources a search may see."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from retrieval.errors import RetrievalError
from retrieval.types import Filters

SOURCE = "source"


def parse_filters(pairs: Iterable[str]) -> dict[str, str]:
    """Read `KEY=VALUE` strings, as given to `--filter` and `--tag`."""
    filters: dict[str, str] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        if not key or not value:
            raise RetrievalError(f"{pair!r} is not KEY=VALUE: write it like programme=fha.")
        if filters.setdefault(key, value) != value:
            raise RetrievalError(f"{key!r} is given as both {filters[key]!r} and {value!r}: keep one.")
    return filters


def parse_boundary(text: str) -> dict[str, str]:
    """Read `KEY=VALUE,KEY=VALUE`."""
    return parse_filters(pair for pair in text.split(",") if pair.strip())


def is_within(source: str, place: str) -> bool:
    """Whether `source` is this file, folder or URL, or lies under it: `/kb/acme-2` is not in `/kb/acme`."""
    if not source.startswith(place):
        return False
    rest = source[len(place) :]
    separators = ("/", "?", "#") if "://" in source else ("/", os.sep)
    return not rest or not place or place.endswith(separators) or rest.startswith(separators)


@dataclass(frozen=True)
class Scope:
    """Conditions that must all hold. They can only be added to, so a scope never widens."""

    conditions: frozenset[tuple[str, str]] = frozenset()
    places: frozenset[str] = frozenset()
    """The only paths and URLs to serve, if any are given. `catalog.Contents` finds their sources."""

    def narrowed(self, filters: Filters | None) -> Scope:
        return Scope(self.conditions | frozenset((filters or {}).items()), self.places)

    @property
    def tags(self) -> list[tuple[str, str]]:
        return sorted(pair for pair in self.conditions if pair[0] != SOURCE)

    @property
    def bounds_source(self) -> bool:
        return bool(self.places) or any(key == SOURCE for key, _ in self.conditions)

    def admits(self, source: str, tags: Mapping[str, str]) -> bool:
        return all(
            is_within(source, value) if key == SOURCE else tags.get(key) == value
            for key, value in self.conditions
        )
