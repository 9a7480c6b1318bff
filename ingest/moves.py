"""Folders and files that are no longer where they were indexed: moved, deleted, or on a disk that is away."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

from ingest.plan import Seen
from ingest.targets import is_url
from retrieval.catalog import SourceRecord


def missing_places(records: Iterable[SourceRecord]) -> dict[str, list[SourceRecord]]:
    """Each folder or file that was named to an ingest and is not there now, with its documents."""
    places = defaultdict(list)
    for record in records:
        places[record.root or record.source].append(record)
    return {
        place: held
        for place, held in places.items()
        if not is_url(place) and (not os.path.exists(place) or is_bare_mount_point(Path(place), held))  # noqa: PTH110
    }


def missing_note(place: str) -> str:
    return (
        f"{place} is missing, and its documents still answer: mount its drive, ingest it where it is now, "
        "or drop it with `voice-rag docs remove`."
    )


def identity(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}"


def is_bare_mount_point(folder: Path, held: Sequence[SourceRecord]) -> bool:
    """It is empty, as an emptied folder is, but it is not the folder that held these documents."""
    try:
        here = identity(folder.stat())
        is_empty = not any(folder.iterdir())
    except OSError:
        return False
    return is_empty and bool(held) and not any(here in _folders(record) for record in held)


def was_deleted(place: str, held: Sequence[SourceRecord]) -> bool:
    """Whether the disk that held a missing place is still there, so that the place itself must have gone."""
    try:
        Path(place).stat()
    except FileNotFoundError:
        above = next((folder for folder in Path(place).parents if folder.exists()), None)
        disks = {folder.partition(":")[0] for record in held for folder in _folders(record)[:1]}
        return above is not None and str(above.stat().st_dev) in disks
    except OSError:
        return False
    return False


def moves(missing: Mapping[str, Sequence[SourceRecord]], seen: Sequence[Seen]) -> dict[str, str]:
    """The new name of each missing place that is among the documents just seen."""
    found = {}
    for place, held in missing.items():
        if not held[0].root:
            found[place] = next((new.source for new in seen if new.digest == held[0].digest), "")
        elif was_deleted(place, held):
            found[place] = _new_folder(place, held, seen)
    return {old: new for old, new in found.items() if new}


def _new_folder(place: str, held: Sequence[SourceRecord], seen: Sequence[Seen]) -> str:
    """The same folder on disk or, as after a copy, one that has most of the same files unchanged."""
    old = {PurePath(record.source).relative_to(place): record for record in held}
    depths = {len(name.parts) for name in old}
    unchanged: dict[str, int] = defaultdict(int)
    for new in seen:
        path = PurePath(new.source)
        for depth in (depth for depth in depths if depth <= len(new.folders)):
            folder = path.parents[depth - 1]
            if record := old.get(path.relative_to(folder)):
                if _folders(record)[-depth:][:1] == [new.folders[-depth]]:
                    return str(folder)
                unchanged[str(folder)] += record.digest == new.digest
    return next((folder for folder, count in unchanged.items() if count * 2 >= len(held)), "")


def _folders(record: SourceRecord) -> list[str]:
    return record.extra.get("folders", "").split()
