"""Tesseract's English model: from a folder that the user names, an installed Tesseract, or its makers."""

import os
from functools import cache
from pathlib import Path

import httpx

from retrieval.model_cache import prepared

FILE = "eng.traineddata"
URL = f"https://github.com/tesseract-ocr/tessdata_fast/raw/4.1.0/{FILE}"
INSTALLED = ("/usr/share/tesseract-ocr/5/tessdata", "/usr/share/tessdata", "/opt/homebrew/share/tessdata")
MISSING = "the OCR model would not download: install Tesseract, or point TESSDATA_PREFIX at its data"


@cache
def ocr_folder() -> Path | None:
    for folder in filter(None, [os.environ.get("TESSDATA_PREFIX"), *INSTALLED]):
        if Path(folder, FILE).is_file():
            return Path(folder)
    try:
        return prepared("tesseract/eng", _download)
    except httpx.HTTPError:
        return None


def _download(folder: Path) -> None:
    (folder / FILE).write_bytes(httpx.get(URL, follow_redirects=True, timeout=30).raise_for_status().content)
