"""Sentences that the operator wants added, word for word and once a call, to answers on certain topics."""

from collections.abc import Collection

from retrieval.words import plain, terms
from voice_agent.playbook.playbook import Disclosure, Playbook
from voice_agent.turn.classifier import Classifier
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome

_ON_TOPIC = 0.5
"""The least similarity between a question and a topic. It is low, since one left out costs the more."""


def asked_about(words: str, playbook: Playbook, classifier: Classifier) -> tuple[Disclosure, ...]:
    """By meaning. Blocks while the words are embedded."""
    return tuple(
        each
        for each in playbook.disclosures
        if any(classifier.vectors(each.about) @ classifier.vector(words) >= _ON_TOPIC)
    )


def due(
    outcome: Outcome, asked: Collection[Disclosure], conversation: Conversation, playbook: Playbook
) -> list[str]:
    """A topic also counts if the question or the answer names it."""
    may_hold_claims = outcome.model_asked and outcome.status == "offered"
    if not (playbook.disclosures and (outcome.status in ("answered", "scripted") or may_hold_claims)):
        return []
    named = terms(f"{conversation.words} {outcome.text}")
    wanted = (each.say for each in playbook.disclosures if each in asked or _is_named(each, named))
    return [say for say in dict.fromkeys(wanted) if not (say in outcome.text or was_heard(say, conversation))]


def _is_named(disclosure: Disclosure, named: frozenset[int]) -> bool:
    topics = filter(None, map(terms, disclosure.about))
    return not disclosure.about or any(topic <= named for topic in topics)


def was_heard(say: str, conversation: Conversation) -> bool:
    """To its end: one that the caller cut short is due again."""
    return any(plain(say) in plain(each.heard) for each in conversation.earlier)
