"""A model file that is lost or cut short."""

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save

from retrieval import model_cache
from retrieval.errors import RetrievalError

FILES = {"config.json": b'{"layers": 6}', "model.safetensors": save({"weight": np.ones(50)})}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(model_cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")


def build(folder):
    for name, content in FILES.items():
        (folder / name).write_bytes(content)


def cut(path):
    path.write_bytes(path.read_bytes()[:-3])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("spoil", [cut, lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_a_damaged_file_is_prepared_again(name, spoil):
    spoil(model_cache.prepared("a/model", build) / name)
    assert (model_cache.prepared("a/model", build) / name).read_bytes() == FILES[name]


@pytest.mark.parametrize("name", FILES)
def test_a_cache_of_the_first_release_is_kept_if_whole_and_mended_if_not(name):
    folder = model_cache.prepared("a/model", build)
    (folder / model_cache.SIZES).unlink()
    assert model_cache.prepared("a/model", lambda _: pytest.fail("prepared again")) == folder
    (folder / model_cache.SIZES).unlink()
    cut(folder / name)
    assert (model_cache.prepared("a/model", build) / name).read_bytes() == FILES[name]


@pytest.mark.parametrize("name", FILES)
def test_a_download_that_was_cut_short_is_fetched_again(tmp_path, monkeypatch, name):
    def download(_, allow_patterns, force_download):
        if force_download:
            build(tmp_path)
        return tmp_path

    build(tmp_path)
    cut(tmp_path / name)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert (model_cache.fetch("a/model", list(FILES)) / name).read_bytes() == FILES[name]


def test_a_damaged_file_in_the_users_own_folder_is_named(tmp_path):
    build(tmp_path)
    cut(tmp_path / "model.safetensors")
    with pytest.raises(RetrievalError, match=r"model\.safetensors is damaged"):
        model_cache.fetch(str(tmp_path), list(FILES))
