"""A BERT checkpoint as a fused int8 ONNX graph over one unpadded sequence."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save
from safetensors.numpy import load_file

CONTRIB = "com.microsoft"
# Seven bits: eight overflow the 16-bit sums of x86 processors that lack VNNI.
WEIGHT_RANGE = 63


class Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.weights = {
            name.removeprefix("bert."): value.astype(np.float32) for name, value in weights.items()
        }
        self.epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any], domain: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def pair(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, x: str, name: str) -> str:
        weight, bias = self.pair(name)
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-8) / np.float32(WEIGHT_RANGE)
        rounded = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, rounded, scale, "", bias, domain=CONTRIB)

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        return self.op("LayerNormalization", self.op("Add", x, skip), *self.pair(name), epsilon=self.epsilon)

    def embeddings(self) -> str:
        words, kinds, places = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "token_type", "position")
        )
        word = self.op("Cast", self.op("Gather", words.astype(np.float16), "input_ids"), to=TensorProto.FLOAT)
        place = self.op("Slice", places, np.array([0]), self.op("Shape", "input_ids", start=1))
        rest = self.op("Add", self.op("Gather", kinds, "token_type_ids"), place)
        return self.add_and_norm(word, rest, "embeddings.LayerNorm")

    def layer(self, x: str, name: str, heads: int, first_token_only: bool) -> str:
        key, value = (self.dense(x, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only:
            x = self.op("Gather", x, np.array([0]), axis=1)
        query = self.dense(x, f"{name}.attention.self.query")
        attended = self.op("MultiHeadAttention", query, key, value, domain=CONTRIB, num_heads=heads)
        return self.after_attention(attended, x, name)

    def after_attention(self, attended: str, x: str, name: str) -> str:
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        x = self.add_and_norm(mixed, x, f"{name}.attention.output.LayerNorm")
        wide = self.op("FastGelu", self.dense(x, f"{name}.intermediate.dense"), domain=CONTRIB)
        return self.add_and_norm(self.dense(wide, f"{name}.output.dense"), x, f"{name}.output.LayerNorm")


def convert(checkpoint: Path, target: Path) -> None:
    """Write a graph that gives a classifier's logits, or any other model's token states."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    graph = Graph(load_file(checkpoint / "model.safetensors"), config["layer_norm_eps"])
    classifies, layers = "classifier.weight" in graph.weights, config["num_hidden_layers"]
    x = graph.embeddings()
    for n in range(layers):
        x = graph.layer(
            x, f"encoder.layer.{n}", config["num_attention_heads"], classifies and n == layers - 1
        )
    if classifies:
        weight, bias = graph.pair("pooler.dense")
        x = graph.op("Tanh", graph.op("Gemm", graph.op("Flatten", x), weight, bias, transB=1))
        x = graph.op("Gemm", x, *graph.pair("classifier"), transB=1)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
        for name in ("input_ids", "token_type_ids")
    ]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, None)]
    body = helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
    save(helper.make_model(body, opset_imports=opsets, ir_version=8), target)
