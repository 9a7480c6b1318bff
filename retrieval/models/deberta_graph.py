"""A DeBERTa-v3 classifier as a fused int8 ONNX graph over one unpadded sequence."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, save
from safetensors.numpy import load_file

from retrieval.models.bert_graph import CONTRIB, Graph

Array = NDArray[Any]


def _distance_buckets(buckets: int, longest: int) -> Array:
    """The signed distance between every two tokens: exact when near, and on a log scale when far."""
    distance: Array = np.arange(longest)[:, None] - np.arange(longest)
    near = buckets // 2
    growth = np.log(np.maximum(np.abs(distance), near) / near) / np.log((longest - 1) / near)
    far = np.minimum(np.ceil(growth * (near - 1)) + near, buckets - 1)
    return np.asarray(np.where(np.abs(distance) <= near, distance, np.sign(distance) * far), np.int32)


class _DebertaGraph(Graph):
    """DeBERTa has no position embeddings. It adds a score for two tokens' distance to their attention."""

    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        super().__init__(
            {name.removeprefix("deberta."): w for name, w in weights.items()}, config["layer_norm_eps"]
        )
        self.heads: int = config["num_attention_heads"]
        self.scale = (3 * config["hidden_size"] / self.heads) ** -0.5
        buckets = config["position_buckets"]
        # A short text uses only the middle rows of each table of distances, so only those are multiplied.
        tokens = self.op("Shape", "input_ids", start=1)
        reach = self.op("Min", tokens, np.array([buckets]))
        self.rows = self.op("Sub", np.array([buckets]), reach), self.op("Add", np.array([buckets]), reach)
        table = _distance_buckets(buckets, config["max_position_embeddings"])
        corner = self.op("Slice", table, np.array([0, 0]), self.op("Concat", tokens, tokens, axis=0))
        columns = self.op("Add", corner, self.op("Cast", reach, to=TensorProto.INT32))
        shape = self.op("Concat", np.array([1, self.heads]), tokens, tokens, axis=0)
        self.from_query = self.op("Expand", columns, shape)
        self.from_key = self.op("Expand", self.op("Transpose", columns), shape)

    def embeddings(self) -> str:
        words = self.weights["embeddings.word_embeddings.weight"]
        scale = np.maximum(np.abs(words).max(axis=1, keepdims=True), 1e-8) / np.float32(127)
        rounded = self.op("Gather", np.round(words / scale).astype(np.int8), "input_ids")
        x = self.op(
            "Mul", self.op("Cast", rounded, to=TensorProto.FLOAT), self.op("Gather", scale, "input_ids")
        )
        return self.op("LayerNormalization", x, *self.pair("embeddings.LayerNorm"), epsilon=self.epsilon)

    def _distance_table(self, projection: str) -> Array:
        """Each distance's embedding after one of a layer's projections, as heads by width by distances."""
        raw = self.weights["encoder.rel_embeddings.weight"]
        gain, shift = self.pair("encoder.LayerNorm")
        spread = np.sqrt(raw.var(axis=1, keepdims=True) + self.epsilon)
        normal = (raw - raw.mean(axis=1, keepdims=True)) / spread * gain + shift
        weight, bias = self.pair(projection)
        projected = (normal @ weight.T + bias) * self.scale
        return np.asarray(projected.reshape(len(raw), self.heads, -1).transpose(1, 2, 0), np.float32)

    def _distance_scores(self, x: str, projection: str, columns: str) -> str:
        by_head = self.op(
            "Transpose", self.op("Reshape", x, np.array([0, 0, self.heads, -1])), perm=[0, 2, 1, 3]
        )
        table = self.op("Slice", self._distance_table(projection), *self.rows, np.array([2]))
        return self.op("GatherElements", self.op("MatMul", by_head, table), columns, axis=3)

    def attend(self, x: str, name: str) -> str:
        names = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (self.dense(x, each) for each in names)
        from_query = self._distance_scores(query, names[1], self.from_query)
        from_key = self._distance_scores(key, names[0], self.from_key)
        bias = self.op("Add", from_query, self.op("Transpose", from_key, perm=[0, 1, 3, 2]))
        return self.op(
            "MultiHeadAttention",
            query,
            key,
            value,
            "",
            "",
            bias,
            domain=CONTRIB,
            num_heads=self.heads,
            scale=self.scale,
        )

    def encoder_layer(self, x: str, name: str, first_token_only: bool) -> str:
        attended = self.attend(x, name)
        if first_token_only:
            x, attended = (self.op("Gather", each, np.array([0]), axis=1) for each in (x, attended))
        return self.after_attention(attended, x, name)


def convert(checkpoint: Path, target: Path) -> None:
    """Write a graph that gives the classifier's logits."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    graph = _DebertaGraph(load_file(checkpoint / "model.safetensors"), config)
    x, layers = graph.embeddings(), config["num_hidden_layers"]
    for n in range(layers):
        x = graph.encoder_layer(x, f"encoder.layer.{n}", first_token_only=n == layers - 1)
    pooled = graph.op("Gemm", graph.op("Flatten", x), *graph.pair("pooler.dense"), transB=1)
    x = graph.op("Gemm", graph.op("Gelu", pooled, domain=CONTRIB), *graph.pair("classifier"), transB=1)
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, None)]
    body = helper.make_graph(graph.nodes, "deberta", inputs, outputs, graph.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
    save(helper.make_model(body, opset_imports=opsets, ir_version=8), target)
