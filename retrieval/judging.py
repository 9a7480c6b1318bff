"""Reading a question beside its shortlist: every passage with the reranker, the finalists closely."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from retrieval.models.reranker import Reranker
from retrieval.models.similarity import Similarity
from retrieval.question import Question
from retrieval.ranking import Candidate, for_reranking
from retrieval.sentences import statements, without_prompts
from retrieval.types import Passage
from retrieval.weights import Signals
from retrieval.words import Scores, carries_meaning, letter_overlap, plain, terms

CONTENDERS, FINALISTS, READ_AGAIN = 8, 3, 4
# In log odds: a passage that trails the best by more hardly ever wins, so it is spared the next step.
CONTENDERS_WITHIN, FINALISTS_WITHIN = 5.0, 4.0
SENTENCES_READ = 8
WORDS_WEIGHED = 12
OPENING_WORDS = 16


@dataclass(frozen=True)
class Judges:
    """The models that read a question beside a few passages. They always run on this machine."""

    reranker: Reranker
    second_reranker: Reranker | None
    """Three times as slow, and much better with a caller's own words."""
    similarity: Similarity


def heading_likenesses(similarity: Similarity, question: Question, candidates: Sequence[Candidate]) -> Scores:
    return similarity.each(question.whole, [_subject(each.passage) for each in candidates])


def judged(
    judges: Judges, question: Question, shortlist: Sequence[Candidate], weights: Signals
) -> list[Candidate]:
    """The shortlist with all the signals of its final order. `weights` only choose the finalists."""
    least = shortlist[0].passage.score - CONTENDERS_WITHIN
    contenders = [each for each in shortlist[:CONTENDERS] if each.passage.score >= least]
    logits = judges.reranker.scores(
        question.whole, [for_reranking(question, each.passage) for each in contenders]
    )
    likenesses = heading_likenesses(judges.similarity, question, contenders)
    marks: list[Signals] = [
        {"reranker": logit, "reranker_above_zero": max(logit, 0), "heading": likeness}
        for logit, likeness in zip(logits, likenesses, strict=True)
    ]
    candidates = _marked(shortlist, marks)
    candidates.sort(key=lambda each: -each.score(weights))
    least = candidates[0].score(weights) - FINALISTS_WITHIN
    finalists = [each for each in candidates[:FINALISTS] if each.score(weights) >= least]
    readings = [_close_reading(judges.similarity, question.whole, each.passage) for each in finalists]
    return _marked(candidates, readings)


def with_second_opinion(
    reranker: Reranker, question: Question, ranked: Sequence[Candidate]
) -> list[Candidate]:
    least = ranked[0].passage.score - FINALISTS_WITHIN
    read = [each for each in ranked[:READ_AGAIN] if each.passage.score >= least]
    texts = [for_reranking(question, each.passage) for each in read]
    return _marked(ranked, [{"second_opinion": each} for each in reranker.scores(question.whole, texts)])


def _marked(candidates: Sequence[Candidate], marks: Sequence[Signals]) -> list[Candidate]:
    """Only the first candidates were read. The others get the worst marks, which keeps them behind."""
    worst = {name: min(each[name] for each in marks) for name in marks[0]}
    return [
        each.with_signals(mark) for each, mark in zip(candidates, chain(marks, repeat(worst)), strict=False)
    ]


def _subject(passage: Passage) -> str:
    """A passage with no heading mostly says what it is about in its first words."""
    return passage.heading.rpartition(" > ")[2] or " ".join(passage.text.split()[:OPENING_WORDS])


def _close_reading(similarity: Similarity, question: str, passage: Passage) -> Signals:
    similarity, sentences = similarity.with_stored([passage]), statements(passage)
    if len(sentences) > SENTENCES_READ:
        likeliest = np.argsort(-letter_overlap(question, sentences), kind="stable")[:SENTENCES_READ]
        sentences = [sentences[n] for n in likeliest]
    words = list(dict.fromkeys(filter(carries_meaning, plain(question).split())))[-WORDS_WEIGHED:] or [
        question
    ]
    importance = similarity.importance(words, question)
    # A word is covered if the passage has it, or has a sentence that means much the same.
    implied = similarity.nearest(words, [*sentences, _subject(passage)]).clip(0, 1)
    return {
        "best_sentence": float(similarity.each(question, sentences).max()),
        "gist": similarity.together(question, sentences),
        "coverage": float(
            importance @ np.maximum(_held(words, without_prompts(passage.titled_text)), implied)
        ),
        "sentence_coverage": max(float(importance @ _held(words, sentence)) for sentence in sentences),
    }


def _held(words: Sequence[str], text: str) -> Scores:
    return np.array([terms(word) <= terms(text) for word in words], float)
