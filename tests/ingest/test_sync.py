import asyncio
import errno
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ingest import files, moves
from ingest.errors import NotIndexed
from ingest.sync import Progress, documents, remove, sync
from retrieval.errors import RetrievalError
from retrieval.library import Library
from retrieval.writer import list_sources, verify_index
from tests.ingest.documents import write

LATE = "The late fee is 4% of the payment."
LOCK = "A rate lock lasts 45 days."
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")


def statuses(outcomes):
    return {Path(outcome.source).name: outcome.status for outcome in outcomes}


def texts(settings, places=()):
    """Every passage of a small index, as a search finds them."""
    with closing(Library.open(settings, places)) as library:
        return {passage.text for passage in asyncio.run(library.search("late fee rate lock")).passages}


def files_of(settings):
    return {path: path.stat().st_mtime_ns for path in settings.home.rglob("*.json*")}


@pytest.fixture
def docs(settings, tmp_path):
    write("docs/late.md", LATE)
    write("docs/locks/lock.txt", LOCK)
    assert statuses(sync(settings, ["docs"])) == {"late.md": "added", "lock.txt": "added"}
    return tmp_path / "docs"


def test_the_index_follows_the_folder(settings, docs):
    write("docs/late.md", "The late fee is 5% of the payment.")
    (docs / "locks/lock.txt").rename("docs/moved.txt")
    assert statuses(sync(settings, ["docs"])) == {
        "late.md": "updated",
        "lock.txt": "removed",
        "moved.txt": "added",
    }
    assert texts(settings) == {"The late fee is 5% of the payment.", LOCK}


def test_the_same_bytes_change_nothing_however_they_are_named(settings, docs):
    before = files_of(settings)
    write("docs/late.md", LATE)
    for targets in (["docs"], [f"{docs}{os.sep}", "docs/locks/../late.md"], ["docs/locks"], ["docs/late.md"]):
        assert set(statuses(sync(settings, targets)).values()) == {"unchanged"}
    assert files_of(settings) == before


def test_settled_files_are_not_hashed_again_yet_an_edit_that_hides_its_time_is_seen(settings, monkeypatch):
    monkeypatch.setattr(files, "SETTLED_NS", -(10**10))
    path = write("late.md", LATE)
    sync(settings, ["late.md"])
    with monkeypatch.context() as patch:
        patch.setattr(files, "file_digest", None)
        assert statuses(sync(settings, ["late.md"])) == {"late.md": "unchanged"}
    times = path.stat()
    write("draft", LATE.replace("4", "5")).replace(path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert statuses(sync(settings, ["late.md"])) == {"late.md": "updated"}


def test_each_file_that_stays_out_is_named_while_the_rest_go_in(settings):
    for name in ("good.MD", "~$good.docx", ".git/config", "photo.png", "bad.docx"):
        write(f"docs/{name}", LATE)
    write("docs/empty.txt", "")
    outcomes = sync(settings, ["docs"])
    assert statuses(outcomes) == {
        "good.MD": "added",
        **dict.fromkeys(["~$good.docx", ".git", "photo.png"], "skipped"),
        **dict.fromkeys(["bad.docx", "empty.txt"], "failed"),
    }
    assert all(outcome.reason for outcome in outcomes if outcome.status != "added")


@pytest.mark.parametrize("content", [b"", bytes(range(256))])
def test_a_file_that_cannot_be_read_today_keeps_its_passages(settings, docs, content):
    write("docs/late.md", content)
    failure = sync(settings, ["docs"])[0]
    assert (failure.status, failure.passages) == ("failed", 1)
    assert texts(settings) == {LATE, LOCK}


def test_a_folder_that_cannot_be_listed_keeps_its_passages(settings, docs, monkeypatch):
    listing = Path.iterdir

    def refuse(path):
        if path.name == "locks":
            raise PermissionError(errno.EACCES, "Permission denied")
        return listing(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    assert statuses(sync(settings, ["docs"])) == {"late.md": "unchanged", "locks": "failed"}
    assert len(list_sources(settings)) == 2


@pytest.mark.parametrize(("folder", "mount_point"), [("docs", False), ("docs", True), ("docs/locks", True)])
def test_an_unmounted_folder_keeps_its_passages(settings, docs, folder, mount_point):
    Path(folder).rename("elsewhere")
    if mount_point:
        Path(folder).mkdir()
    failure = sync(settings, ["docs"])[-1]
    assert failure.status == "failed" and "mounted" in failure.reason
    assert len(list_sources(settings)) == 2


class Missing(Progress):
    def __init__(self):
        self.places = []

    def missing(self, place):
        self.places.append(place)


@pytest.mark.parametrize("by_copying", [False, True])
def test_a_folder_that_has_moved_is_recognised_and_keeps_its_tags(settings, docs, by_copying):
    sync(settings, ["docs"], {"tenant": "acme"})
    if by_copying:
        shutil.copytree(docs, "kb/handbook")
        shutil.rmtree(docs)
    else:
        os.renames(docs, "kb/handbook")
        Path("kb/handbook/locks/lock.txt").unlink()
    write("kb/handbook/late.md", "The late fee is 5%.")
    sync(settings, ["kb"])
    assert texts(settings) == {"The late fee is 5%.", *[LOCK] * by_copying}
    assert {record.tags["tenant"] for record in documents(settings)} == {"acme"}


def test_a_missing_folder_is_reported_and_kept_when_another_is_ingested(settings, docs, monkeypatch):
    shutil.copytree(docs, "twin")
    docs.rename("away")
    # As if `docs` had been on a disk of its own.
    monkeypatch.setattr(moves, "_folders", lambda record: ["0:2"])
    sync(settings, ["twin"], progress=(heard := Missing()))
    assert heard.places == [str(docs)] and len(documents(settings)) == 4


def test_serving_some_paths_hides_the_others_and_deletes_nothing(settings, docs):
    write("docs-private/late.md", "The late fee is secret.")
    sync(settings, ["docs-private"])
    sync(settings, [str(write("upload.md", "A rate lock costs $5."))], always_served=True)
    assert texts(settings, [str(docs)]) == {LATE, LOCK, "A rate lock costs $5."}
    assert len(documents(settings)) == 4


def test_pruning_drops_a_named_file_that_is_deleted_or_emptied(settings):
    paths = [write(name, LATE) for name in ("deleted.md", "emptied.md", "blank.md")]
    sync(settings, [*map(str, paths)])
    paths[0].unlink()
    paths[1].write_text("")
    paths[2].write_text("\n<!-- Withdrawn. -->\n")
    assert {outcome.status for outcome in sync(settings, [*map(str, paths)], prune=True)} == {"removed"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells how a file was opened")
def test_a_file_that_is_written_slowly_keeps_its_old_text_until_it_has_settled(settings, docs, monkeypatch):
    monkeypatch.setattr(files, "SETTLED_NS", 0)
    with (docs / "late.md").open("w") as file:
        print("The late fee is $1", end="", file=file, flush=True)
        assert statuses(sync(settings, ["docs"], settle=True))["late.md"] == "skipped"
        file.write("50.")
    monkeypatch.setattr(files, "SETTLED_NS", 10**12)
    assert statuses(sync(settings, ["docs"], settle=True))["late.md"] == "skipped"
    monkeypatch.setattr(files, "SETTLED_NS", 0)
    sync(settings, ["docs"], settle=True)
    assert texts(settings) == {"The late fee is $150.", LOCK}


@pytest.mark.parametrize(("targets", "has_sizes"), [([], True), (["docs/late.md"], False)])
def test_an_index_that_was_cut_short_is_found_and_read_again(settings, docs, targets, has_sizes):
    if not has_sizes:  # As version 0.2 wrote it.
        next(settings.home.glob("index/shards/*/*.sizes")).unlink()
    verify_index(settings)
    os.truncate(next(settings.home.glob("index/shards/**/payload_storage/page_0.dat")), 100)
    with pytest.raises(RetrievalError, match="damaged"):
        verify_index(settings)
    sync(settings, targets, rebuild=not targets)
    verify_index(settings)
    assert texts(settings) == {LATE, LOCK}


def test_deleting_the_last_file_removes_it(settings, docs):
    shutil.rmtree("docs/locks")
    Path("docs/late.md").unlink()
    assert set(statuses(sync(settings, ["docs"])).values()) == {"removed"}
    assert not list_sources(settings)


@posix
def test_loops_broken_links_and_pipes_are_reported(settings, docs):
    (docs / "locks/up").symlink_to(docs)
    (docs / "late.md").unlink()
    (docs / "late.md").symlink_to("nowhere")
    os.mkfifo(docs / "pipe.txt")
    assert statuses(sync(settings, ["docs"])) == {
        "late.md": "failed",
        "lock.txt": "unchanged",
        "up": "skipped",
        "pipe.txt": "failed",
    }


def test_the_index_is_not_ingested_into_itself(settings, docs):
    assert statuses(sync(settings, ["."]))["home"] == "skipped"


def test_tags_come_from_front_matter_folders_and_the_command_and_then_stay(settings):
    write("kb/fha/2026/tenant=a/x.md", f"---\ntenant: b\nstate: OH\naudience: all\n---\n{LATE}")
    sync(settings, ["kb"], {"audience": "staff"})
    write("kb/new.md", LOCK)
    sync(settings, ["kb"])
    assert [record.tags for _, record in sorted(list_sources(settings).items())] == [
        {
            "folder": "fha",
            "subfolder": "2026",
            "year": "2026",
            "tenant": "a",
            "state": "OH",
            "audience": "staff",
        },
        {"folder": "kb", "audience": "staff"},
    ]


def test_a_changed_tag_moves_the_boundary(settings, docs):
    sync(settings, ["docs"], {"tenant": "a"})
    sync(settings, ["docs/locks"], {"tenant": "b"})
    assert texts(settings.model_copy(update={"filter": "tenant=a"})) == {LATE}


def test_removal_takes_a_folder_but_not_a_name_that_merely_starts_alike(settings, docs):
    with pytest.raises(NotIndexed):
        remove(settings, ["docs/late.md", "docs/lock"])
    assert statuses(remove(settings, ["docs/locks"])) == {"lock.txt": "removed"}
    assert texts(settings) == {LATE}
    assert (docs / "locks/lock.txt").exists()


@pytest.mark.parametrize("fills", ["before", "while saving"])
def test_a_full_disk_leaves_the_last_index_whole(settings, docs, monkeypatch, fills):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write("docs/late.md", "The late fee is 5%.")
    with monkeypatch.context() as patch, pytest.raises(RetrievalError, match="free some space"):
        if fills == "before":
            patch.setattr(
                shutil, "disk_usage", lambda path, usage=shutil.disk_usage: usage(path)._replace(free=0)
            )
        else:
            patch.setattr(os, "fsync", no_space)
        sync(settings, ["docs"])
    assert texts(settings) == {LATE, LOCK}
    assert statuses(sync(settings, ["docs"]))["late.md"] == "updated"


PAUSED_INGEST = """
import sys
from ingest.sync import sync
from retrieval.settings import RetrievalSettings
from retrieval.stores.folder import FolderDraft, FolderShelf
from retrieval.writer import IndexWriter

name = sys.argv[2]
owner = {"add": FolderDraft, "publish": FolderShelf, "__exit__": IndexWriter}[name]
step = getattr(owner, name)

def paused(*arguments):
    print("paused", flush=True)
    input()
    setattr(owner, name, step)
    return step(*arguments)

setattr(owner, name, paused)
sync(RetrievalSettings(home=sys.argv[1]), ["docs"])
"""


def ingest_paused_at(step, settings):
    command = [sys.executable, "-c", PAUSED_INGEST, str(settings.home), step]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "paused\n"
    return process


@pytest.mark.parametrize(("step", "published"), [("add", False), ("publish", False), ("__exit__", True)])
def test_a_killed_ingest_leaves_one_whole_index_or_the_other(settings, docs, step, published):
    write("docs/late.md", "The late fee is 5%.")
    (docs / "locks/lock.txt").unlink()
    with ingest_paused_at(step, settings) as process:
        process.kill()
    assert texts(settings) == ({"The late fee is 5%."} if published else {LATE, LOCK})
    sync(settings, ["docs"])
    assert texts(settings) == {"The late fee is 5%."}


def test_a_second_ingest_waits_and_both_take_effect(settings):
    write("docs/late.md", LATE)
    write("other/lock.md", LOCK)
    with ingest_paused_at("publish", settings) as first:

        class Release(Progress):
            def waiting(self):
                first.communicate("\n")

        sync(settings, ["other"], progress=Release())
        assert first.returncode == 0
    assert texts(settings) == {LATE, LOCK}
