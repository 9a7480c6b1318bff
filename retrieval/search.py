"""From a question to its passages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from retrieval.codes import as_written, join_letters
from retrieval.filters import Scope
from retrieval.models.embedders import Embedder
from retrieval.models.reranker import Reranker
from retrieval.stores.snapshot import Snapshot
from retrieval.types import Evidence, Message, Passage


def gather(
    snapshot: Snapshot, embedder: Embedder, question: str, history: Sequence[Message], scope: Scope
) -> list[Passage]:
    texts = [join_letters(question)]
    if history:
        texts.append(" ".join([*(line.text for line in history[-4:]), texts[0]]))
    total: dict[str, float] = defaultdict(float)
    passages = {}
    for text, vector in zip(texts, embedder.questions(texts).tolist(), strict=True):
        for hits, weight in (
            (snapshot.nearest(vector, scope, 30), 1.0),
            (snapshot.matching(text, scope, 30), 0.5),
        ):
            scores = np.array([score for _, score in hits])
            for passage, score in hits:
                passages[passage.id] = passage
                total[passage.id] += weight * float((score - scores.min()) / (scores.std() + 1e-6))
    return [
        replace(passages[key], score=total[key]) for key in sorted(total, key=lambda key: -total[key])[:8]
    ]


def rank(reranker: Reranker, question: str, history: Sequence[Message], passages: list[Passage]) -> Evidence:
    texts = [passage.titled_text for passage in passages]
    logits = reranker.scores(as_written(join_letters(question), texts), texts)
    ranked = sorted(
        (replace(p, score=p.score + 0.5 * x) for p, x in zip(passages, logits, strict=True)),
        key=lambda p: -p.score,
    )
    found = max(logits, default=-99) > (-8 if history else -4)
    return Evidence("found" if found else "no_match", tuple(ranked[:5]), used_history=bool(history))
