"""A tokenizer and an ONNX model, shared by every thread of the process."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cachetools import cached
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from retrieval.errors import RetrievalError
from retrieval.model_cache import fetch, prepared

Vector = NDArray[np.float32]

MAX_TOKENS = 320
DESCRIPTIONS = ["config.json", "tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json"]
CONVERTERS = {"bert": "bert_graph", "distilbert": "distilbert_graph", "deberta-v2": "deberta_graph"}
READY_GRAPHS = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"]


@cache
def _cores() -> ThreadPoolExecutor:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(count, thread_name_prefix="retrieval-model")


def on_all_cores[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """One sequence a core: no padding, no spinning threads, and no result that depends on its batch."""
    return list(_cores().map(work, items))


def _prepare(model: str, target: Path) -> None:
    source = fetch(model, DESCRIPTIONS)
    if not all((source / name).is_file() for name in DESCRIPTIONS[:2]):
        raise RetrievalError(f"The model {model} lacks config.json or tokenizer.json: name another.")
    for name in DESCRIPTIONS:
        if (source / name).is_file():
            shutil.copyfile(source / name, target / name.replace("/", "-"))
    config = json.loads((source / "config.json").read_bytes())
    converter = CONVERTERS.get(config.get("model_type"))
    is_usual = config.get("hidden_act", "gelu") == "gelu" and (
        converter != "deberta_graph" or config.get("share_att_key")
    )
    if converter and is_usual and (fetch(model, ["model.safetensors"]) / "model.safetensors").is_file():
        import_module(f"retrieval.models.{converter}").convert(source, target / "model.onnx")
        return
    for name in READY_GRAPHS:
        if (graph := fetch(model, [name]) / name).is_file():
            shutil.copyfile(graph, target / "model.onnx")
            return
    raise RetrievalError(
        f"The model {model} is neither BERT in safetensors nor ONNX: name an ONNX export of it."
    )


class Transformer:
    def __init__(self, model: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        local = Path(model).expanduser()
        name = str(local.resolve()) if local.is_dir() else model
        self._folder = prepared(f"{name[-150:]}-onnx", lambda target: _prepare(model, target))
        self.tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            self._folder / "model.onnx",
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is seven times slower.
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def description(self, name: str) -> dict[str, Any]:
        """One of the model's JSON files, or nothing."""
        path = self._folder / name.replace("/", "-")
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}

    def run(self, *texts: str) -> Vector:
        tokens = self.tokenizer.encode(
            texts if len(texts) > 1 else texts[0],
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(MAX_TOKENS),
        )
        feed = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.type_ids,
            "attention_mask": tokens.attention_mask,
        }
        outputs = self._session.run(None, {name: np.array([feed[name]], np.int64) for name in self._inputs})
        return np.asarray(outputs[0][0], np.float32)


@cached({}, lock=Lock())
def load(model: str) -> Transformer:
    return Transformer(model)
