"""The two blocking stages of a search: asking the store, and ranking what it gave."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING

from retrieval import ranking
from retrieval.codes import with_code_terms, with_heard_codes
from retrieval.filters import Scope
from retrieval.models.embedders import Embedder
from retrieval.models.reranker import Reranker
from retrieval.question import Question, in_light_of
from retrieval.ranking import Candidate, Found
from retrieval.types import Evidence

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

HITS = 30
SPELLING_HITS = 10
FOLLOW_UP_CHECKS = 3


def retrieve(
    snapshot: Snapshot, embedder: Embedder, question: Question, scope: Scope, beside: Executor
) -> Found:
    """Ask once more if what came back shows that the question should be put another way."""

    def ask(question: Question) -> Found:
        """The queries by words run `beside` the embedding, so that a distant server costs one round trip."""
        texts = (with_heard_codes(question.whole), *map(with_code_terms, (question.earlier, question.latest)))
        by_words = {
            text: beside.submit(snapshot.matching, text, scope, HITS) for text in dict.fromkeys(texts)
        }
        dense = snapshot.nearest(embedder.question(question.whole).tolist(), scope, HITS)
        return Found(question, dense, *(by_words[text].result() for text in texts))

    found = ask(question)
    texts = [passage.titled_text for hits in (found.bm25, found.dense) for passage, _ in hits[:SPELLING_HITS]]
    revised = in_light_of(question, texts)
    return found if revised == question else ask(revised)


def rerank(reranker: Reranker, found: Found, candidates: Sequence[Candidate]) -> Evidence:
    question = found.question
    texts = [ranking.for_reranking(question, each.passage) for each in candidates]
    logits = own = reranker.scores(question.whole, texts)
    if question.is_follow_up and not question.is_fragment:
        # Words borrowed from the last question would make anything look covered.
        best = [text for _, text in sorted(zip(logits, texts, strict=True), reverse=True)[:FOLLOW_UP_CHECKS]]
        own = reranker.scores(question.text, best)
    return ranking.judge(found, candidates, logits, max(own, default=0))
