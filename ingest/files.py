"""Looks over files and folders, and hashes what may have changed."""

import hashlib
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ingest import limits
from ingest.errors import Unreadable
from ingest.moves import identity, is_bare_mount_point
from ingest.plan import Seen, Unseen
from ingest.readers import format_of
from retrieval.catalog import SourceRecord

# File times tick as slowly as every 2 s, so a file written since then could change again unnoticed.
SETTLED_NS = 2_000_000_000
BEING_WRITTEN = "still being written: ingest it when it is complete"
NOT_FOUND = "not found: check the name, and that its drive is mounted"


def survey_path(target: str, indexed: Mapping[str, SourceRecord], home: Path) -> Iterator[Seen | Unseen]:
    own_state = identity(home.stat()) if home.is_dir() else ""
    pending: list[tuple[Path, tuple[str, ...]]] = [(Path(target), ())]
    while pending:
        path, folders = pending.pop()
        if folders and (reason := passed_over(path.name)):
            yield Unseen(str(path), reason, "skipped")
            continue
        try:
            status = path.stat()
            if not stat.S_ISDIR(status.st_mode):
                yield _file(path, status, target if folders else "", folders, indexed.get(str(path)))
            elif (here := identity(status)) in folders:
                yield Unseen(str(path), "a link back to a folder above it", "skipped")
            elif folders and here == own_state:
                yield Unseen(str(path), "voice-rag's own home folder", "skipped")
            elif children := sorted(path.iterdir(), reverse=True):
                pending.extend((child, (*folders, here)) for child in children)
            elif is_bare_mount_point(path, _held_by(path, indexed)):
                yield Unseen(str(path), "empty, and not the folder that was ingested: is it mounted?")
        except OSError as error:
            yield Unseen(str(path), explain(error))
        except Unreadable as error:
            yield Unseen(str(path), str(error))


def explain(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return NOT_FOUND
    if isinstance(error, PermissionError):
        return "permission denied: make it readable, or close the program that has it locked"
    return f"cannot be read: {error.strerror or error}"


def passed_over(name: str) -> str:
    """Why a file or folder of this name is no document; empty if it may be one."""
    if name.startswith(("~$", ".~lock.")):
        return "an Office lock file"
    return "hidden" if name.startswith(".") else ""


def _file(
    path: Path, status: os.stat_result, root: str, folders: tuple[str, ...], old: SourceRecord | None
) -> Seen | Unseen:
    source = str(path)
    try:
        form = format_of(path)
    except Unreadable as error:
        return Unseen(source, str(error), "skipped" if root else "failed")
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("not a regular file: save its contents to one")
    if source != source.encode(errors="replace").decode():
        raise Unreadable("its name is not valid Unicode: rename it")
    limits.require_size(status.st_size, form.limit, "the file")
    # A time in the future is another clock's.
    settled = not any(
        abs(time.time_ns() - at) < SETTLED_NS for at in (status.st_mtime_ns, status.st_ctime_ns)
    )
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if settled else ""
    digest = (
        old.digest if old and old.digest and stamp and old.extra.get("stamp") == stamp else file_digest(path)
    )
    return Seen(source, path, digest, status.st_size, root, stamp, folders or (identity(path.parent.stat()),))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _held_by(folder: Path, indexed: Mapping[str, SourceRecord]) -> list[SourceRecord]:
    return [record for source, record in indexed.items() if source.startswith(f"{folder}{os.sep}")]


def being_written(documents: Iterable[Seen]) -> set[str]:
    """The sources that changed a moment ago or, where the system can tell, are still open for writing."""
    import psutil

    # An editor that keeps its file open for reading too saves it whole, and so does not count.
    open_files = (
        {
            file.path
            for process in psutil.process_iter(["open_files"])
            for file in process.info["open_files"] or ()
            if getattr(file, "mode", "") in ("w", "a")
        }
        if sys.platform == "linux"
        else set()
    )
    return {each.source for each in documents if not each.stamp or str(each.path.resolve()) in open_files}
