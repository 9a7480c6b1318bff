"""LlamaIndex's default pipeline on a folder of PDFs: pypdf, its splitter and its in-memory index, saved.

    python -m benchmarks.ingest_baseline FOLDER float32|int8

`float32` runs the embedding model as published, the way LlamaIndex's Hugging Face embedding does (batches of
ten, cut at 256 tokens), but on ONNX Runtime. `int8` lends it voice-rag's own faster runner. Sentences are
split by blingfire, since NLTK refuses its data files as uv installs them. pypdf is called as
LlamaIndex's PDF reader calls it, since that reader's package would hold pandas back.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from livekit import blingfire
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.node_parser import SentenceSplitter
from pypdf import PdfReader
from tokenizers import Tokenizer, Truncation

from retrieval.model_cache import fetch
from retrieval.models.embedders import LocalEmbedder
from retrieval.settings import RetrievalSettings

PUBLISHED = "Xenova/all-MiniLM-L6-v2"

Embed = Callable[[list[str]], list[list[float]]]


class Embedding(BaseEmbedding):
    embed: Embed

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return self.embed(texts)

    def _get_text_embedding(self, text: str) -> list[float]:
        return self.embed([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return self.embed([query])[0]

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self.embed([query])[0]


def float32() -> Embed:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    folder = fetch(PUBLISHED, ["tokenizer.json", "onnx/model.onnx"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    session = onnxruntime.InferenceSession(folder / "onnx" / "model.onnx", options)

    def embed(texts: list[str]) -> list[list[float]]:
        rows = [
            tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=Truncation(256)).ids
            for text in texts
        ]
        ids = np.array([[*row, *[0] * (max(map(len, rows)) - len(row))] for row in rows], np.int64)
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        return list(((states * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)).tolist())

    return embed


def int8() -> Embed:
    embedder = LocalEmbedder(RetrievalSettings().embedding_model)
    return lambda texts: embedder.passages(texts).tolist()


def default_splitter() -> SentenceSplitter:
    return SentenceSplitter(
        chunking_tokenizer_fn=lambda text: [
            f"{line} " for line in blingfire.text_to_sentences(text).split("\n")
        ]
    )


def main() -> None:
    folder, weights = sys.argv[1:]
    pages = [
        Document(text=page.extract_text(), metadata={"page_label": str(number), "file_path": str(path)})
        for path in sorted(Path(folder).glob("*.pdf"))
        for number, page in enumerate(PdfReader(path).pages, 1)
    ]
    index = VectorStoreIndex.from_documents(
        pages,
        transformations=[default_splitter()],
        embed_model=Embedding(embed={"float32": float32, "int8": int8}[weights]()),
    )
    with TemporaryDirectory() as saved:
        index.storage_context.persist(saved)
    print(json.dumps({"passages": len(index.docstore.docs)}))


if __name__ == "__main__":
    main()
