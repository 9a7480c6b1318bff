"""Generations of a Qdrant Edge index in a folder.

`catalog.jsonl` names a shard under `shards/`, and replacing that file publishes a generation. Edge admits one
process to a shard, so a published shard is never opened: writers and readers work on copies.
"""

import errno
import json
import os
import shutil
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING
from uuid import uuid4

from filelock import FileLock
from qdrant_edge import EdgeShard, ScrollRequest

from retrieval.catalog import Catalog, UnreadableIndexError
from retrieval.stores.locking import file_locked, try_lock

if TYPE_CHECKING:
    from llama_index.core.schema import BaseNode

    from retrieval.stores.snapshot import Snapshot

DAMAGED = "The index is damaged: run `voice-rag ingest --rebuild`, which reads your documents again."
REPLACE_TRIES = 50
BLOCK = 1 << 18
# Edge writes through memory maps, where a full disk is a crash instead of an error.
SPARE_BYTES = 64 << 20
BYTES_A_PASSAGE = 4096


def _copy_sparse(source: str, target: str) -> None:
    """Most of a shard is preallocated zeros, which stay holes."""
    zeros = bytes(BLOCK)
    with Path(source).open("rb") as old, Path(target).open("wb") as new:
        while block := old.read(BLOCK):
            if block == zeros:
                new.seek(BLOCK, os.SEEK_CUR)
            else:
                new.write(block)
        new.truncate()


def _sizes_file(shard: Path) -> Path:
    return shard / f"{shard.name}.sizes"


def _is_whole(shard: Path) -> bool:
    """Edge maps its files into memory, where one that was cut short is a crash or a silent loss."""
    try:
        sizes = json.loads(_sizes_file(shard).read_bytes())
    except FileNotFoundError:  # Version 0.2 recorded none.
        return shard.is_dir()
    except ValueError:
        return False
    return all(
        (shard / name).is_file() and (shard / name).stat().st_size == size for name, size in sizes.items()
    )


def _load_copy(shard: Path, copy: Path) -> EdgeShard:
    damaged = UnreadableIndexError(DAMAGED)
    if not _is_whole(shard):
        raise damaged
    shutil.copytree(shard, copy, copy_function=_copy_sparse, ignore=shutil.ignore_patterns("*.sizes"))
    if not shard.is_dir():  # Swept during the copy, which may lack files.
        raise damaged
    try:
        return EdgeShard.load(str(copy))
    except Exception as error:
        raise damaged from error


def _readable_passages(shard: Path, copy: Path) -> int:
    """Reads every passage and its vectors: the only test of a shard whose sizes are not on record."""
    loaded = _load_copy(shard, copy)
    count, offset = 0, None
    try:
        while True:
            points, offset = loaded.scroll(
                ScrollRequest(offset, limit=1000, with_payload=True, with_vector=True)
            )
            count += sum(bool(point.payload and point.vector) for point in points)
            if offset is None:
                return count
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException:  # A panic in Edge's Rust is no `Exception`.
        return -1
    finally:
        loaded.close()


def _require_space(folder: Path, more: int = 0) -> None:
    if shutil.disk_usage(folder).free < SPARE_BYTES + more:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _temporary_folders() -> list[Path]:
    """The system's own, if it can be written to, and Linux's folder in memory."""
    folders = [Path("/dev/shm")]
    with suppress(FileNotFoundError):
        folders.append(Path(gettempdir()))
    return [folder for folder in folders if os.access(folder, os.W_OK)]


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _discard(copy: Path, lock: FileLock, shard: EdgeShard | None = None) -> None:
    if shard is not None:
        with suppress(Exception):  # Closing flushes, which fails if the home has been deleted.
            shard.close()
    shutil.rmtree(copy, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


class FolderDraft:
    def __init__(self, shards: Path, base: Catalog, dimensions: int) -> None:
        from retrieval.stores.edge import EdgeVectorStore, create_shard

        self.name = uuid4().hex
        self._folder = shards / self.name
        shards.mkdir(exist_ok=True)
        _require_space(shards)
        shard = (
            _load_copy(shards / base.store, self._folder)
            if base.store
            else create_shard(self._folder, dimensions)
        )
        self._store = EdgeVectorStore(shard)

    def add(self, nodes: Sequence[BaseNode]) -> None:
        _require_space(self._folder)
        self._store.add(nodes)

    def remove(self, sources: Sequence[str]) -> None:
        for source in sources:
            self._store.delete(source)

    def finish(self) -> None:
        shard = self._store.client
        _require_space(self._folder, more=shard.info().points_count * BYTES_A_PASSAGE)
        shard.optimize()
        shard.flush()
        shard.close()
        files = [path for path in self._folder.rglob("*") if path.is_file()]
        sizes = {path.relative_to(self._folder).as_posix(): path.stat().st_size for path in files}
        _sizes_file(self._folder).write_text(json.dumps(sizes))
        for path in (*files, _sizes_file(self._folder)):
            _sync(path)

    def close(self) -> None:
        with suppress(Exception):  # It is finished, or about to be swept.
            self._store.client.close()


class FolderShelf:
    def __init__(self, root: Path) -> None:
        self.place = "Qdrant Edge"
        self._root = root
        self._catalog = root / "catalog.jsonl"
        self._shards = root / "shards"
        self._readers = root / "readers"

    def generation(self) -> str:
        try:
            with self._catalog.open("rb") as file:
                return str(json.loads(file.readline())["generation"])
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return self.catalog().generation

    def catalog(self) -> Catalog:
        try:
            with self._catalog.open(encoding="utf-8") as file:
                return Catalog.parse(file)
        except FileNotFoundError:
            return Catalog()

    def verify(self, catalog: Catalog) -> None:
        """Raises `UnreadableIndexError` if the passages are damaged."""
        shard = self._shards / catalog.store
        if catalog.store and not _is_whole(shard):
            raise UnreadableIndexError(DAMAGED)
        if catalog.store and not _sizes_file(shard).exists():
            _require_space(self._shards)  # On a full disk a sound shard fails to load too.
            with TemporaryDirectory(dir=self._shards, ignore_cleanup_errors=True) as scratch:
                readable = _readable_passages(shard, Path(scratch, "shard"))
            if readable != sum(record.passages for record in catalog.sources.values()):
                raise UnreadableIndexError(DAMAGED)

    def open(self) -> Snapshot:
        while True:
            catalog = self.catalog()
            try:
                return self._open(catalog)
            except OSError, UnreadableIndexError:
                if self.generation() == catalog.generation:
                    raise

    def _open(self, catalog: Catalog) -> Snapshot:
        """The private copy goes with the last search that uses it."""
        from retrieval.stores.edge import EdgeVectorStore
        from retrieval.stores.snapshot import Snapshot

        if not catalog.store:
            return Snapshot(catalog)
        copy = self._place_for_copy(catalog)
        lock = FileLock(f"{copy}.lock", thread_local=False)
        lock.acquire()
        try:
            copy.mkdir(mode=0o700)  # Other users may share a temporary folder.
            shard = _load_copy(self._shards / catalog.store, copy / "shard")
        except BaseException:
            _discard(copy, lock)
            raise
        snapshot = Snapshot(catalog, EdgeVectorStore(shard))
        weakref.finalize(snapshot, _discard, copy, lock, shard)
        return snapshot

    def _place_for_copy(self, catalog: Catalog) -> Path:
        """Beside the index, unless its disk is full and temporary files have more room."""
        self._sweep_readers()
        needed = SPARE_BYTES + BYTES_A_PASSAGE * sum(record.passages for record in catalog.sources.values())
        if shutil.disk_usage(self._root).free < needed:
            roomiest = max([self._root, *_temporary_folders()], key=lambda disk: shutil.disk_usage(disk).free)
            if roomiest != self._root:
                return roomiest / f"voice-rag-{uuid4().hex}"
        self._readers.mkdir(exist_ok=True)
        return self._readers / uuid4().hex

    def _sweep_readers(self) -> None:
        """A copy whose lock is free belonged to a process that was killed."""
        for copy in self._readers.glob("*/"):
            with suppress(OSError):  # A full disk has no room for a new lock file.
                if try_lock(lock := FileLock(f"{copy}.lock")):
                    _discard(copy, lock)

    def locked(self, on_wait: Callable[[], None]) -> AbstractContextManager[None]:
        return file_locked(self._root / "ingest.lock", on_wait)

    def draft(self, base: Catalog, dimensions: int) -> FolderDraft:
        return FolderDraft(self._shards, base, dimensions)

    def publish(self, catalog: Catalog) -> None:
        draft = self._catalog.with_suffix(".draft")
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in catalog.lines())
        _sync(draft)
        for _ in range(REPLACE_TRIES):
            with suppress(PermissionError):  # Windows refuses while a reader has the catalog open.
                draft.replace(self._catalog)
                return
            time.sleep(0.1)
        draft.replace(self._catalog)

    def sweep(self) -> None:
        current = self.catalog().store
        for shard in list(self._shards.glob("*")):
            if shard.name != current:
                with suppress(
                    OSError
                ):  # Windows refuses while a reader copies it; the next ingest tries again.
                    shutil.rmtree(shard.rename(shard.with_name(uuid4().hex)))

    def close(self) -> None:
        """Nothing is held open."""
