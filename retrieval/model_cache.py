"""The user's cache of prepared models, shared by every home."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from retrieval.errors import RetrievalError

CACHE_FORMAT = 1
SIZES = ".sizes"


def prepared(name: str, build: Callable[[Path], None]) -> Path:
    """The cached folder `name`, which `build` fills once, and again if a file is lost or cut short.

    An interrupted build leaves nothing behind.
    """
    root = user_cache_path("voice-rag", appauthor=False) / f"models-v{CACHE_FORMAT}"
    folder = root / "".join(c if c.isalnum() or c in "-._" else "--" for c in name)
    if _is_whole(folder):
        return folder
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not _is_whole(folder):
            why = "its files were damaged" if folder.is_dir() else "first use only"
            print(f"Preparing {name} ({why})", file=sys.stderr)
            draft = Path(tempfile.mkdtemp(dir=root, prefix=".draft-"))
            try:
                build(draft)
                _record_sizes(draft)
                draft.chmod(0o755)
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def fetch(model: str, patterns: Sequence[str]) -> Path:
    """A folder with the model's files: `model` itself if it is a folder, else a download from the hub."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _download(model, patterns, again=False)
        if _damaged(folder, patterns):
            folder = _download(model, patterns, again=True)
    if damaged := _damaged(folder, patterns):
        raise RetrievalError(f"The model file {damaged[0]} is damaged or cut short: replace it.")
    return folder


def _download(model: str, patterns: Sequence[str], again: bool) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=list(patterns), force_download=again))
    except Exception as error:
        raise RetrievalError(
            f"Cannot download the model {model} ({type(error).__name__}): check its name and the network, "
            "or name a folder that holds it."
        ) from error


def _record_sizes(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != SIZES)
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    (folder / SIZES).write_text(json.dumps(sizes), encoding="utf-8")


def _is_whole(folder: Path) -> bool:
    """A folder with no record of its sizes, as the first release left them, is read through once instead."""
    try:
        sizes = json.loads((folder / SIZES).read_bytes())
    except OSError, ValueError:
        if not any(folder.glob("*")) or _damaged(folder, ["**/*"]):
            return False
        with suppress(OSError):  # A cache that is built into an image may be read-only.
            _record_sizes(folder)
        return True
    return all((folder / name).is_file() and (folder / name).stat().st_size == sizes[name] for name in sizes)


def _damaged(folder: Path, patterns: Sequence[str]) -> list[Path]:
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return [path for path in files if path.name != SIZES and not _parses(path)]


def _parses(path: Path) -> bool:
    """Whether the format's own library can read the file. One of another format need only not be empty."""
    import onnx
    from safetensors import safe_open

    try:
        match path.suffix:
            case ".json":
                json.loads(path.read_bytes())
            case ".onnx":
                onnx.load(path, load_external_data=False)
            case ".safetensors":
                safe_open(path, "numpy")
    except Exception:  # Each library has errors of its own.
        return False
    return path.stat().st_size > 0
