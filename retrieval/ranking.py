"""From the stores' hits to the evidence: fusion, the reranker's shortlist, and whether anything matches.

The weights were fitted on the tuning half of benchmarks.retrieval, and are in natural-log odds.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from retrieval.question import Question
from retrieval.types import Evidence, Hits, Passage
from retrieval.versions import date_of, outdated
from retrieval.words import TABLE_ROW, Scores, fitting, letter_overlap, plain, sentences, terms

SHORTLIST = 8
ROWS_RERANKED = 2
MAX_WORDS = 800
LONGEST_PASSAGE_WORDS, EXCERPT_WORDS = 220, 130

DENSE, BM25, LETTERS = 0.7, 0.35, 8.5
NEIGHBOURS, OPENING, OUTDATED = 0.25, 1.8, 7.0
EARLIER, LATEST, FOLLOW_UP, CONTINUITY = 2.2, 1.4, 0.5, 0.4
RERANKER, MATCH_AFTER_RERANKING = 0.39, 0.55
COVERED, COVERED_PER_LOGIT, IN_A_CALL, A_FOLLOW_UP, PER_CONTINUITY = 1.5, 0.53, 0.7, 2.9, 0.9
SAME_SOURCE = 1.5
NEARBY_PASSAGES = 40


@dataclass(frozen=True)
class Found:
    """What the store gave for the question, by meaning and by words, and for the call so far, by words."""

    question: Question
    dense: Hits = field(default_factory=list)
    bm25: Hits = field(default_factory=list)
    earlier: Hits = field(default_factory=list)
    latest: Hits = field(default_factory=list)


@dataclass(frozen=True)
class Candidate:
    """`match` comes from the question, `place` from the passage's document and `history` from the call.

    `continuity` is high where the question and the call point to the same part of a document.
    """

    passage: Passage
    match: float
    place: float
    history: float
    continuity: float


def _standardised(hits: Hits, passages: Sequence[Passage]) -> Scores:
    """Each score above the last hit's, in standard deviations, so that no model's scale matters."""
    scores = np.array([score for _, score in hits] or [0.0])
    least, spread = scores.min(), scores.std() + 1e-6
    by_id = {passage.id: (score - least) / spread for passage, score in hits}
    return np.array([by_id.get(passage.id, 0.0) for passage in passages])


def fuse(found: Found) -> list[Candidate]:
    """Every hit, scored. The call's history picks the part of a document; the question picks within it."""
    question = found.question
    lists = (found.dense, found.bm25, found.earlier, found.latest)
    unique = {passage.id: passage for hits in lists for passage, _ in hits}
    passages = [_excerpt(question.whole, passage) for passage in unique.values()]
    if not passages:
        return []
    dense, bm25, earlier, latest = (_standardised(hits, passages) for hits in lists)
    sources = np.unique([passage.source for passage in passages], return_inverse=True)[1]
    positions = np.array([passage.position for passage in passages])
    nearness = (sources[:, None] == sources) * np.exp(-abs(positions[:, None] - positions) / NEARBY_PASSAGES)
    near_question, near_earlier, near_latest = (
        (nearness * each).max(axis=1) for each in (dense + bm25, earlier, latest)
    )

    letters = letter_overlap(question.whole, [passage.titled_text for passage in passages])
    match = DENSE * dense + BM25 * bm25 + LETTERS * letters
    place = NEIGHBOURS * near_question + OPENING * (positions == 0) * (
        not question.is_follow_up and not question.sides
    )
    place -= OUTDATED * np.array(outdated(question.whole, passages))
    continuity = np.sqrt(near_earlier * near_question)
    # The less a question says, the more its history counts.
    history = (EARLIER * near_earlier + LATEST * near_latest) / (len(terms(question.whole)) + 1)
    history += (
        CONTINUITY * continuity
        + FOLLOW_UP * (question.is_follow_up and not question.is_fragment) * near_earlier
    )
    rows = np.column_stack([match, place, history, continuity]).tolist()
    return [Candidate(passage, *row) for passage, row in zip(passages, rows, strict=True)]


def _excerpt(question: str, passage: Passage) -> Passage:
    """Another program's chunks can be pages long; the stretch that is most like the question stands in."""
    if passage.text.count(" ") < LONGEST_PASSAGE_WORDS:
        return passage
    parts = sentences(" ".join(passage.text.split()))
    best = int(letter_overlap(question, parts).argmax())
    has_short_lead = best > 0 and len(parts[best - 1].split()) < EXCERPT_WORDS // 3
    first, *rest = parts[best - has_short_lead :]
    words = first.split()
    for part in rest:
        if len(words) > EXCERPT_WORDS // 2 and len(words) + len(part.split()) > EXCERPT_WORDS:
            break
        words += part.split()
    return replace(passage, text=" ".join(words[:EXCERPT_WORDS]))


def for_reranking(question: Question, passage: Passage) -> str:
    """A table's other rows would drown the one that answers, so the reranker reads only the likeliest."""
    lines = passage.text.splitlines()
    rows = [line for line in lines if TABLE_ROW.match(line)]
    if len(rows) <= ROWS_RERANKED:
        return passage.titled_text
    unlikely = {
        rows[n] for n in np.argsort(-letter_overlap(question.whole, rows), kind="stable")[ROWS_RERANKED:]
    }
    return replace(passage, text="\n".join(line for line in lines if line not in unlikely)).titled_text


def is_about(side: str, text: str) -> bool:
    bare = side.replace("(", "").replace(")", "").lower()
    return bare in plain(text.replace("(", "")).split() or (bool(terms(side)) and terms(side) <= terms(text))


def best_first(
    question: Question, passages: Sequence[Passage], scores: Sequence[float]
) -> list[tuple[int, float]]:
    """Indexes with final scores. Each side of a comparison leads, and no one document fills the list."""
    order = sorted(range(len(passages)), key=lambda n: -scores[n])
    final = {}
    seen: Counter[str] = Counter()
    for place, n in enumerate(order):
        final[n] = scores[n] - SAME_SOURCE * min(seen[passages[n].source], 3) * (place > 1)
        seen[passages[n].source] += 1
    for side in question.sides:
        about = [n for n in order if is_about(side, f"{date_of(passages[n])} {passages[n].titled_text}")]
        if about:
            best = max(about, key=lambda n: scores[n] + 2 * is_about(side, passages[n].heading))
            final[best] = max(final[best], scores[order[0]] - 0.01)
    return sorted(final.items(), key=lambda pair: -pair[1])


def shortlist(question: Question, candidates: Sequence[Candidate]) -> list[Candidate]:
    scores = [each.match + each.place + each.history for each in candidates]
    order = best_first(question, [each.passage for each in candidates], scores)
    best = [candidates[n] for n, _ in order[:SHORTLIST]]
    return fitting(best, MAX_WORDS, lambda each: len(each.passage.titled_text.split()))


def match_odds(question: Question, logit: float, continuity: float) -> float:
    """Log odds that the documents cover the question. `logit` is the reranker's best for its own words."""
    odds = COVERED + COVERED_PER_LOGIT * logit
    if question.earlier:
        odds += IN_A_CALL + (A_FOLLOW_UP if question.is_follow_up else PER_CONTINUITY * continuity)
    return odds


def judge(
    found: Found, candidates: Sequence[Candidate], logits: Sequence[float], own_logit: float
) -> Evidence:
    """`logits` are for the whole question; `own_logit` is the best for just the words that were said."""
    question = found.question
    if not candidates:
        return Evidence("no_match")
    alone = [
        MATCH_AFTER_RERANKING * each.match + RERANKER * logit + each.place
        for each, logit in zip(candidates, logits, strict=True)
    ]
    scores = [score + each.history for score, each in zip(alone, candidates, strict=True)]
    order = best_first(question, [each.passage for each in candidates], scores)
    passages = [
        replace(candidates[n].passage, score=score, familiarity=candidates[n].history) for n, score in order
    ]
    winner = order[0][0]
    covered = match_odds(question, own_logit, candidates[winner].continuity) > 0
    covered_alone = match_odds(Question(question.text, question.text), own_logit, 0) > 0
    used_history = question.is_follow_up or alone[winner] < max(alone) or covered != covered_alone
    return Evidence("found" if covered else "no_match", tuple(passages), used_history=used_history)
