"""From the stores' hits to passages in order: fusion, the shortlist, and reranking."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from retrieval.examples import is_example
from retrieval.excerpts import excerpt
from retrieval.models.sentence_vectors import Closest, key_of
from retrieval.names import Family, mentioned
from retrieval.question import Question
from retrieval.rows import Row
from retrieval.sentences import statements, without_prompts
from retrieval.types import Hits, Passage
from retrieval.versions import date_of, outdated
from retrieval.weights import Signals, log_odds
from retrieval.words import Scores, fitting, letter_overlap, plain, subject_terms, terms

SHORTLIST, WHOLE_PASSAGES = 12, 5
ROWS_RERANKED = 2
MAX_WORDS, SHORTEST_EXCERPT_WORDS = 760, 30
LONGEST_PASSAGE_WORDS, EXCERPT_WORDS = 220, 130
NEARBY_PASSAGES = 40
SMALL_COLLECTION, LARGE_COLLECTION = 30, 3000

HISTORY_SIGNALS = ("history_if_brief", "history_if_repeated", "last_exchange")
# Rules, in log odds. They are not fitted, since the question sets hold too few such cases.
OUTDATED_COST = 7.0
SIBLING_COST = 12.0
EXAMPLE_COST = 3.0
CELL_BONUS = 4.0
SAME_SOURCE_COST = 1.0

_ASKS_FOR_EXAMPLE = re.compile(r"\b(?:examples?|samples?|specimens?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """What the store gave for the question, by meaning and by words, and for the call so far, by words."""

    question: Question
    dense: Hits
    bm25: Hits
    earlier: Hits
    latest: Hits
    collection_size: int = 0
    """How many passages the search could see."""
    families: tuple[Family, ...] = ()
    closest: Mapping[str, Closest] = field(default_factory=dict)
    """By passage, where the index has its sentences' vectors."""

    @property
    def passages(self) -> list[Passage]:
        lists = (self.dense, self.bm25, self.earlier, self.latest)
        return list({passage.id: passage for hits in lists for passage, _ in hits}.values())

    @property
    def unknown_terms(self) -> frozenset[int]:
        """The caller's words that no passage found has. BM25 favours rare words, so probably none has."""
        return terms(self.question.text).difference(*(terms(each.titled_text) for each in self.passages))


@dataclass(frozen=True)
class Candidate:
    """A passage with the `signals` that speak for it, and the `cost` that the rules put on it."""

    passage: Passage
    signals: Signals
    cost: float
    closest: Closest | None = None

    @property
    def closest_sentence(self) -> str:
        key = self.closest and self.closest.key
        return next((text for text in statements(self.passage) if key_of(text) == key), "")

    def score(self, weights: Signals) -> float:
        return log_odds(self.signals, weights) - self.cost

    def with_signals(self, more: Signals) -> Candidate:
        return replace(self, signals={**self.signals, **more})

    def familiarity(self, weights: Signals) -> float:
        """The part of the score that the call's history gave."""
        return log_odds({name: self.signals[name] for name in HISTORY_SIGNALS}, weights)


def is_unwanted_example(question: Question, passage: Passage) -> bool:
    return is_example(passage) and not _ASKS_FOR_EXAMPLE.search(question.whole)


def is_about_sibling(question: Question, passage: Passage) -> bool:
    """A comparison names several things, and needs a passage for each."""
    return not question.sides and any(choice.rules_out(passage) for choice in question.choices)


def looks_up_a_cell(question: Question, passage: Passage) -> bool:
    """Whether the question names a row and a column of the passage's table, and asks for nothing else."""
    asked = subject_terms(question.whole)
    asking_words = set(plain(question.whole).split()) & {"when", "where", "who"}
    for line in passage.text.splitlines():
        if (row := Row.parse(line)) and mentioned(question.names, row.label):
            asks_header = bool(asking_words.intersection(plain(row.headers).split()))
            # The verb of "When do I pay?" and the "cheaper" of a comparison need not be in the row.
            spare = 1 if asks_header or question.sides else 0
            names_column = asks_header or (asked & terms(row.headers)) - terms(f"{row.kind} {row.label}")
            others = asked - terms(" ".join([passage.heading, line, *question.names]))
            if names_column and len(others) <= spare:
                return True
    return False


def _standardised(hits: Hits, passages: Sequence[Passage]) -> Scores:
    """Each score above the last hit's, in standard deviations, so that no model's scale matters."""
    scores = np.array([score for _, score in hits] or [0.0])
    least, spread = scores.min(), scores.std() + 1e-6
    by_id = {passage.id: (score - least) / spread for passage, score in hits}
    return np.array([by_id.get(passage.id, 0.0) for passage in passages])


def _by_sentence(found: Found, passages: Sequence[Passage], dense: Scores) -> Scores:
    """On the scale of `dense`, which stands in for a passage that has no sentence vectors."""
    is_known = [passage.id in found.closest for passage in passages]
    hits = [(passage, found.closest[passage.id].cosine) for passage in compress(passages, is_known)]
    best = sorted(hits, key=lambda hit: -hit[1])[: len(found.dense)]
    return np.where(is_known, _standardised(best, passages), dense)


def fuse(found: Found) -> list[Candidate]:
    """Every hit, measured. The call's history picks the part of a document; the question picks within it."""
    question = found.question
    lists = (found.dense, found.bm25, found.earlier, found.latest)
    passages = [_within_reason(question.whole, passage) for passage in found.passages]
    if not passages:
        return []
    dense, bm25, earlier, latest = (_standardised(hits, passages) for hits in lists)
    sources = np.unique([passage.source for passage in passages], return_inverse=True)[1]
    positions = np.array([passage.position for passage in passages])
    nearness = (sources[:, None] == sources) * np.exp(-abs(positions[:, None] - positions) / NEARBY_PASSAGES)
    near_earlier, near_latest = (
        (nearness * each).max(axis=1) / (each.max() + 1e-6) for each in (earlier, latest)
    )
    letters = letter_overlap(question.whole, [passage.titled_text for passage in passages])
    is_opener = not question.is_follow_up and not question.sides
    # History counts for more the less the question says, the more it repeats the call's words, and the
    # larger the collection: in a small one, a question finds its passage alone.
    asked = terms(question.whole)
    brevity = 1 / (len(asked) + 1)
    repetition = len(asked & terms(question.earlier)) * brevity
    breadth = np.interp(
        np.log(found.collection_size + 1), np.log([SMALL_COLLECTION, LARGE_COLLECTION]), [0, 1]
    )
    signals = {
        "dense": dense,
        "sentence": (sentence := _by_sentence(found, passages, dense)),
        "bm25": bm25,
        "letters": letters,
        "same_words": np.maximum(letters - 0.5, 0),
        # Words count for more where the caller uses the documents' own, and meaning where they do not.
        "letters_if_borrowed": letters * letters.max(),
        "bm25_if_borrowed": bm25 * letters.max(),
        "dense_if_borrowed": dense * letters.max(),
        "letters_if_large": letters * breadth,
        "dense_if_large": dense * breadth,
        "sentence_if_large": sentence * breadth,
        "named": np.array([_share_of_names(question, passage) for passage in passages]),
        "opening": (positions == 0) * float(is_opener),
        "history_if_brief": near_earlier * breadth * brevity,
        "history_if_repeated": near_earlier * breadth * repetition,
        "last_exchange": near_latest * breadth,
    }
    rows = np.column_stack(list(signals.values())).tolist()
    costs = [
        OUTDATED_COST * is_outdated
        + SIBLING_COST * is_about_sibling(question, passage)
        + EXAMPLE_COST * is_unwanted_example(question, passage)
        - CELL_BONUS * looks_up_a_cell(question, passage)
        for passage, is_outdated in zip(passages, outdated(question.whole, passages), strict=True)
    ]
    return [
        Candidate(passage, dict(zip(signals, row, strict=True)), cost, found.closest.get(passage.id))
        for passage, row, cost in zip(passages, rows, map(float, costs), strict=True)
    ]


def _share_of_names(question: Question, passage: Passage) -> float:
    names = question.names
    return len(mentioned(names, passage.titled_text)) / len(names) if names else 0.0


def _within_reason(question: str, passage: Passage) -> Passage:
    """Another program's chunks can be pages long, and broken into lines anywhere."""
    if passage.text.count(" ") < LONGEST_PASSAGE_WORDS:
        return passage
    return excerpt(question, replace(passage, text=" ".join(passage.text.split())), EXCERPT_WORDS)


def for_reranking(question: Question, passage: Passage) -> str:
    """A table's other rows would drown the one that answers, so the reranker reads only the likeliest."""
    lines = without_prompts(passage.text).splitlines()
    rows = [line for line in lines if Row.parse(line)]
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
        final[n] = scores[n] - SAME_SOURCE_COST * min(seen[passages[n].source], 3) * (place > 1)
        seen[passages[n].source] += 1
    for side in question.sides:
        about = [n for n in order if is_about(side, f"{date_of(passages[n])} {passages[n].titled_text}")]
        if about:
            best = max(about, key=lambda n: scores[n] + 2 * is_about(side, passages[n].heading))
            final[best] = max(final[best], scores[order[0]] - 0.01)
    return sorted(final.items(), key=lambda pair: -pair[1])


def in_order(question: Question, candidates: Sequence[Candidate], weights: Signals) -> list[Candidate]:
    """Best first, each passage with its score."""
    scores = [each.score(weights) for each in candidates]
    order = best_first(question, [each.passage for each in candidates], scores)
    return [_scored(candidates[n], score, weights) for n, score in order[:SHORTLIST]]


def _scored(candidate: Candidate, score: float, weights: Signals) -> Candidate:
    passage = replace(candidate.passage, score=score, familiarity=candidate.familiarity(weights))
    return replace(candidate, passage=passage)


def shortlist(
    question: Question, candidates: Sequence[Candidate], weights: Signals, halves: int
) -> list[Candidate]:
    """What the reranker and a language model read. The `halves` of a double question share the room.

    The first passages are whole. The rest share the words that are left, so that more topics get a place.
    """
    best = in_order(question, candidates, weights)[: SHORTLIST // halves]
    listed = fitting(best[: WHOLE_PASSAGES // halves], MAX_WORDS // halves, _words)
    room = MAX_WORDS // halves - sum(map(_words, listed))
    others = best[len(listed) :]
    for place, each in enumerate(others):
        share = max(room // (len(others) - place), SHORTEST_EXCERPT_WORDS) - len(each.passage.heading.split())
        shortened = replace(
            each, passage=excerpt(each.closest_sentence or question.whole, each.passage, share)
        )
        if _words(shortened) <= room:
            listed.append(shortened)
            room -= _words(shortened)
    return listed


def _words(candidate: Candidate) -> int:
    return len(candidate.passage.titled_text.split())
