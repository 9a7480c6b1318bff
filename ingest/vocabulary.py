"""The words of a document that a recogniser is likely to get wrong: acronyms, codes, names and jargon."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from math import log1p

from ingest.chunking import Chunk
from retrieval.models.transformer import load
from retrieval.settings import RetrievalSettings

MOST = 30

_ADDRESS = re.compile(r"(?<!\S)\S*(?:[@/_]|\w\.\w\w)\S*")
_CODE = re.compile(r"\b(?:\d{2,4}\([a-z]\)|[A-Z]{1,4}-?\d{1,4}[A-Z]?\b|[A-Z][a-z]+[A-Z][a-z]+\b)")
# After a word in lower case, so that neither a line in capitals nor the start of a sentence counts.
_ACRONYM = re.compile(r"(?:(?<=[a-z,] )|(?<=\())[A-Z]{2,6}(?=s?\b(?![-\d]| [A-Z]{4}))")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})?\b")
_WORD = re.compile(r"(?<![\w'’-])[a-z]{5,20}(?![\w'’-])")
_ENDINGS = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("able", ""),
    ("er", ""),
    ("ers", ""),
]


def common_words(settings: RetrievalSettings) -> Container[str]:
    """A language model gives a token of its own only to frequent words, so its tokens serve as their list."""
    return _tokens(settings.reranker_model if settings.embedding_url else settings.embedding_model)


@cache
def _tokens(model: str) -> frozenset[str]:
    entries = load(model).description("tokenizer.json")["model"]["vocab"]
    return frozenset(
        (entry if isinstance(entry, str) else entry[0]).lstrip("▁Ġ").lower() for entry in entries
    )


def key_terms(chunks: Sequence[Chunk], common: Container[str]) -> dict[str, float]:
    """Terms with weights that grow with use. Callers ask about what headings name, so those count double."""
    headings = "\n".join(dict.fromkeys(piece.heading for piece in chunks))
    text = _ADDRESS.sub("", "\n".join(piece.text for piece in chunks)) + f"\n{headings}" * 2
    words = Counter(_WORD.findall(text))
    short_words = set(re.findall(r"\b[a-z]{2,6}\b", text))
    weights = {word: log1p(count) for word, count in words.items() if count > 1 and _is_rare(word, common)}
    for word in [word for word in weights if word.endswith("s") and word[:-1] in weights]:
        del weights[word]
    for name, count in Counter(_NAME.findall(text)).items():
        if any(_is_rare(word, common) and word not in words for word in name.lower().split()):
            weights[name] = log1p(count)
    for code, count in Counter(_CODE.findall(text)).items():
        weights[code] = 1.5 * log1p(count)
    for acronym, count in Counter(_ACRONYM.findall(text)).items():
        lower = acronym.lower()
        if lower not in short_words and lower.strip("ivx") and (len(acronym) < 4 or _is_rare(lower, common)):
            weights[acronym] = 1.5 * log1p(count)
    return {term: round(weight, 2) for term, weight in Counter(weights).most_common(MOST)}


def _is_rare(word: str, common: Container[str]) -> bool:
    stems = (word.removesuffix(ending) + stem for ending, stem in _ENDINGS if word.endswith(ending))
    return word not in common and not any(stem in common for stem in stems)
