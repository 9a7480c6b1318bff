"""Reading a question beside its shortlist: every passage with the reranker, the finalists closely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.models.reranker import Reranker
from retrieval.models.similarity import Similarity
from retrieval.question import Question
from retrieval.ranking import Candidate, for_reranking
from retrieval.sentences import speakable
from retrieval.types import Passage
from retrieval.weights import Signals
from retrieval.words import Scores, carries_meaning, letter_overlap, plain, terms

FINALISTS = 3
# In log odds: a passage that trails the best by more cannot win, so it is not read closely.
FINALISTS_WITHIN = 4.0
SENTENCES_READ = 8
WORDS_WEIGHED = 12
OPENING_WORDS = 16


@dataclass(frozen=True)
class Judges:
    """The models that read a question beside a few passages. They always run on this machine."""

    reranker: Reranker
    similarity: Similarity


def with_headings(
    similarity: Similarity, question: Question, candidates: Sequence[Candidate]
) -> list[Candidate]:
    likenesses = similarity.each(question.whole, [_subject(each.passage) for each in candidates])
    return [
        each.with_signals({"heading": float(likeness)})
        for each, likeness in zip(candidates, likenesses, strict=True)
    ]


def judged(
    judges: Judges, question: Question, shortlist: Sequence[Candidate], weights: Signals
) -> list[Candidate]:
    """The shortlist with all the signals of its final order. `weights` only choose the finalists."""
    logits = judges.reranker.scores(
        question.whole, [for_reranking(question, each.passage) for each in shortlist]
    )
    candidates = [
        each.with_signals({"reranker": logit, "reranker_above_zero": max(logit, 0)})
        for each, logit in zip(with_headings(judges.similarity, question, shortlist), logits, strict=True)
    ]
    candidates.sort(key=lambda each: -each.score(weights))
    least = candidates[0].score(weights) - FINALISTS_WITHIN
    finalists = [each for each in candidates[:FINALISTS] if each.score(weights) >= least]
    readings = [_close_reading(judges.similarity, question.whole, each.passage) for each in finalists]
    # The others get the worst finalist's marks, which keeps them behind it and in their order.
    worst = {name: min(reading[name] for reading in readings) for name in readings[0]}
    readings += [worst] * (len(candidates) - len(finalists))
    return [each.with_signals(reading) for each, reading in zip(candidates, readings, strict=True)]


def _subject(passage: Passage) -> str:
    """A passage with no heading mostly says what it is about in its first words."""
    return passage.heading.rpartition(" > ")[2] or " ".join(passage.text.split()[:OPENING_WORDS])


def _close_reading(similarity: Similarity, question: str, passage: Passage) -> Signals:
    sentences = [each.text for each in speakable(passage)] or [passage.text]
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
        "coverage": float(importance @ np.maximum(_held(words, passage.titled_text), implied)),
        "sentence_coverage": max(float(importance @ _held(words, sentence)) for sentence in sentences),
    }


def _held(words: Sequence[str], text: str) -> Scores:
    return np.array([terms(word) <= terms(text) for word in words], float)
