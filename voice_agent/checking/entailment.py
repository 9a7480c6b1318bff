"""Whether one text follows from another, by a natural language inference model."""

from dataclasses import dataclass

import numpy as np

from retrieval.errors import RetrievalError
from retrieval.models.transformer import load


@dataclass(frozen=True)
class Inference:
    """Two chances. What is left of 1 is the chance that the premise does not settle the matter."""

    entailed: float
    contradicted: float


class EntailmentModel:
    def __init__(self, name: str) -> None:
        self._model = load(name)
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
