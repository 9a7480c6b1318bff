"""The sentences that best answer a question."""

import re
from collections.abc import Sequence

from retrieval.models.reranker import Reranker
from retrieval.types import Evidence, Message, Quote


def choose(reranker: Reranker, question: str, evidence: Evidence, history: Sequence[Message]) -> Quote | None:
    options = [(s, p) for p in evidence.passages[:2] for s in re.split(r"(?<=[.?!]) (?=[A-Z])|\n", p.text)]
    scores = reranker.scores(question, [s for s, _ in options])
    text, passage = options[scores.index(max(scores))]
    return Quote(" ".join(text.split()[:60]), passage)
