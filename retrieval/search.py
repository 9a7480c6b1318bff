"""The blocking stages of a search: asking the store, and judging what it gave."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING

from retrieval import confidence, judging, names, ranking, verdict
from retrieval.codes import with_code_terms, with_heard_codes
from retrieval.filters import Scope
from retrieval.follow_ups import Context
from retrieval.judging import Judges
from retrieval.models import sentence_vectors
from retrieval.models.embedders import Embedder
from retrieval.question import Question, in_light_of
from retrieval.ranking import Candidate, Found
from retrieval.stories import shorter_readings
from retrieval.types import Evidence, Hits
from retrieval.weights import Weights, log_odds

if TYPE_CHECKING:
    from retrieval.stores.snapshot import Snapshot

HITS = 30
CONTEXT_HITS = 12
LEADING_HITS = 2


def retrieve(
    snapshot: Snapshot, embedder: Embedder, question: Question, scope: Scope, beside: Executor
) -> Found:
    """Ask once more if what came back shows that the question should be put another way."""

    def nearest(text: str) -> Hits:
        return snapshot.nearest(embedder.question(text).tolist(), scope, HITS)

    def ask(question: Question, dense: Hits | None = None) -> Found:
        """The queries by words run `beside` the embedding, so that a distant server costs one round trip."""
        texts = (with_heard_codes(question.whole), *map(with_code_terms, (question.earlier, question.latest)))
        by_words = {
            text: beside.submit(snapshot.matching, text, scope, HITS) for text in dict.fromkeys(texts)
        }
        dense = nearest(question.whole) if dense is None else dense
        bm25, earlier, latest = (by_words[text].result() for text in texts)
        return Found(question, dense, bm25, earlier, latest)

    if shorter := shorter_readings(question.text):
        # The question in a story is the part of it that comes nearest to some passage.
        readings = [question.text, *shorter]
        hits = dict(zip(readings, beside.map(nearest, readings), strict=True))
        text = max(readings, key=lambda text: hits[text][0][1] if hits[text] else 0)
        before = question.before if text == question.text else (question.text,)
        found = ask(replace(question, text=text, whole=text, before=before), hits[text])
    else:
        found = ask(question)
    context = _context(found)
    revised = in_light_of(found.question, context)
    if (revised.whole, revised.earlier) != (found.question.whole, found.question.earlier):
        found = ask(revised, found.dense if revised.whole == found.question.whole else None)
    size = snapshot.contents(scope).passages
    closest = sentence_vectors.closest(embedder, revised.whole, found.passages)
    return replace(
        found, question=revised, collection_size=size, families=tuple(context.families), closest=closest
    )


def _context(found: Found) -> Context:
    lists = (found.bm25, found.dense, found.latest)
    near = {passage.id: passage for hits in lists for passage, _ in hits[:CONTEXT_HITS]}
    leading = [passage for hits in lists[:2] for passage, _ in hits[:LEADING_HITS]]
    return Context(list(near.values()), leading, names.learn(found.passages))


def before_reranking(judges: Judges, found: Found, shortlist: Sequence[Candidate]) -> list[Candidate]:
    """The shortlist with the one signal that a first guess can afford."""
    (likeness,) = judging.heading_likenesses(judges.similarity, found.question, shortlist[:1])
    return [shortlist[0].with_signals({"heading": likeness}), *shortlist[1:]]


def first_guess(judges: Judges, found: Found, shortlist: Sequence[Candidate], weights: Weights) -> Evidence:
    """All that a language model needs, before the reranker has run."""
    if not shortlist:
        return Evidence("no_match")
    signals = confidence.measure(found, before_reranking(judges, found, shortlist))
    chance = confidence.chance(log_odds(signals, weights.first_guess))
    passages = tuple(each.passage for each in shortlist)
    return Evidence("found", passages, confidence=chance, names=found.question.names)


def conclude(judges: Judges, found: Found, shortlist: Sequence[Candidate], weights: Weights) -> Evidence:
    if not shortlist:
        return Evidence("no_match")
    question, reading = found.question, weights.first_reading
    ranked = ranking.in_order(
        question, judging.judged(judges, question, shortlist, reading.ranking), reading.ranking
    )
    if judges.second_reranker and verdict.is_in_doubt(confidence.measure(found, ranked), reading):
        reading = weights.second_reading
        ranked = ranking.in_order(
            question, judging.with_second_opinion(judges.second_reranker, question, ranked), reading.ranking
        )
    return verdict.decide(judges.similarity, found, ranked, confidence.measure(found, ranked), reading)
