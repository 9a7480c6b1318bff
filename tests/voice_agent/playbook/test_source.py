"""The playbook in force follows its file."""

import logging
import queue
from contextlib import ExitStack, closing
from logging.handlers import QueueHandler

import pytest

from voice_agent.errors import UsageError
from voice_agent.playbook import source
from voice_agent.playbook.source import PlaybookSource
from voice_agent.settings import Settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "playbook.yaml"


@pytest.fixture
def follow(path, monkeypatch):
    monkeypatch.setattr(source, "POLL_SECONDS", 0.005)
    with ExitStack() as sources:
        yield lambda: sources.enter_context(closing(PlaybookSource(Settings(playbook=path))))


@pytest.fixture
def next_report(caplog):
    """Waits for what the source logs next."""
    records = queue.Queue()
    caplog.set_level(logging.INFO, source.logger.name)
    source.logger.addHandler(handler := QueueHandler(records))
    yield lambda: records.get(timeout=20).getMessage()
    source.logger.removeHandler(handler)


def save(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def test_a_mistake_leaves_the_last_good_version_in_force_until_it_is_mended(path, follow, next_report):
    save(path, "name: First")
    playbooks = follow()
    first = playbooks.current(sample=False)

    save(path, "name: Second\ngreting: Hi")
    assert "line 2" in next_report()
    assert playbooks.current(sample=False) is first

    save(path, "name: Third")
    report, third = next_report(), playbooks.current(sample=False)
    assert third.name == "Third" and third.version != first.version and third.version in report


def test_a_deleted_file_leaves_its_last_version_in_force(path, follow, next_report):
    save(path, "name: First")
    playbooks = follow()
    path.unlink()
    assert "Cannot read" in next_report()
    assert playbooks.current(sample=False).name == "First"


@pytest.mark.parametrize(
    ("saved", "cause"),
    [(None, "VOICE_RAG_PLAYBOOK"), (b"nme: A", "line 1"), (b"#" * (source.LARGEST_BYTES + 1), "over 512 KB")],
    ids=["missing", "mistaken", "too large"],
)
def test_a_bad_playbook_stops_the_start(path, follow, saved, cause):
    if saved:
        path.write_bytes(saved)
    with pytest.raises(UsageError, match=cause):
        follow()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_is_read(path, follow, encoding):
    path.write_bytes("name: Café €\r\ngreeting: “Hello”\r\n".encode(encoding))
    playbook = follow().current(sample=False)
    assert (playbook.name, playbook.greeting) == ("Café €", "Hello")


def test_the_samples_playbook_serves_only_the_sample_and_yields_to_settings(path, follow):
    playbooks = PlaybookSource(Settings(greeting="Hi."))
    assert playbooks.current(sample=True).answers and playbooks.current(sample=True).greeting == "Hi."
    assert not playbooks.current(sample=False).answers
    save(path, "name: Mine")
    assert follow().current(sample=True).name == "Mine"
