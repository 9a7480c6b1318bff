import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from PIL import Image

from ingest.errors import Unreadable
from ingest.readers import read_file
from ingest.readers.pdf import ocr_model
from retrieval import model_cache


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A machine with no Tesseract and an empty cache, and the folder that stands for the makers' site."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(ocr_model, "URL", f"http://127.0.0.1:{site.server_port}/published")
        monkeypatch.setattr(ocr_model, "INSTALLED", ())
        monkeypatch.setattr(model_cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
        monkeypatch.delenv("TESSDATA_PREFIX", raising=False)
        ocr_model.ocr_folder.cache_clear()
        yield tmp_path
        site.shutdown()
    ocr_model.ocr_folder.cache_clear()


def test_the_model_is_downloaded_when_none_is_installed(makers):
    (makers / "published").write_bytes(b"weights")
    assert (ocr_model.ocr_folder() / "eng.traineddata").read_bytes() == b"weights"


def test_without_the_model_a_scan_fails_with_the_fix(makers):
    Image.new("L", (600, 800), 200).save("scan.pdf")
    with pytest.raises(Unreadable, match="TESSDATA_PREFIX"):
        read_file(Path("scan.pdf"))
