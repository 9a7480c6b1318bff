"""Looks over files and folders, and hashes what may have changed."""

import hashlib
import os
import stat
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from ingest.errors import Unreadable
from ingest.plan import Seen, Unseen
from ingest.readers import format_of
from retrieval.catalog import SourceRecord

# File times tick as slowly as every 2 s, so a file written since then could change again unnoticed.
SETTLED_NS = 2_000_000_000
NOT_FOUND = "not found: check the name, and that its drive is mounted"


def survey_path(target: str, indexed: Mapping[str, SourceRecord], home: Path) -> Iterator[Seen | Unseen]:
    own_state = _identity(home.stat()) if home.is_dir() else ""
    pending: list[tuple[Path, tuple[str, ...]]] = [(Path(target), ())]
    while pending:
        path, folders = pending.pop()
        if folders and (reason := _passed_over(path.name)):
            yield Unseen(str(path), reason, "skipped")
            continue
        try:
            status = path.stat()
            if not stat.S_ISDIR(status.st_mode):
                yield _file(path, status, target if folders else "", folders, indexed.get(str(path)))
            elif (identity := _identity(status)) in folders:
                yield Unseen(str(path), "a link back to a folder above it", "skipped")
            elif folders and identity == own_state:
                yield Unseen(str(path), "voice-rag's own home folder", "skipped")
            elif children := sorted(path.iterdir(), reverse=True):
                pending.extend((child, (*folders, identity)) for child in children)
            elif _was_another_folder(path, identity, indexed):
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


def _passed_over(name: str) -> str:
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
    form.require_size(status.st_size)
    settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > SETTLED_NS
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if settled else ""
    digest = old.digest if old and stamp and old.extra.get("stamp") == stamp else file_digest(path)
    return Seen(source, path, digest, status.st_size, root, stamp, folders)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identity(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}"


def _was_another_folder(path: Path, identity: str, indexed: Mapping[str, SourceRecord]) -> bool:
    """A mount point with nothing mounted is empty too, but unlike an emptied folder it has a new identity."""
    prefix = f"{path}{os.sep}"
    held = [record for source, record in indexed.items() if source.startswith(prefix)]
    return bool(held) and not any(identity in record.extra.get("folders", "").split() for record in held)
