"""The one to three sentences that best answer a question, and read well aloud."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from retrieval.confidence import is_same_section
from retrieval.examples import is_example
from retrieval.judging import Judges
from retrieval.names import mentioned
from retrieval.question import Question
from retrieval.ranking import is_about, is_about_sibling, is_unwanted_example
from retrieval.sentences import MAX_WORDS, Sentence, speakable
from retrieval.types import Answerable, Passage, Quote
from retrieval.versions import date_of
from retrieval.weights import Signals, log_odds
from retrieval.words import YEAR, Scores, ended, letter_overlap, subject_terms, terms

MAX_SENTENCES = 3
WORDS_FOR_A_HALF = 45
PASSAGES, SENTENCES_JUDGED = 5, 10
# Against the chance that a choice holds the answer:
SENTENCE_COST = 0.02
GAP_COST = 0.03
DANGLING_COST = 0.1
SECOND_ROW_COST = 0.3
AS_AN_EXAMPLE = "This is only an example from the documents."

# A way of asking, and what a sentence that answers it tends to hold.
_KINDS_OF_ANSWER = [
    (re.compile(question, re.IGNORECASE), re.compile(answer, re.IGNORECASE))
    for question, answer in [
        (
            r"(?:^|, |and )when\b|\bhow (?:long|soon|often|quickly)\b|\bwhat (?:year|day|date|time)\b",
            r"\b(?:\w+[ -](?:minute|hour|day|week|month|year)s?"
            r"|\d{4}|[ap]\.m|until|once|\d+(?:st|nd|rd|th))\b",
        ),
        (r"\b(?:phone number|who (?:do|can|should) I call|the number for)\b", r"\d{3}\W{1,2}\d{4}"),
        (r"\bhow (?:much|many)\b|\b(?:costs?|price|percent\w*)\b", r"\d|\b(?:free|percent)\b"),
    ]
]
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|These|Those|That|This|He|She"
    r"|However|Otherwise|Instead|But|Then|Also|If so|If not)\b"
)


def options_for(answerable: Answerable, passages: Sequence[Passage]) -> list[Sentence]:
    """The sentences of the chosen passage and of its document's other passages, bar those about a sibling."""
    question, best = answerable.question, answerable.passage
    others = [
        each
        for each in passages[:PASSAGES]
        if each.source == best.source and each.id != best.id and is_example(each) == is_example(best)
        if not is_about_sibling(question, each)
    ]
    if question.sides:
        return speakable(best, question.terms)
    options = [sentence for passage in (best, *others) for sentence in speakable(passage, question.terms)]
    fitting = [each for each in options if not any(c.rules_out_sentence(each.text) for c in question.choices)]
    if _asks_beside_the_table(question, [each for each in fitting if each.passage is best]):
        fitting = [each for each in fitting if not each.row]
    named = [len(mentioned(question.names, each.row.label)) if each.row else None for each in fitting]
    most = max(filter(None, named), default=0)
    return [each for each, count in zip(fitting, named, strict=True) if count in (None, most)] or options


def _asks_beside_the_table(question: Question, sentences: Sequence[Sentence]) -> bool:
    """Whether the question names no column, but something that only the text around the rows has."""
    asked = subject_terms(question.whole)
    if any(asked & terms(each.row.headers) for each in sentences if each.row):
        return False
    beyond_rows = asked.difference(*(terms(each.text) for each in sentences if each.row))
    has_rows = any(each.row for each in sentences)
    return has_rows and any(beyond_rows & terms(each.text) for each in sentences if not each.row)


def measure(judges: Judges, asked: str, options: Sequence[Sentence], weights: Signals) -> dict[int, Signals]:
    """The signals of the likeliest options, by index. Only those are shown to the reranker."""
    texts, passages = [each.text for each in options], {each.passage.id: each.passage for each in options}
    meaning = judges.similarity.with_stored(passages.values()).each(asked, texts)
    letters = letter_overlap(asked, texts)
    # An answer often follows the sentence, or the heading, that is most like its question.
    letters_before = np.roll(letters, 1) * [each.place > 0 for each in options]
    heading_letters = letter_overlap(asked, [each.passage.heading.rpartition(" > ")[2] for each in options])
    wanted = next((answer for question, answer in _KINDS_OF_ANSWER if question.search(asked)), None)
    signals = [
        {
            "passage": each.passage.score,
            "familiar": each.passage.familiarity,
            "meaning": meaning[n],
            "letters": letters[n],
            "letters_before": letters_before[n],
            "heading_letters": heading_letters[n],
            "words_beyond_heading": _share_held(
                subject_terms(asked) - terms(each.passage.heading), each.text
            ),
            "right_kind": bool(wanted and wanted.search(each.text)),
            "other_section": not is_same_section(each.passage, options[0].passage),
            "late": 0 if each.row else np.log1p(each.place),
            "asks": each.text.rstrip('"”').endswith("?"),
        }
        for n, each in enumerate(options)
    ]
    priors = np.array([log_odds(each, weights) for each in signals])
    kept = sorted(np.argsort(-priors, kind="stable")[:SENTENCES_JUDGED].tolist())
    logits = judges.reranker.scores(asked, [options[n].text for n in kept])
    return {n: signals[n] | {"reranker": logit} for n, logit in zip(kept, logits, strict=True)}


def _share_held(asked: frozenset[int], sentence: str) -> float:
    return len(asked & terms(sentence)) / len(asked) if asked else 0.0


def _chances(judges: Judges, asked: str, options: Sequence[Sentence], weights: Signals) -> Scores:
    """Each sentence's chance of being the answer."""
    scores = np.full(len(options), -np.inf)
    for n, signals in measure(judges, asked, options, weights).items():
        scores[n] = log_odds(signals, weights)
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())


def _awkwardness(choice: Sequence[Sentence]) -> float:
    places = {each.place for each in choice}
    cost = GAP_COST * sum(after.place - before.place > 1 for before, after in pairwise(choice))
    cost += SENTENCE_COST * len(choice)
    cost += SECOND_ROW_COST * (len(choice) - 1) * any(each.row for each in choice)
    for each in choice:
        lacks_start = each.place > 0 and each.place - 1 not in places and bool(_LEANS_BACK.match(each.text))
        lacks_end = each.text.endswith((":", "?")) and each.place + 1 not in places
        cost += DANGLING_COST * (lacks_start + lacks_end)
    return cost


def _best(options: list[Sentence], chances: Scores, most_words: int) -> list[Sentence]:
    """Sentences of one passage, in its order."""
    likely = np.nonzero(chances)[0].tolist()
    near = sorted({n + step for n in likely for step in (-1, 0, 1)} & set(range(len(options))))
    choices = [
        choice
        for count in range(1, MAX_SENTENCES + 1)
        for choice in combinations(near, count)
        if options[choice[0]].passage is options[choice[-1]].passage
        and (count == 1 or sum(options[n].words for n in choice) <= most_words)
    ]
    best = max(
        choices,
        key=lambda choice: sum(chances[n] for n in choice) - _awkwardness([options[n] for n in choice]),
    )
    chosen = [options[n] for n in best]
    for following in options[best[-1] + 1 :]:  # A list that has begun goes on while there is room.
        fits = len(chosen) < MAX_SENTENCES and sum(each.words for each in [*chosen, following]) <= most_words
        if not (fits and following.is_item and following.passage is chosen[0].passage):
            break
        chosen.append(following)
    return chosen


def _from_the_answer(question: Question, chosen: list[Sentence]) -> list[Sentence]:
    """Drops the opening sentences if they have none of what was asked, and the next has all of it."""
    asked = subject_terms(question.whole) - terms(chosen[0].passage.heading)
    place = next((n for n, each in enumerate(chosen) if asked & terms(each.text)), 0)
    first = chosen[place]
    stands_alone = not (first.is_item or question.sides or _LEANS_BACK.match(first.text))
    return chosen[place:] if stands_alone and asked <= terms(first.text) else chosen


def _one_for_each(
    judges: Judges, question: Question, passages: Sequence[Passage], weights: Signals
) -> list[Sentence]:
    """A sentence for each side of a comparison; nothing if they cannot all be said."""
    wanted = [each for each in passages if not is_unwanted_example(question, each)]
    everything = [sentence for passage in wanted for sentence in speakable(passage, question.terms)]
    # A passage was ranked for the whole comparison, which says less about any one side.
    weights = {**weights, "passage": weights["passage"] / 3, "other_section": 0}
    chosen: list[Sentence] = []
    for side in question.sides:
        options = [
            each
            for each in everything
            if is_about(side, f"{date_of(each.passage)} {each.passage.heading} {each.text}")
        ]
        if not options:
            return []
        chosen.append(options[_chances(judges, question.for_side(side), options, weights).argmax()])
    distinct = len({each.text for each in chosen}) == len(chosen)
    return chosen if distinct and sum(each.words for each in chosen) <= MAX_WORDS else []


def _answer(
    judges: Judges, answerable: Answerable, passages: Sequence[Passage], weights: Signals, most_words: int
) -> list[Sentence]:
    question, options = answerable.question, options_for(answerable, passages)
    if not options:
        return []
    chosen = _best(options, _chances(judges, question.whole, options, weights), most_words)
    chosen = _from_the_answer(question, chosen)
    said = " ".join(each.text for each in chosen)
    if not all(is_about(side, said) for side in question.sides) or any(map(YEAR.fullmatch, question.sides)):
        return _one_for_each(judges, question, passages, weights) or chosen
    return chosen


def choose(
    judges: Judges, answerable: Sequence[Answerable], passages: Sequence[Passage], weights: Signals
) -> Quote | None:
    """The answer to each question in turn, with nothing said twice."""
    most_words = MAX_WORDS if len(answerable) == 1 else WORDS_FOR_A_HALF
    chosen = {
        sentence.text: sentence
        for each in answerable
        for sentence in _answer(judges, each, passages, weights, most_words)
    }
    said: list[str] = []
    for sentence in chosen.values():
        if is_example(sentence.passage) and AS_AN_EXAMPLE not in said:
            said.append(AS_AN_EXAMPLE)
        said.append(ended(sentence.text))
    sources = list({each.passage.id: each.passage for each in chosen.values()}.values())
    return Quote(" ".join(said), sources[0], tuple(sources[1:])) if sources else None
