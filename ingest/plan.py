"""Decides what an ingest changes, from what is indexed and what was seen. No I/O."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ingest.tags import GivenTags, folder_tags, placed_tags, with_placed_tags
from ingest.targets import covers, is_url
from retrieval.catalog import SourceRecord

READING = "2"
"""Raise this when readers or chunking change, and the next ingest reads every document again."""

Status = Literal["added", "updated", "unchanged", "removed", "skipped", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of one document. `passages` counts those that the index now holds for it."""

    source: str
    status: Status
    passages: int = 0
    reason: str = ""

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "reason": self.reason or None}


@dataclass(frozen=True)
class Seen:
    """A document whose bytes are at `path`. `root` is the folder or sitemap that led to it."""

    source: str
    path: Path
    digest: str
    size: int = 0
    root: str = ""
    stamp: str = ""
    """While this stays the same, so does the digest."""
    folders: tuple[str, ...] = ()
    """The identity on disk of each folder from the root down; for a file named alone, of its folder."""
    flags: frozenset[str] = frozenset()
    """The options of `sync` to remember with it."""


@dataclass(frozen=True)
class Unseen:
    """A document, folder or sitemap that was not read. Whatever the index holds from it stays."""

    source: str
    reason: str
    status: Literal["skipped", "failed"] = "failed"


@dataclass(frozen=True)
class Plan:
    read: list[tuple[Path, SourceRecord]] = field(default_factory=list)
    retouch: list[SourceRecord] = field(default_factory=list)
    """Records whose passages stand, but which must remember something new."""
    restamp: list[SourceRecord] = field(default_factory=list)
    """Records whose news only saves hashing next time, which is not worth a new generation by itself."""
    settled: list[Outcome] = field(default_factory=list)
    """Every outcome that needs no reading: unchanged, removed, skipped and failed."""


def plan(
    indexed: Mapping[str, SourceRecord],
    targets: Sequence[str],
    sightings: Sequence[Seen | Unseen],
    tags: Mapping[str, str],
    *,
    exclusive: bool = False,
    moved: Mapping[str, str] | None = None,
) -> Plan:
    """Only documents under `targets` can be removed, unless `exclusive` makes the targets all there is.

    `moved` gives the new name of folders and files, whose documents go from under the old one.
    """
    moved = moved or {}
    changes = Plan()
    given = GivenTags.recalled(indexed.values()).moved(moved).plus(targets, tags)
    seen = {sighting.source: sighting for sighting in sightings if isinstance(sighting, Seen)}
    unseen = {s.source: s for s in sightings if isinstance(s, Unseen) and s.source not in seen}
    for source, document in seen.items():
        old = indexed.get(source)
        new = _record(document, old, given)
        if old is None or _reading(old) != _reading(new):
            changes.read.append((document.path, new))
            continue
        new = replace(old, root=new.root, extra=new.extra)
        if new.root != old.root or flags_of(new) != flags_of(old) or not GivenTags.same(old, new):
            changes.retouch.append(new)
        elif new != old:
            changes.restamp.append(new)
        changes.settled.append(Outcome(source, "unchanged", old.passages))
    missing = [record for source, record in indexed.items() if source not in seen]
    changes.settled.extend(_absences(missing, set(indexed if exclusive else targets), unseen, moved))
    return changes


def _record(document: Seen, old: SourceRecord | None, given: GivenTags) -> SourceRecord:
    """Naming a file or subfolder of a folder that is already indexed leaves it in that folder."""
    root = document.root
    if old and old.root and (not root or (not is_url(root) and old.root in covers(root))):
        root = old.root
    named_alone = root and not document.root
    folders = old.extra.get("folders", "") if old and named_alone else " ".join(document.folders)
    extra = {"reading": READING, "stamp": document.stamp, "folders": folders}
    extra |= dict.fromkeys(sorted(document.flags.union(flags_of(old) if old else ())), "true")
    record = SourceRecord(document.source, document.digest, document.size, root=root, extra=extra)
    record, tags = given.applied(record)
    in_folder = folder_tags(document.source, root) if root and not is_url(root) else {}
    return with_placed_tags(record, {**in_folder, **tags})


def flags_of(record: SourceRecord) -> set[str]:
    """The options of `sync` that it was added with, which later ingests keep."""
    return {flag for flag in ("site", "public_only", "always_served") if flag in record.extra}


def _reading(record: SourceRecord) -> object:
    return record.digest, record.extra.get("reading"), placed_tags(record)


def _absences(
    missing: Sequence[SourceRecord], targets: set[str], unseen: Mapping[str, Unseen], moved: Mapping[str, str]
) -> Iterator[Outcome]:
    kept = dict.fromkeys(unseen, 0)
    for record in missing:
        above = covers(record.source, record.root)
        if new_name := moved.get(record.root or record.source):
            yield Outcome(record.source, "removed", reason=f"moved to {new_name}")
        elif excuse := next((place for place in above if place in unseen), None):
            kept[excuse] += record.passages
        elif targets.intersection(above):
            yield Outcome(record.source, "removed")
    for source, sighting in unseen.items():
        yield not_read(sighting, kept[source])


def not_read(sighting: Unseen, kept: int) -> Outcome:
    note = " (its earlier passages stay; `voice-rag docs remove` drops them)" if kept else ""
    return Outcome(sighting.source, sighting.status, kept, sighting.reason + note)
