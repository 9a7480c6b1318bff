"""What a search concludes: an answer, one or two topics to offer, or that the documents do not cover it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from retrieval.confidence import alone_has_a_phrase, chance, is_same_section, runner_up
from retrieval.examples import is_example
from retrieval.models.similarity import Similarity
from retrieval.names import Family, mentioned
from retrieval.question import Question
from retrieval.ranking import (
    CELL_BONUS,
    HISTORY_SIGNALS,
    Candidate,
    Found,
    is_about_sibling,
    is_unwanted_example,
    looks_up_a_cell,
)
from retrieval.rows import Row
from retrieval.sentences import speakable
from retrieval.topic_names import key_phrase, topic_name, with_parent
from retrieval.types import Answerable, Evidence, Passage, Topic
from retrieval.weights import Reading, Signals, log_odds, weighed
from retrieval.words import CLOCK_QUESTION, in_running_text, plain, proper_names, subject_terms, terms

# The chance of being right from which the search answers, and of the documents having anything on the subject
# from which it offers. Both were chosen with benchmarks.retrieval.
SURE_FROM = 0.8
OFFER_FROM = 0.3
# A question about the caller's own record gets an offer only if the passage probably answers it.
PERSONAL_OFFER_FROM = 0.5
# The same two chances, beyond which a second reading hardly ever changes the verdict.
BEYOND_DOUBT, PLAINLY_UNRELATED = 0.87, 0.12
# In log odds: how far a second topic may trail the first and still be offered.
SECOND_TOPIC_WITHIN = 4.0
# In the reranker's logits: two siblings answer equally well if both are above zero and this close.
SIBLINGS_WITHIN = 3.0
# In log odds: what a rule that forbids an answer takes off the confidence.
VETO = 6.0
# In log odds: the models know little of a code or an acronym, so a passage that has the caller's gains this.
CODE_BONUS = 2.0
# In log odds: a passage gains this if it alone has one of the caller's phrases, as "reverse mortgages".
PHRASE_BONUS = 1.0
# A document's opening that is shorter than this only introduces its sections.
INTRODUCTION_WORDS = 30

_CODE = re.compile(r"\b(?:[A-Z]{3,}|[A-Z]+\d+)\b")
_SUM = re.compile(
    r"\b(?:what(?:['’]s| is)|how much is) [\d.]+ ?(?:%|percent) (?:\w+ )?o[fn] (?:an? )?\$?\d", re.I
)


def is_in_doubt(signals: Signals, weights: Reading) -> bool:
    """Whether a second reading might change the verdict. Most questions are spared its cost."""
    answers, related = (chance(log_odds(signals, each)) for each in (weights.answers, weights.related))
    return answers < BEYOND_DOUBT and related >= PLAINLY_UNRELATED


def decide(
    similarity: Similarity, found: Found, ranked: Sequence[Candidate], signals: Signals, weights: Reading
) -> Evidence:
    question, best = found.question, ranked[0].passage
    reasons = weighed(signals, weights.answers)
    reasons["names_a_cell"] = CELL_BONUS * looks_up_a_cell(question, best)
    codes = mentioned(map(plain, _CODE.findall(question.text)), best.titled_text)
    reasons["names_a_code"] = CODE_BONUS * bool(
        codes and subject_terms(question.text) <= terms(" ".join(codes))
    )
    reasons["has_the_phrase"] = PHRASE_BONUS * alone_has_a_phrase(question.whole, ranked)
    which = _rows_to_choose_from(question, best) or _siblings_to_choose_from(found, ranked)
    strangers = _unknown_siblings(found, best)
    vetoes = {
        "depends_on_which": bool(which),
        "about_a_sibling": is_about_sibling(question, best) or bool(strangers),
        "needs_arithmetic": bool(_SUM.search(question.text)),
        "only_an_example": is_unwanted_example(question, best),
        "asks_the_clock": bool(CLOCK_QUESTION.search(question.text)),
        "nothing_to_read_aloud": not speakable(best),
    }
    reasons |= {name: -VETO for name, applies in vetoes.items() if applies}
    confidence = chance(sum(reasons.values()))
    from_history = sum(reasons.get(name, 0) for name in HISTORY_SIGNALS)
    is_sure_through_history = confidence >= SURE_FROM > chance(sum(reasons.values()) - from_history)
    unaided = max(ranked, key=lambda each: each.passage.score - each.passage.familiarity).passage
    evidence = Evidence(
        "found",
        tuple(each.passage for each in ranked),
        used_history=question.is_follow_up or unaided is not best or is_sure_through_history,
        confidence=confidence,
        reasons={name: round(value, 2) for name, value in reasons.items() if value},
        names=question.names,
        is_personal=bool(signals["own_record"]),
    )
    related = chance(log_odds(signals, weights.related) + reasons["names_a_cell"] + CODE_BONUS * bool(codes))
    # A word in lower case may only be the caller's own for a thing that the documents do have.
    is_named_stranger = any(not word.islower() for word in strangers)
    is_related = related >= OFFER_FROM and not (vetoes["asks_the_clock"] or is_named_stranger)
    if is_related and confidence >= SURE_FROM and not any(vetoes.values()):
        return replace(evidence, answerable=(Answerable(question, best),))
    is_worth_offering = is_related and not (evidence.is_personal and confidence < PERSONAL_OFFER_FROM)
    topics = (which or _topics(similarity, question, ranked)) if is_worth_offering else ()
    if not topics:
        return replace(evidence, status="no_match")
    by_id = {passage.id: passage for passage in evidence.passages}
    leading = [by_id[topic.passage.id] for topic in topics]
    return replace(evidence, topics=topics, passages=_distinct([*leading, *evidence.passages]))


def combined(halves: Sequence[Evidence]) -> Evidence:
    """The evidence for a double question. Whatever can be answered is; otherwise the likelier half leads."""
    if len(halves) == 1:
        return halves[0]
    sure = [half for half in halves if half.answerable]
    lead = sure[0] if sure else max(halves, key=lambda half: (half.status == "found", half.confidence))
    leading = [each.passage for half in sure for each in half.answerable] or lead.passages[: len(lead.topics)]
    in_turn = chain.from_iterable(zip_longest(lead.passages, *(half.passages for half in halves)))
    return replace(
        lead,
        passages=_distinct([*leading, *filter(None, in_turn)]),
        used_history=any(half.used_history for half in halves),
        names=frozenset().union(*(half.names for half in halves)),
        answerable=tuple(each for half in sure for each in half.answerable),
        is_partial=len(sure) == 1,
    )


def _distinct(passages: Sequence[Passage]) -> tuple[Passage, ...]:
    first: dict[str, Passage] = {}
    for passage in passages:
        first.setdefault(passage.id, passage)
    return tuple(first.values())


def _topics(similarity: Similarity, question: Question, ranked: Sequence[Candidate]) -> tuple[Topic, ...]:
    eligible = [
        each
        for each in ranked
        if speakable(each.passage) and ranked[0].passage.score - each.passage.score <= SECOND_TOPIC_WITHIN
        if not is_about_sibling(question, each.passage) and not is_unwanted_example(question, each.passage)
    ]
    if not eligible:
        return ()
    others = [each for each in eligible[1:] if not _is_introduction(each.passage, ranked)]
    passages, second = [eligible[0].passage], runner_up([eligible[0], *others])
    if second:
        passages.append(second.passage)
    names = [topic_name(similarity, passage) for passage in passages]
    if len(set(names)) < len(names):
        names = [with_parent(name, passage) for name, passage in zip(names, passages, strict=True)]
    if len(set(names)) < len(names):
        names = [key_phrase(similarity, passage) for passage in passages]
    topics: dict[str, Topic] = {}
    for name, passage in zip(names, passages, strict=True):
        label = f"an example of {name}" if is_example(passage) else name
        section = tuple(each.passage for each in eligible if is_same_section(each.passage, passage))
        topics.setdefault(label, Topic(label, passage, question, section))
    return tuple(topics.values())


def _is_introduction(passage: Passage, ranked: Sequence[Candidate]) -> bool:
    has_sections = any(
        " > " in each.passage.heading and each.passage.source == passage.source for each in ranked
    )
    is_under_title = passage.position == 0 and " > " not in passage.heading
    return has_sections and is_under_title and len(passage.text.split()) < INTRODUCTION_WORDS


def _rows_to_choose_from(question: Question, passage: Passage) -> tuple[Topic, ...]:
    """A question about a table that fits several of its rows equally, and its other sentences no better."""
    rows = {line: row for line in passage.text.splitlines() if (row := Row.parse(line)) and row.is_named}
    if len(rows) < 2 or question.sides or is_example(passage):
        return ()
    shared = frozenset.intersection(*map(terms, rows)) | terms(passage.heading)
    asked = question.terms - shared
    fit = {line: len(asked & terms(line)) for line in rows}
    tied = [line for line in rows if fit[line] == max(fit.values())]
    prose = [each.text for each in speakable(passage) if not each.row]
    beyond_rows = asked.difference(*map(terms, rows))
    if len(tied) < 2 or any(
        len(asked & terms(text)) > fit[tied[0]] or beyond_rows & terms(text) for text in prose
    ):
        return ()
    topics = {rows[line].subject: replace(passage, text=line) for line in tied[:2]}
    return tuple(Topic(name, row, question) for name, row in topics.items()) if len(topics) > 1 else ()


def _siblings_to_choose_from(found: Found, ranked: Sequence[Candidate]) -> tuple[Topic, ...]:
    """Two passages that both answer, each for a thing of its own, when the caller has named neither."""
    asked = subject_terms(found.question.whole)
    # Each must speak of all that was asked, or it is no sibling's version of the same fact.
    parallel = [
        each for each in ranked if asked <= terms(each.passage.titled_text) and not is_example(each.passage)
    ]
    if not parallel or parallel[0] is not ranked[0]:
        return ()
    first, *others = parallel
    named = {choice.family for choice in found.question.choices}
    for family in (family for family in found.families if family not in named):
        if not (subjects := family.subjects(first.passage)):
            continue
        for other in others:
            logits = first.signals["reranker"], other.signals["reranker"]
            both_answer = min(logits) > 0 and logits[0] - logits[1] < SIBLINGS_WITHIN
            is_in_the_running = first.passage.score - other.passage.score <= SECOND_TOPIC_WITHIN
            rivals = family.subjects(other.passage)
            if both_answer and is_in_the_running and rivals and rivals.isdisjoint(subjects):
                return tuple(
                    Topic(_as_written(family, each.passage), each.passage, found.question)
                    for each in (first, other)
                )
    return ()


def _as_written(family: Family, passage: Passage) -> str:
    """The thing that a passage is about, as the passage spells it: "the FHA loan"."""
    name = max(sorted(family.subjects(passage)), key=len)
    spelling = r"\W+".join(map(re.escape, name.split()))
    match = re.search(rf"\b{spelling}(?:(?<=\(\w)\))?", passage.titled_text, re.IGNORECASE)
    written = in_running_text(match[0] if match else name, " ".join(proper_names(passage.text)).split())
    return written if not family.kind or mentioned([family.kind], name) else f"the {written} {family.kind}"


def _unknown_siblings(found: Found, passage: Passage) -> list[str]:
    """The "USDA" of "a USDA loan", if no document has heard of it and the passage is on another loan."""
    words, unknown = found.question.whole.split(), found.unknown_terms
    return [
        word
        for place, word in enumerate(words)
        if terms(word) & unknown
        for family in found.families
        if family.kind and family.subjects(passage)
        # An acronym may stand a word further from its noun: "a USDA rural loan".
        if mentioned([family.kind], " ".join(words[place + 1 : place + 2 + word.isupper()]))
    ]
