"""The user's cache of prepared models, shared by every home."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from retrieval.errors import RetrievalError

CACHE_FORMAT = 1


def prepared(name: str, build: Callable[[Path], None]) -> Path:
    """The cached folder `name`, which `build` fills once. An interrupted build leaves nothing behind."""
    root = user_cache_path("voice-rag", appauthor=False) / f"models-v{CACHE_FORMAT}"
    folder = root / "".join(c if c.isalnum() or c in "-._" else "--" for c in name)
    if folder.is_dir():
        return folder
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            print(f"Preparing {name} (first use only)", file=sys.stderr)
            draft = Path(tempfile.mkdtemp(dir=root, prefix=".draft-"))
            try:
                build(draft)
                draft.chmod(0o755)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def fetch(model: str, patterns: Sequence[str]) -> Path:
    """A folder with the model's files: `model` itself if it is a folder, else a download from the hub."""
    if Path(model).expanduser().is_dir():
        return Path(model).expanduser()
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=list(patterns)))
    except Exception as error:
        raise RetrievalError(
            f"Cannot download the model {model} ({type(error).__name__}): check its name and the network, "
            "or name a folder that holds it."
        ) from error
