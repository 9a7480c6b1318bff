"""What every store must do as documents change."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from retrieval.errors import RetrievalError
from retrieval.library import Library, has_documents
from retrieval.writer import BATCH, IndexWriter, list_sources
from tests.retrieval.conftest import texts, until
from tests.retrieval.documents import index, one, put


async def test_a_running_library_follows_additions_updates_and_removals(settings, opened):
    library = opened(settings)
    assert library.is_empty
    assert not has_documents(settings)
    for text in ("The office opens at nine.", "The office opens at ten."):
        before = library.generation
        index(settings, one(text))
        await until(lambda: library.generation != before)  # noqa: B023
        assert await texts(library) == [text]
    assert has_documents(settings)
    with IndexWriter(settings) as writer:
        writer.remove("note.md")
        writer.publish()
    await until(lambda: library.is_empty)
    assert await texts(library) == []


async def test_an_unpublished_draft_is_never_seen(settings, opened):
    index(settings, one("Old."))
    with IndexWriter(settings) as writer:
        put(writer, "note.md", {str(n): "New." for n in range(BATCH + 1)})
        put(writer, "note.md", {"Note": "Newer."})
        assert await texts(opened(settings)) == ["Old."]
    index(settings, one("Other.", "other.md"))
    assert await texts(opened(settings)) == ["Old.", "Other."]


async def test_the_last_put_of_a_source_wins(settings, opened):
    with IndexWriter(settings) as writer:
        put(writer, "note.md", {"Note": "First."})
        put(writer, "note.md", {"Note": "Second."})
        put(writer, "empty.md", {})
        writer.publish()
    assert await texts(opened(settings)) == ["Second."]


async def test_only_a_change_publishes(settings, opened):
    index(settings, one("Kept."))
    with IndexWriter(settings) as writer:
        writer.touch(writer.sources["note.md"])
        assert not writer.publish()
    with IndexWriter(settings) as writer:
        writer.touch(replace(writer.sources["note.md"], size=2**62 + 1))
        assert writer.publish()
    assert list_sources(settings)["note.md"].size == 2**62 + 1
    assert await texts(opened(settings)) == ["Kept."]


def test_a_second_ingest_waits_and_keeps_the_first_ones_work(settings):
    waiting = Event()

    def second():
        with IndexWriter(settings, on_wait=waiting.set) as writer:
            put(writer, "second.md", {"Note": "Second."})
            writer.publish()

    with ThreadPoolExecutor(1) as pool, IndexWriter(settings) as writer:
        done = pool.submit(second)
        assert waiting.wait(60)
        put(writer, "first.md", {"Note": "First."})
        writer.publish()
    done.result()
    assert set(list_sources(settings)) == {"first.md", "second.md"}


async def test_another_encoder_is_refused_until_a_rebuild(settings, opened, endpoint_settings):
    index(settings, one("Kept."))
    changed = settings.model_copy(update=endpoint_settings)
    for refused in (Library.open, index):
        with pytest.raises(RetrievalError, match="voice-rag ingest --rebuild"):
            refused(changed)
    with IndexWriter(changed, rebuild=True) as writer:
        writer.publish()
    assert await texts(opened(changed)) == ["Kept."]


async def test_the_operators_filter_bounds_the_whole_library(settings, opened):
    index(settings, one("Ours.", "a/note.md") | one("Theirs.", "b/note.md"))
    library = opened(settings.model_copy(update={"filter": "source=a/"}))
    assert await texts(library) == ["Ours."]
    assert await texts(library.scoped({"source": "b/"})) == []


async def test_long_passages_stay_within_the_word_budget(settings, opened):
    index(settings, {"long.md": ({}, {str(n): "The escrow account pays the tax. " * 35 for n in range(8)})})
    library = opened(settings)
    evidence = await library.search("What pays the tax?")
    assert 0 < sum(len(each.titled_text.split()) for each in evidence.passages) <= 800
