import json
import subprocess
import sys

import pytest

from tests.ingest.documents import pdf, write
from voice_agent.cli.app import main


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["voice-rag", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_json_is_one_line_a_file_and_one_failure_among_many_exits_1(tmp_path):
    write("docs/bad.pdf", "not a PDF")
    pdf("docs/fees.pdf", [[(72, 100, "The late fee is 4%.")]])
    command = [sys.executable, "-m", "voice_agent", "ingest", "--json", "docs"]
    done = subprocess.run(command, capture_output=True, text=True)
    bad, good = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert (bad["status"], bad["passages"], bad["reason"][:7]) == ("failed", 0, "corrupt")
    assert good == {
        "source": str(tmp_path / "docs/fees.pdf"),
        "status": "added",
        "passages": 1,
        "reason": None,
    }


def test_a_terminal_shows_progress_and_json_stays_clean(run, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    write("fees.md", "The late fee is 4%.")
    status, output, shown = run("ingest", "--json", "fees.md")
    assert (status, json.loads(output)["status"]) == (0, "added")
    assert "Reading fees.md" in shown and "Embedding passages" in shown


def test_documents_are_ingested_listed_rebuilt_and_removed(run):
    assert "Nothing is indexed" in run("docs", "list")[1]
    write("[red]fees.md", "The late fee is 4%.")
    assert run("ingest", "[red]fees.md", "--tag", "state=OH")[:2] == (0, "added    [red]fees.md: 1 passage\n")
    assert run("ingest", "[red]fees.md")[:2] == (0, "1 unchanged; 1 passage.\n")
    assert run("ingest", "--rebuild")[:2] == (0, "Rebuilt the index.\n")
    assert "1  [red]fees.md  [state=OH]" in run("docs", "list")[1]
    assert json.loads(run("docs", "list", "--json")[1])["tags"] == {"state": "OH"}
    status, _, message = run("docs", "remove", "elsewhere/[red]fees.md")
    assert status == 2 and "did you mean" in message
    assert run("docs", "remove", "[red]fees.md")[:2] == (0, "removed  [red]fees.md\n")
    assert run("docs", "list", "--json")[:2] == (0, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest"], "Name what to ingest"),
        (["ingest", ""], "Name what to ingest"),
        (["ingest", "missing"], "not found"),
        (["ingest", "photos"], "No documents in photos"),
        (["ingest", "photos", "--tag", "fha"], "KEY=VALUE"),
        (["ingest", "photos", "--tag", "source=x"], "another key"),
        (["docs", "remove", "missing"], "not indexed"),
    ],
)
def test_a_mistake_gets_one_line_and_exits_2(run, arguments, cause):
    write("photos/house.png", "x")
    status, _, message = run(*arguments)
    assert status == 2
    assert cause in message and message.count("\n") == 1
