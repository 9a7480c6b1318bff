from dataclasses import replace
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ingest.plan import Seen, Unseen, plan
from ingest.targets import canonical, covers

ROOT = canonical("/docs")
FOLDERS = [ROOT, canonical("/docs/a"), canonical("/docs/ab"), canonical("/other")]
FILES = [str(Path(folder, name)) for folder in FOLDERS for name in ("x.md", "y.md")]

disks = st.dictionaries(st.sampled_from(FILES), st.sampled_from("123"))
tag_sets = st.dictionaries(st.sampled_from("kl"), st.sampled_from("vw"))
targets = st.sampled_from(FOLDERS + FILES)
histories = st.lists(st.tuples(disks, targets, tag_sets), max_size=5)


def ingest(indexed, disk, target, tags=None, unreadable=()):
    """The plan, and the index once it is carried out."""
    root = target if target in FOLDERS else ""
    sightings = [Unseen(place, "no") for place in unreadable] + [
        Seen(source, Path(source), digest, root=root)
        for source, digest in disk.items()
        if target in covers(source) and not set(unreadable) & set(covers(source))
    ]
    changes = plan(indexed, [target], sightings, tags or {})
    after = dict(indexed)
    after |= {record.source: replace(record, passages=1) for _, record in changes.read}
    after |= {record.source: record for record in changes.retouch}
    for outcome in changes.settled:
        if outcome.status == "removed":
            del after[outcome.source]
    return changes, after


def replay(history):
    indexed = {}
    for disk, target, tags in history:
        _, indexed = ingest(indexed, disk, target, tags)
    return indexed


@given(histories, disks, targets, tag_sets)
def test_the_target_comes_to_match_the_disk_and_nothing_else_moves(history, disk, target, tags):
    before = replay(history)
    _, after = ingest(before, disk, target, tags)
    for source in FILES:
        if target not in covers(source):
            assert after.get(source) == before.get(source)
        elif source in disk:
            assert after[source].digest == disk[source]
            assert after[source].tags.items() >= tags.items()
        else:
            assert source not in after


@given(histories, disks, targets, tag_sets, st.booleans())
def test_a_second_ingest_changes_nothing_with_or_without_its_tags(history, disk, target, tags, repeat):
    _, once = ingest(replay(history), disk, target, tags)
    changes, twice = ingest(once, disk, target, tags if repeat else {})
    assert twice == once
    assert not changes.read and not changes.retouch


@given(histories, disks, st.sets(targets))
def test_what_cannot_be_read_keeps_its_passages(history, disk, unreadable):
    before = replay(history)
    changes, after = ingest(before, disk, ROOT, unreadable=unreadable)
    held = [source for source in before if unreadable & set(covers(source))]
    assert all(after[source] == before[source] for source in held)
    assert sum(o.passages for o in changes.settled if o.status == "failed") == len(held)


@given(histories, disks)
def test_every_document_is_accounted_for_once(history, disk):
    before = replay(history)
    changes, _ = ingest(before, disk, ROOT)
    reported = [record.source for _, record in changes.read] + [o.source for o in changes.settled]
    assert sorted(reported) == sorted(source for source in {*before, *disk} if ROOT in covers(source))


def test_new_files_take_the_tags_of_their_own_folder_when_its_parent_is_ingested():
    _, a, ab, _ = FOLDERS
    first = dict.fromkeys(FILES[::2], "1")
    indexed = replay([(first, a, {"tenant": "a"}), (first, ab, {"tenant": "b"})])
    _, after = ingest(indexed, dict.fromkeys(FILES, "1"), ROOT)
    assert [after[source].tags.get("tenant") for source in FILES[:6]] == [None, None, "a", "a", "b", "b"]


def test_the_latest_tag_wins_even_on_a_file_that_was_unreadable_when_it_was_given():
    disk = dict.fromkeys(FILES[:2], "1")
    _, indexed = ingest(replay([(disk, ROOT, {"k": "old"})]), disk, ROOT, {"k": "new"}, [FILES[0]])
    _, after = ingest(indexed, disk, ROOT)
    assert [record.tags["k"] for record in after.values()] == ["new", "new"]


def test_a_new_way_of_reading_reads_everything_again(monkeypatch):
    disk = {FILES[0]: "1"}
    indexed = replay([(disk, ROOT, {})])
    monkeypatch.setattr("ingest.plan.READING", "next")
    assert len(ingest(indexed, disk, ROOT)[0].read) == 1
