"""Which of the offered topics a caller's next words mean."""

import re
from collections.abc import Sequence

from retrieval.confidence import is_same_section
from retrieval.models.similarity import Similarity
from retrieval.names import mentioned
from retrieval.sentences import speakable
from retrieval.types import Evidence, Topic
from retrieval.words import terms

# On the scale of `Similarity`: how like a topic a rewording must be, and by how much it must prefer it.
LIKE_ENOUGH, PREFERRED_BY = 0.7, 0.2

_REJECTED = re.compile(
    r"(?:^|(?<=, )|(?<=\bno )|(?<=\bone ))(?:it['’]s )?not\b[^,.;]*?(?:[,.;]|\bbut\b|$)", re.I
)
_POINTING = "one ones meant mean asking talking please yes yeah no thing thanks"


def wanted_part(words: str) -> str:
    """ "Not the card, the PIN" wants "the PIN"."""
    return " ".join(_REJECTED.sub(" ", words).split())


def picked(similarity: Similarity, words: str, evidence: Evidence, topics: Sequence[Topic]) -> Topic | None:
    """`evidence` is that of a search for the `words` alone."""
    said = terms(words) - terms(_POINTING)
    if not said:
        return None
    by_name = [topic for topic in topics if said <= terms(topic.name)]
    if len(by_name) == 1:
        return by_name[0]
    topics = [
        each for each in topics if mentioned(evidence.names, each.passage.titled_text) == evidence.names
    ]
    if evidence.answerable:
        topics = [each for each in topics if is_same_section(each.passage, evidence.passages[0])]
        if len(topics) == 1:
            return topics[0]
    likenesses = [
        float(
            similarity.each(
                words, [each.name, *(sentence.text for sentence in speakable(each.passage))]
            ).max()
        )
        for each in topics
    ]
    best, second, *_ = *sorted(likenesses, reverse=True), 0, 0
    return topics[likenesses.index(best)] if best >= LIKE_ENOUGH and best - second >= PREFERRED_BY else None
