"""Whether one text follows from another, by a natural language inference model."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retrieval.errors import RetrievalError
from retrieval.model_cache import fetch, prepared
from retrieval.models.transformer import load

_DESCRIPTIONS = ["config.json", "tokenizer.json"]


@dataclass(frozen=True)
class Inference:
    """Two chances. What is left of 1 is the chance that the premise does not settle the matter."""

    entailed: float
    contradicted: float


def _converted(name: str) -> str:
    """The folder of a DeBERTa checkpoint's int8 graph. Any other model is loaded as the search's are."""

    def build(target: Path) -> None:
        from retrieval.models.deberta_graph import convert

        source = fetch(name, [*_DESCRIPTIONS, "model.safetensors"])
        convert(source, target / "model.onnx")
        for each in _DESCRIPTIONS:
            shutil.copyfile(source / each, target / each)

    return str(prepared(f"{name[-100:]}-int8", build)) if "deberta" in name.casefold() else name


class EntailmentModel:
    def __init__(self, name: str) -> None:
        self._model = load(_converted(name))
        labels = self._model.description("config.json").get("id2label", {})
        places = {label.casefold(): int(place) for place, label in labels.items()}
        if not {"entailment", "contradiction"} <= places.keys():
            raise RetrievalError(
                f"{name} has no labels for entailment and contradiction: name another model."
            )
        self._places = [places["entailment"], places["contradiction"]]

    def infer(self, premise: str, claim: str) -> Inference:
        logits = self._model.run(premise, claim)
        odds = np.exp(logits - logits.max())
        return Inference(*(odds / odds.sum())[self._places].tolist())


@dataclass(frozen=True)
class Models:
    """The quick model reads every claim. The careful one takes three times as long, and hears the appeals."""

    quick: EntailmentModel
    careful: EntailmentModel
