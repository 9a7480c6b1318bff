"""Replies that go back to the last answer: again, spelled, continued, or with its source."""

import re
from dataclasses import replace

from retrieval.types import Evidence, Passage
from retrieval.words import sentences, terms
from voice_agent.english.lexicon import PHONE
from voice_agent.english.phrases import Phrases
from voice_agent.english.spelling import spelled, worth_spelling
from voice_agent.english.titles import title_of
from voice_agent.playbook.playbook import Playbook
from voice_agent.turn import disclosures, query_info
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.reading import Past, Reading

_ALREADY_SAID = 0.8
"""The share of a sentence's terms that an earlier reply holds if it said the same, perhaps reworded."""


def repeat(reading: Reading, conversation: Conversation, playbook: Playbook) -> Outcome:
    if not (last := reading.last_reply):
        return Outcome("small_talk", playbook.phrases.nothing_to_repeat)
    text = last.reply
    for each in playbook.disclosures:
        if disclosures.was_heard(each.say, conversation):
            text = text.replace(f" {each.say}", "")
    return _again(last, text)


def resume(reading: Reading) -> Outcome | None:
    """The last reply from the sentence at which it was cut off. None if it was heard to its end."""
    last = reading.last_reply
    if not last:
        return None
    heard, rest = len(last.exchange.heard.split()), sentences(" ".join(last.reply.split()))
    while rest and (heard := heard - len(rest[0].split())) >= 0:
        del rest[0]
    was_resumed = any(" ".join(rest) in each.exchange.heard for each in reading.past)
    return _again(last, " ".join(rest)) if rest and not was_resumed else None


def number(reading: Reading) -> Outcome | None:
    """The last reply's phone number, or else its sentences that hold a figure."""
    if not (last := reading.last_reply):
        return None
    phones = set(re.findall(PHONE, last.reply))
    figures = [each for each in sentences(" ".join(last.reply.split())) if re.search(r"\d", each)]
    text = f"{phones.pop()}." if len(phones) == 1 else " ".join(figures)
    return replace(_again(last, text), pending=None) if text else None


def spell(reading: Reading, words: str, phrases: Phrases) -> Outcome:
    word = worth_spelling(words, reading.last_reply.reply if reading.last_reply else "")
    return Outcome("small_talk", spelled(word) if word else phrases.nothing_to_spell)


async def source(reading: Reading, parts: Parts) -> Outcome:
    phrases, answer = parts.playbook.phrases, _last_answer(reading)
    if answer and answer.outcome and answer.outcome.status == "scripted":
        return Outcome("small_talk", phrases.own_source)
    if not (answer and (passage := await _passage_of(answer, parts))):
        return Outcome("small_talk", phrases.no_source)
    page = f", page {passage.page}" if passage.page else ""
    section = passage.heading.rpartition(" > ")[2].rstrip(".?:")
    under = f", under {section}" if section else ""
    return Outcome("small_talk", phrases.source.format(document=f"{title_of(passage.source)}{page}{under}"))


async def more(reading: Reading, parts: Parts, line: Line) -> Outcome:
    """What the last answer's passage has yet to say, and then its document's nearest passages."""
    phrases, answer = parts.playbook.phrases, _last_answer(reading)
    if not answer:
        return Outcome("small_talk", phrases.nothing_to_repeat)
    if not (passage := await _passage_of(answer, parts)):
        return Outcome("small_talk", phrases.nothing_more)
    asked = (each.exchange.words for each in reading.past if each.is_question)
    query = f"{next(asked, '')} {passage.heading.rpartition(' > ')[2]}".strip()
    search = await query_info.search(parts.library, query)
    if search.evidence.status == "unavailable":
        line.note(search)
        return Outcome("unavailable", phrases.cannot_reach_documents)
    nearby = [each for each in search.evidence.passages if each.source == passage.source]
    said = [terms(each.exchange.heard) for each in reading.past]
    for each in [passage, *nearby]:
        rest = replace(each, text=_unsaid(each.text, said))
        if rest.text and (quote := await parts.library.quote(query, Evidence("found", (rest,)))):
            evidence = replace(search.evidence, status="found", passages=(each,), topics=())
            line.note(replace(search, evidence=evidence))
            return Outcome("answered", quote.text, each)
    return Outcome("small_talk", phrases.nothing_more)


def _again(last: Past, text: str) -> Outcome:
    """A question that is said again stands again."""
    return Outcome("small_talk", text, pending=last.outcome.pending if last.outcome else None)


def _last_answer(reading: Reading) -> Past | None:
    """The reply to the caller's latest question."""
    subjects = (each for each in reading.past if each.exchange.has_subject and not each.is_aside)
    return next((each for each in subjects if each.outcome or each.is_question), None)


async def _passage_of(answer: Past, parts: Parts) -> Passage | None:
    """Without an outcome, as in history given to `ask`, it is the one that holds most of what was said."""
    if answer.outcome:
        return answer.outcome.source
    evidence = await parts.library.search(f"{answer.exchange.words} {answer.reply}"[:500])
    said = terms(answer.reply)
    best = max(evidence.passages, key=lambda each: len(said & terms(each.titled_text)), default=None)
    return best if best and said and len(said & terms(best.titled_text)) >= len(said) / 2 else None


def _unsaid(text: str, said: list[frozenset[int]]) -> str:
    def is_new(sentence: str) -> bool:
        held = terms(sentence)
        return all(len(held & reply) < _ALREADY_SAID * len(held) for reply in said)

    lines = (" ".join(filter(is_new, sentences(line))) for line in text.splitlines() if line.strip())
    return "\n".join(filter(None, lines))
