"""The two blocking stages of a search: asking the store, and ranking what it gave."""

from concurrent.futures import Executor
from typing import TYPE_CHECKING

from retrieval import ranking
from retrieval.codes import as_written, with_code_terms, with_heard_codes
from retrieval.filters import Scope
from retrieval.models.embedders import Embedder
from retrieval.models.reranker import Reranker
from retrieval.question import Question
from retrieval.ranking import Found
from retrieval.types import Evidence

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

HITS = 30
FOLLOW_UP_CHECKS = 3


def retrieve(
    snapshot: "Snapshot", embedder: Embedder, question: Question, scope: Scope, beside: Executor
) -> Found:
    """The queries by words run `beside` the embedding, so that a distant server costs one round trip."""
    texts = (
        with_heard_codes(question.whole),
        with_code_terms(question.earlier),
        with_code_terms(question.latest),
    )
    by_words = {text: beside.submit(snapshot.matching, text, scope, HITS) for text in dict.fromkeys(texts)}
    dense = snapshot.nearest(embedder.question(question.whole).tolist(), scope, HITS)
    return Found(dense, *(by_words[text].result() for text in texts))


def rerank(reranker: Reranker, question: Question, found: Found) -> Evidence:
    candidates = ranking.shortlist(question, ranking.fuse(question, found))
    texts = [each.passage.titled_text for each in candidates]
    logits = own = reranker.scores(as_written(question.whole, texts), texts)
    if question.is_follow_up:
        # Words borrowed from the last question would make anything look covered.
        best = [text for _, text in sorted(zip(logits, texts, strict=True), reverse=True)[:FOLLOW_UP_CHECKS]]
        own = reranker.scores(as_written(question.text, best), best)
    return ranking.judge(question, candidates, logits, max(own, default=0))
