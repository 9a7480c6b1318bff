"""The one to three sentences that best answer a question, and read well aloud.

The weights were fitted on the tuning half of benchmarks.retrieval.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from retrieval.models.reranker import Reranker
from retrieval.question import Question, in_light_of
from retrieval.ranking import is_about
from retrieval.types import Passage, Quote
from retrieval.versions import date_of
from retrieval.words import TABLE_ROW, YEAR, Scores, letter_overlap, sentences

MAX_WORDS, MAX_SENTENCES = 60, 3
PASSAGES, SENTENCES_SCORED = 5, 10
RERANKER, PASSAGE, FAMILIAR, LATE, ASKS = 0.18, 0.7, 0.55, 1.05, 4.0
LETTERS, LETTERS_BEFORE, HEADING_LETTERS, HEADING_RERANKER = 4.1, 3.8, 2.2, 0.17
# Against the chance that a choice holds the answer:
GAP_COST, DANGLING_COST, ROW_COST = 0.03, 0.1, 0.3

_BULLET = re.compile(r"^(?:[-*•] |\d+[.)] )")
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|These|Those|That|This|He|She"
    r"|However|Otherwise|Instead|But|Then|Also|If so|If not)\b"
)


@dataclass(frozen=True)
class Sentence:
    """`place` counts the sentences before it in its passage."""

    text: str
    passage: Passage
    place: int
    is_row: bool
    is_item: bool

    @property
    def words(self) -> int:
        return len(self.text.split())


def _shortened(text: str) -> str:
    """An overlong sentence stops at its last clause that fits."""
    words = text.split()
    if len(words) <= MAX_WORDS:
        return text
    ends = [n + 1 for n in range(MAX_WORDS // 2, MAX_WORDS) if words[n][-1] in ",;:."]
    return " ".join(words[: max(ends, default=MAX_WORDS)])


def _sentences(passage: Passage) -> Iterator[Sentence]:
    place = 0
    for line in filter(str.strip, passage.text.splitlines()):
        is_row = bool(TABLE_ROW.match(line))
        for text in [line] if is_row else sentences(_BULLET.sub("", line)):
            if any(map(str.isalnum, text)):
                yield Sentence(_shortened(text), passage, place, is_row, bool(_BULLET.match(line)))
                place += 1


def _chances(reranker: Reranker, asked: str, options: list[Sentence], passage_weight: float) -> Scores:
    """Each sentence's chance of being the answer; zero for those too unlikely to show to the reranker."""
    letters = letter_overlap(asked, [each.text for each in options])
    # An answer often follows the sentence, or the heading, that is most like its question.
    before = np.roll(letters, 1) * [each.place > 0 for each in options]
    headings = [each.passage.heading.rpartition(" > ")[2] for each in options]
    distinct = list(dict.fromkeys(headings))
    logits = dict(zip(distinct, reranker.scores(asked, distinct), strict=True))
    priors = LETTERS * letters + LETTERS_BEFORE * before + HEADING_LETTERS * letter_overlap(asked, headings)
    priors += [
        passage_weight * each.passage.score
        + FAMILIAR * each.passage.familiarity
        + HEADING_RERANKER * logits[heading]
        - LATE * np.log1p(each.place) * (not each.is_row)
        - ASKS * each.text.endswith("?")
        for each, heading in zip(options, headings, strict=True)
    ]
    kept = sorted(np.argsort(-(priors + LETTERS * letters), kind="stable")[:SENTENCES_SCORED])
    scores = priors[kept] + RERANKER * np.array(reranker.scores(asked, [options[n].text for n in kept]))
    odds = np.zeros(len(options))
    odds[kept] = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _awkwardness(choice: Sequence[Sentence]) -> float:
    places = {each.place for each in choice}
    cost = GAP_COST * sum(after.place - before.place > 1 for before, after in pairwise(choice))
    cost += ROW_COST * (len(choice) - 1) * any(each.is_row for each in choice)
    for each in choice:
        lacks_start = each.place > 0 and each.place - 1 not in places and bool(_LEANS_BACK.match(each.text))
        lacks_end = each.text.endswith((":", "?")) and each.place + 1 not in places
        cost += DANGLING_COST * (lacks_start + lacks_end)
    return cost


def _best(options: list[Sentence], chances: Scores) -> list[Sentence]:
    """Sentences of one passage, in its order."""
    likely = np.nonzero(chances)[0].tolist()
    near = sorted({n + step for n in likely for step in (-1, 0, 1)} & set(range(len(options))))
    choices = [
        choice
        for count in range(1, MAX_SENTENCES + 1)
        for choice in combinations(near, count)
        if options[choice[0]].passage is options[choice[-1]].passage
        and sum(options[n].words for n in choice) <= MAX_WORDS
    ]
    best = max(
        choices,
        key=lambda choice: sum(chances[n] for n in choice) - _awkwardness([options[n] for n in choice]),
    )
    chosen = [options[n] for n in best]
    for following in options[best[-1] + 1 :]:  # A list that has begun goes on while there is room.
        fits = len(chosen) < MAX_SENTENCES and sum(each.words for each in [*chosen, following]) <= MAX_WORDS
        if not (fits and following.is_item and following.passage is chosen[0].passage):
            break
        chosen.append(following)
    return chosen


def _one_for_each(reranker: Reranker, question: Question, passages: Sequence[Passage]) -> list[Sentence]:
    """A sentence for each side of a comparison; nothing if they cannot all be said."""
    everything = [sentence for passage in passages for sentence in _sentences(passage)]
    chosen: list[Sentence] = []
    for side in question.sides:
        options = [
            each
            for each in everything
            if is_about(side, f"{date_of(each.passage)} {each.passage.heading} {each.text}")
        ]
        if not options:
            return []
        chosen.append(options[_chances(reranker, question.for_side(side), options, PASSAGE / 3).argmax()])
    distinct = len({each.text for each in chosen}) == len(chosen)
    return chosen if distinct and sum(each.words for each in chosen) <= MAX_WORDS else []


def _ended(text: str) -> str:
    """List items and cut sentences get a full stop, so that the voice pauses."""
    return text if re.search(r"[.?!:][\"”’)]*$", text) else text.rstrip(",; ") + "."


def choose(reranker: Reranker, question: Question, passages: Sequence[Passage]) -> Quote | None:
    options = [sentence for passage in passages[:PASSAGES] for sentence in _sentences(passage)]
    if not options:
        return None
    question = in_light_of(question, [each.titled_text for each in passages])
    chosen = _best(options, _chances(reranker, question.whole, options, PASSAGE))
    said = " ".join(each.text for each in chosen)
    if not all(is_about(side, said) for side in question.sides) or any(map(YEAR.fullmatch, question.sides)):
        chosen = _one_for_each(reranker, question, passages) or chosen
    return Quote(" ".join(_ended(each.text) for each in chosen), chosen[0].passage)
