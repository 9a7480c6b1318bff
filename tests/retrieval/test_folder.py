"""The index on disk, when things go wrong."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from retrieval.errors import RetrievalError
from retrieval.library import Library
from retrieval.settings import RetrievalSettings
from retrieval.writer import IndexWriter
from tests.retrieval.conftest import texts
from tests.retrieval.documents import index, one, put

ROOT = Path(__file__).parents[2]
PRELUDE = """
import sys
from retrieval.library import Library, has_documents
from retrieval.writer import IndexWriter, RetrievalSettings, list_sources
settings = RetrievalSettings(home=sys.argv[1])
"""
STOPS_BEFORE_THE_RENAME = """
from retrieval.stores.folder import FolderShelf
from tests.retrieval.documents import index, one
library = Library.open(settings)
FolderShelf.publish = lambda *_: (print("ready", flush=True), sys.stdin.read())
index(settings, one("New."))
"""
CHANGES_NOTHING = """
with IndexWriter(settings) as writer:
    assert not writer.publish()
assert list_sources(settings) and has_documents(settings)
print(*{"llama_index", "onnxruntime", "numpy", "qdrant_client"} & set(sys.modules))
"""


@pytest.fixture
def settings(tmp_path):
    settings = RetrievalSettings(home=tmp_path / "home")
    index(settings, one("Old."))
    return settings


def run(script, settings):
    command = [sys.executable, "-c", PRELUDE + script, settings.home]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def folders(settings, name):
    return [path for path in (settings.home / "index" / name).iterdir() if path.is_dir()]


async def test_a_killed_process_leaves_the_last_index_and_is_cleaned_up_after(settings, opened):
    with run(STOPS_BEFORE_THE_RENAME, settings) as ingest:
        assert ingest.stdout.readline() == "ready\n"
        ingest.kill()
    assert await texts(opened(settings)) == ["Old."]
    assert len(folders(settings, "readers")) == 1
    index(settings, one("Newer."))
    assert len(folders(settings, "shards")) == 1


def test_closing_a_library_deletes_its_copy(settings):
    Library.open(settings).close()
    assert folders(settings, "readers") == []


async def test_a_full_disk_is_named_and_loses_nothing(settings, opened, monkeypatch):
    usage = shutil.disk_usage(settings.home)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
        with pytest.raises(RetrievalError, match="No space left"):
            index(settings, one("New."))
    assert await texts(opened(settings)) == ["Old."]


async def test_on_a_full_disk_the_index_is_searched_from_another(settings, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    (spare := tmp_path / "spare").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spare))
    monkeypatch.setattr(shutil, "disk_usage", lambda disk: usage._replace(free=10**9 if disk == spare else 0))
    with closing(Library.open(settings)) as library:
        assert await texts(library) == ["Old."]
        assert any(spare.iterdir()) and not (settings.home / "index" / "readers").exists()
    assert not any(spare.iterdir())


async def test_publishing_outlasts_a_reader_that_holds_the_catalog(settings, opened, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def refusing(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    index(settings, one("New."))
    assert not refusals and await texts(opened(settings)) == ["New."]


def test_an_ingest_that_changes_nothing_loads_nothing_heavy(settings):
    with run(CHANGES_NOTHING, settings) as ingest:
        assert ingest.stdout.read() == "\n"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace('"format": 1', '"format": 99'),
        lambda text: text.splitlines()[0],
        lambda _: "",
        lambda _: "[]",
    ],
)
async def test_an_unreadable_catalog_names_the_command_that_mends_it(settings, opened, spoil):
    catalog = settings.home / "index" / "catalog.jsonl"
    catalog.write_text(spoil(catalog.read_text()))
    for refused in (Library.open, index):
        with pytest.raises(RetrievalError, match="voice-rag ingest --rebuild"):
            refused(settings)
    with IndexWriter(settings, rebuild=True) as writer:
        assert len(folders(settings, "shards")) == 1
        put(writer, "note.md", {"Note": "Again."})
        writer.publish()
    assert await texts(opened(settings)) == ["Again."]


def test_a_rebuild_with_no_documents_does_not_wipe_an_unreadable_index(settings):
    (settings.home / "index" / "catalog.jsonl").write_text('{"format": 99}')
    with pytest.raises(RetrievalError, match="format 99"), IndexWriter(settings, rebuild=True) as writer:
        writer.publish()
    assert len(folders(settings, "shards")) == 1


def test_a_missing_shard_is_named(settings):
    shutil.rmtree(folders(settings, "shards")[0])
    with pytest.raises(RetrievalError, match="damaged"):
        Library.open(settings)
