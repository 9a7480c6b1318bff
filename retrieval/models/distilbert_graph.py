"""A DistilBERT checkpoint as an int8 ONNX graph. It is BERT under other names, without token types."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, save
from safetensors.numpy import load_file

from retrieval.models.bert_graph import CONTRIB, Graph

_LAYER_NORM_EPSILON = 1e-12
_BERT_NAMES = {
    "distilbert.": "",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


def _bert_name(name: str) -> str:
    for own, berts in _BERT_NAMES.items():
        name = name.replace(own, berts)
    return name


def convert(checkpoint: Path, target: Path) -> None:
    """Write a graph that gives each token's logits for a tagger, and its state for any other model."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    weights = {_bert_name(name): value for name, value in load_file(checkpoint / "model.safetensors").items()}
    weights["embeddings.token_type_embeddings.weight"] = np.zeros((2, config["dim"]))
    graph = Graph(weights, _LAYER_NORM_EPSILON)
    x = graph.embeddings()
    for n in range(config["n_layers"]):
        x = graph.layer(x, f"transformer.layer.{n}", config["n_heads"], False)
    if "DistilBertForTokenClassification" in config.get("architectures", ()):
        x = graph.dense(x, "classifier")
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
        for name in ("input_ids", "token_type_ids")
    ]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, None)]
    body = helper.make_graph(graph.nodes, "distilbert", inputs, outputs, graph.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
    save(helper.make_model(body, opset_imports=opsets, ir_version=8), target)
