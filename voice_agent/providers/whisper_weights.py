"""Turns a Whisper checkpoint from the hub into an int8 CTranslate2 model, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from retrieval.model_cache import fetch, prepared
from voice_agent.errors import UsageError


def whisper_folder(model: str) -> Path:
    """A folder with `model.bin` and `tokenizer.json`. A ready CTranslate2 model is used as it is."""
    if (Path(model).expanduser() / "model.bin").is_file():
        return Path(model).expanduser()
    return prepared(model, lambda folder: _build(model, folder))


def _build(model: str, folder: Path) -> None:
    source = fetch(model, ["*.json", "model.safetensors", "model.bin", "vocabulary.*"])
    if (source / "model.bin").is_file():
        shutil.copytree(source, folder, dirs_exist_ok=True)
    elif (source / "model.safetensors").is_file() and "num_mel_bins" in (source / "config.json").read_text():
        _convert(source, folder)
    else:
        raise UsageError(
            f"{model} is no Whisper model: set VOICE_RAG_WHISPER_MODEL to one, such as openai/whisper-base."
        )


def _convert(source: Path, folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    weights = {name: w.astype(np.float32) for name, w in load_file(source / "model.safetensors").items()}
    spec = WhisperSpec(
        *(
            config[f"{side}_{size}"]
            for side in ("encoder", "decoder")
            for size in ("layers", "attention_heads")
        )
    )

    def dense(target: Any, prefix: str, *names: str) -> None:
        """Several names are fused into one matrix. Whisper's key projections have no bias."""
        matrices = [weights[f"{prefix}.{name}.weight"] for name in names]
        target.weight = np.concatenate(matrices)
        target.bias = np.concatenate(
            [
                weights.get(f"{prefix}.{n}.bias", np.zeros(len(m), np.float32))
                for n, m in zip(names, matrices, strict=True)
            ]
        )

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    for side, stack in (("model.encoder", spec.encoder), ("model.decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"{side}.layers.{number}"
            dense(layer.self_attention.linear[0], f"{at}.self_attn", "q_proj", "k_proj", "v_proj")
            dense(layer.self_attention.linear[1], f"{at}.self_attn", "out_proj")
            norm(layer.self_attention.layer_norm, f"{at}.self_attn_layer_norm")
            dense(layer.ffn.linear_0, at, "fc1")
            dense(layer.ffn.linear_1, at, "fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            if stack is spec.decoder:
                dense(layer.attention.linear[0], f"{at}.encoder_attn", "q_proj")
                dense(layer.attention.linear[1], f"{at}.encoder_attn", "k_proj", "v_proj")
                dense(layer.attention.linear[2], f"{at}.encoder_attn", "out_proj")
                norm(layer.attention.layer_norm, f"{at}.encoder_attn_layer_norm")
    dense(spec.encoder.conv1, "model.encoder", "conv1")
    dense(spec.encoder.conv2, "model.encoder", "conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights[
        "model.decoder.embed_tokens.weight"
    ]

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json")).compile()
    tokens = {number: token for token, number in tokenizer.get_vocab().items()}
    spec.register_vocabulary([tokens.get(i, f"<|{i}|>") for i in range(config["vocab_size"])])
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copy(source / "tokenizer.json", folder)
