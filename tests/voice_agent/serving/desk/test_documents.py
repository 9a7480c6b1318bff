"""Uploads and websites, through the real ingest."""

import copy
import socket
import time
from pathlib import Path

import pytest
from sqlalchemy import update

from ingest.limits import TEXT_BYTES
from tests.voice_agent.serving.browser.product import eventually
from tests.voice_agent.serving.desk.conftest import serving
from voice_agent.desk import schema
from voice_agent.serving.desk import documents

PARKING = b"# Parking\n\nVisitors park free for two hours behind the Denver branch.\n"


@pytest.fixture
def home(tmp_path):
    return tmp_path / "own"


@pytest.fixture
def url(runtime, machine, home):
    """A desk whose index is its own, so that the other tests keep the sample."""
    own = copy.copy(runtime)
    own.settings, own.using_sample = runtime.settings.model_copy(update={"home": home}), False
    with serving(own, None) as url:
        yield url


def finished(staff):
    def all_finished():
        tasks = staff.get("api/tasks").json()
        return all(task["state"] in ("done", "failed") for task in tasks) and tasks

    return {task["name"]: task for task in eventually(all_finished)}


def upload(staff, name, content):
    return staff.put("api/uploads", params={"name": name}, content=content)


def test_an_upload_is_indexed_survives_a_bad_replacement_and_is_removed(staff, home):
    assert upload(staff, "../Café: parking.md", PARKING).status_code == 202
    assert finished(staff)["Café- parking.md"]["state"] == "done"
    (document,) = staff.get("api/documents").json()["documents"]
    file = Path(document["source"])
    assert (file.parent, document["passages"], document["removable"]) == (home / "uploads", 1, True)

    upload(staff, file.name, b"   \n")
    assert "empty" in finished(staff)[file.name]["problems"][0]
    assert file.read_bytes() == PARKING
    assert staff.get("api/documents").json()["documents"] == [document]

    assert staff.delete("api/documents", params={"name": str(file.parent)}).status_code == 404
    assert staff.delete("api/documents", params={"name": str(file)}).status_code == 204
    assert (staff.get("api/documents").json()["total"], file.exists()) == (0, False)


def test_an_upload_that_cannot_be_used_is_refused_at_once(staff, monkeypatch, home):
    assert "save it as .docx" in upload(staff, "old.doc", b"x").text
    assert "20 MB" in upload(staff, "huge.txt", bytes(TEXT_BYTES + 1)).text
    assert "too long" in upload(staff, "n" * 300 + ".md", PARKING).text
    assert upload(staff, "endless.md", iter([PARKING])).status_code == 411
    monkeypatch.setattr(documents, "UPLOADS_BYTES", 10)
    assert upload(staff, "parking.md", PARKING).status_code == 507
    assert staff.get("api/tasks").json() == list((home / "uploads").iterdir()) == []


def test_only_a_web_address_is_taken_as_a_site(staff, tmp_path):
    for address in (
        str(tmp_path),
        tmp_path.as_uri(),
        "../docs",
        "ftp://example.com",
        "https://a:b@example.com",
        "",
    ):
        assert staff.post("api/sites", json={"address": address}).status_code == 400, address


def test_a_site_on_the_servers_own_network_is_never_contacted(staff):
    with socket.create_server(("127.0.0.1", 0)) as own:
        address = f"http://127.0.0.1:{own.getsockname()[1]}/"
        assert staff.post("api/sites", json={"address": address}).status_code == 202
        assert finished(staff)[address]["state"] == "failed"
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()
    assert eventually(lambda: staff.get("api/documents").json()["sites"][0]["error"])
    assert staff.delete("api/documents", params={"name": address}).status_code == 204
    assert staff.get("api/documents").json()["sites"] == []


def test_a_site_that_is_due_goes_to_one_reader(machine):
    sites = machine.store.sites
    for name, hours in (("hourly", 1), ("daily", 24), ("by hand", None)):
        sites.add(name, hours)
    machine.run(update(schema.sites).values(last_read=time.time() - 2 * 3600))
    assert (sites.claim_due(), sites.claim_due()) == (["hourly"], [])
