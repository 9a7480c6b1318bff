"""When the search is unsure: asking which topic the caller means, and acting on their reply."""

import time
from collections.abc import Sequence
from dataclasses import replace

from retrieval.types import Evidence, Topic
from voice_agent.english.choices import Choice, choice_in
from voice_agent.english.phrases import Phrases
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Offer, Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.query_info import Search


def make(topics: Sequence[Topic], conversation: Conversation, phrases: Phrases) -> Outcome:
    """Offers those of the topics that the caller has not turned down since their last answer."""
    refused = _refused(conversation)
    fresh = tuple(topic for topic in topics if topic.name not in refused)
    if not fresh:
        return Outcome("declined", phrases.offer_refused)
    names = [topic.name for topic in fresh]
    question = (
        phrases.offer_one.format(topic=names[0])
        if len(names) == 1
        else phrases.offer_two.format(first=names[0], second=names[1])
    )
    return Outcome("offered", question, offer=Offer(conversation.words, fresh))


async def standing(conversation: Conversation, parts: Parts) -> Offer | None:
    """The offer that the caller may now be replying to. "Say that again" or "hold on" leaves it standing."""
    asked = [place for place, each in enumerate(conversation.earlier) if each.has_subject]
    if not asked:
        return None
    last = conversation.earlier[asked[-1]]
    if last.outcome:
        return last.outcome.offer
    if parts.model or not last.heard or last.is_withheld:
        return None
    # History given to `ask` has no outcomes, but the same search makes the same offer.
    before = Conversation(last.words, conversation.earlier[: asked[-1]])
    evidence = await parts.library.search(last.words, before.history)
    return Offer(last.words, evidence.topics) if evidence.topics else None


async def settle(offer: Offer, conversation: Conversation, parts: Parts, line: Line) -> Outcome | None:
    """The reply to "yes", "no", "the second one" or a topic's name. None if the caller has moved on."""
    phrases, topics = parts.playbook.phrases, offer.topics
    match choice_in(conversation.words):
        case Choice.NEITHER:
            return Outcome("declined", phrases.offer_refused, took_offer=False)
        case Choice.YES if len(topics) > 1:
            which = phrases.offer_which.format(first=topics[0].name, second=topics[1].name)
            return Outcome("offered", which, offer=offer)
        case Choice.YES | Choice.FIRST:
            taken = topics[:1]
        case Choice.LAST:
            taken = topics[-1:]
        case Choice.BOTH:
            taken = topics
        case None:
            named = [topic for topic in topics if topic.name.casefold() == conversation.words.casefold()]
            topic = named[0] if named else await parts.library.pick_topic(conversation.words, topics)
            if not topic:
                return None
            taken = (topic,)
    start = time.time()
    quotes = [await parts.library.quote_topic(offer.question, topic) for topic in taken]
    evidence = Evidence("found", tuple(quote.passage for quote in quotes), parts.library.generation)
    line.note(Search(offer.question, {}, replace(evidence, confidence=1.0), start, time.time()))
    return Outcome("answered", " ".join(quote.text for quote in quotes), quotes[0].passage, took_offer=True)


def followed(offer: Offer, outcome: Outcome) -> Outcome:
    """Notes whether the turn after an offer ended on one of its topics, however the caller got there."""
    if outcome.took_offer is not None or outcome.status == "small_talk" or outcome.offer is offer:
        return outcome
    offered = {topic.passage.id for topic in offer.topics}
    return replace(outcome, took_offer=outcome.source is not None and outcome.source.id in offered)


def _refused(conversation: Conversation) -> set[str]:
    names: set[str] = set()
    for exchange in reversed(conversation.earlier):
        if exchange.outcome and exchange.outcome.status == "answered":
            break
        if exchange.outcome and exchange.outcome.offer:
            names |= {topic.name for topic in exchange.outcome.offer.topics}
    return names
