"""The model that tells people's names from other words."""

import json
import logging
import shutil
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from string import ascii_lowercase
from threading import Lock
from typing import NamedTuple

from cachetools import cached

# Words that come earlier in the vocabulary, such as "all", are too frequent to be tried as names.
_FIRST_OPEN_RANK = 1500
logger = logging.getLogger(__name__)


class Chances(NamedTuple):
    """That a word is part of the name of a person, of a place, or of something else, such as a firm."""

    person: float
    place: float
    thing: float


class NameModel:
    """A cased tagger. Its vocabulary is in order of frequency, which tells how a word is usually written."""

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        from retrieval.models.transformer import load

        self._model = load(_loadable(model))
        self._tokenizer = Tokenizer.from_str(json.dumps(self._model.description("tokenizer.json"))).compile()
        labels = self._model.description("config.json")["id2label"]
        kinds = [labels[str(number)].rpartition("-")[2] for number in range(len(labels))]
        if "PER" not in kinds:
            raise ValueError("it has no PER label")
        self._columns = [[kind == "PER", kind == "LOC", kind in ("ORG", "MISC")] for kind in kinds]
        self.chances = lru_cache(512)(self._chances)

    def _rank(self, word: str) -> float:
        rank = self._tokenizer.token_to_id(word)
        return float("inf") if rank is None else rank

    def is_common(self, word: str) -> bool:
        """Whether the word, as written, is frequent in English."""
        return self._rank(word) < float("inf")

    def is_usually_capitalised(self, word: str, within: float = 1) -> bool:
        """True of "mark" and "okafor", and false of "hope". A larger `within` lets closer cases pass."""
        if "-" in word:
            return all(self.is_usually_capitalised(part, within) for part in word.split("-"))
        lower, capitalised = self._rank(word.lower()), self._rank(word.capitalize())
        return capitalised <= lower * (within if lower >= _FIRST_OPEN_RANK else 1)

    def is_rare(self, word: str) -> bool:
        """Whether the word is uncommon however it is written: true of "Okafor", and false of "Texas"."""
        return not all(
            self.is_common(part.lower()) or self.is_common(part.title()) for part in word.split("-")
        )

    def is_misspelling(self, word: str) -> bool:
        """Whether a word is one dropped, added or swapped letter away from a common one, as "adress" is."""
        cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
        shorter = (head + rest[1:] for head, rest in cuts if rest)
        swapped = (head + rest[1::-1] + rest[2:] for head, rest in cuts)
        longer = (head + letter + rest for head, rest in cuts for letter in ascii_lowercase)
        return any(map(self.is_common, chain(shorter, swapped, longer)))

    def _chances(self, words: Sequence[str]) -> list[Chances]:
        """For each word or punctuation mark."""
        import numpy as np

        logits = self._model.run(" ".join(words))[1:-1]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = (odds @ self._columns / odds.sum(axis=1, keepdims=True)).tolist()
        found, position = [], 0
        for word in words:
            # A word that did not fit in the model's window is taken for a name.
            found.append(Chances(*chances[position]) if position < len(chances) else Chances(1, 0, 0))
            position += len(self._tokenizer.encode(word, add_special_tokens=False, padding=None).ids)
        return found


def _loadable(model: str) -> str:
    """A folder that holds the model as an ONNX graph."""
    from retrieval.model_cache import fetch, prepared

    def build(target: Path) -> None:
        from retrieval.models.distilbert_graph import convert

        source = fetch(model, ["config.json", "tokenizer.json", "model.safetensors"])
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(source / name, target / name)
        convert(source, target / "model.onnx")

    return str(prepared(f"{model[-100:]}-tagger", build))


@cached({}, lock=Lock())
def load_name_model(model: str) -> NameModel | None:
    """None, with a warning, if it cannot be had. Masking then hides more words, not fewer."""
    try:
        return NameModel(model)
    except Exception as error:
        logger.warning(
            "Traces will hide every capitalised word, since VOICE_RAG_NAME_MODEL (%s) cannot be used: %s",
            model,
            error,
        )
        return None
