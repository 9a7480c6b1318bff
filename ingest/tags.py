"""A document's tags: from its front matter, then its folders, then `--tag`, the later winning."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import NamedTuple

from ingest.targets import covers
from retrieval.catalog import SourceRecord
from retrieval.filters import SOURCE


def folder_tags(source: str, root: str) -> dict[str, str]:
    """`folder` and `subfolder` below the root; a folder named `KEY=VALUE` or for a year says more."""
    below = PurePath(source).parent.relative_to(root).parts
    plain = [name for name in below or [PurePath(root).name] if "=" not in name]
    tags = dict(zip(("folder", "subfolder"), plain, strict=False))
    for name in (PurePath(root).name, *below):
        key, _, value = name.partition("=")
        if re.fullmatch(r"(19|20)\d\d", name):
            tags["year"] = name
        elif value:
            tags[key.strip()] = value.strip()
    return {key: value for key, value in tags.items() if key and value and key != SOURCE}


def with_placed_tags(record: SourceRecord, tags: Mapping[str, str]) -> SourceRecord:
    """Keeps the tags that come from outside the document apart, so a change in them shows without reading."""
    return replace(record, tags=tags, extra={**record.extra, "placed": json.dumps(tags, sort_keys=True)})


def placed_tags(record: SourceRecord) -> str | None:
    return record.extra.get("placed")


class _Rule(NamedTuple):
    order: int
    target: str
    key: str
    value: str


@dataclass(frozen=True)
class GivenTags:
    """Every `--tag` given so far, by the file, folder or sitemap that it was given for.

    Tags fence knowledge bases off from each other, so they outlast an ingest that does not repeat them,
    and reach files that are added to the folder later. Each record stores the rules that decide its tags.
    """

    rules: Mapping[str, Sequence[_Rule]]

    @classmethod
    def recalled(cls, records: Iterable[SourceRecord]) -> GivenTags:
        rules: dict[str, list[_Rule]] = {}
        for rule in {rule for record in records for rule in _stored(record)}:
            rules.setdefault(rule.target, []).append(rule)
        return cls(rules)

    def moved(self, moves: Mapping[str, str]) -> GivenTags:
        """With the rules for each folder that has moved, and for what is in it, under its new name too."""
        rules = dict(self.rules)
        for old, new in moves.items():
            for target in (target for target in self.rules if old in covers(target)):
                renamed = new + target.removeprefix(old)
                rules[renamed] = [
                    *rules.get(renamed, ()),
                    *(r._replace(target=renamed) for r in rules[target]),
                ]
        return GivenTags(rules)

    def plus(self, targets: Sequence[str], tags: Mapping[str, str]) -> GivenTags:
        order = 1 + max((rule.order for rules in self.rules.values() for rule in rules), default=0)
        newer = {
            target: [*self.rules.get(target, ()), *(_Rule(order, target, *tag) for tag in tags.items())]
            for target in targets
        }
        return GivenTags({**self.rules, **newer})

    def applied(self, record: SourceRecord) -> tuple[SourceRecord, dict[str, str]]:
        """The record with its rules stored in it, and the tags that they give."""
        rules = sorted(
            rule for name in covers(record.source, record.root) for rule in self.rules.get(name, ())
        )
        latest = sorted({(rule.target, rule.key): rule for rule in rules}.values())
        stored = replace(record, extra={**record.extra, "given": json.dumps(latest)})
        return stored, {rule.key: rule.value for rule in latest}

    @staticmethod
    def same(old: SourceRecord, new: SourceRecord) -> bool:
        """Whether two records hold the same rules in the same order, whenever they were given."""
        return [rule[1:] for rule in _stored(old)] == [rule[1:] for rule in _stored(new)]


def _stored(record: SourceRecord) -> list[_Rule]:
    return [_Rule(*rule) for rule in json.loads(record.extra.get("given", "[]"))]
