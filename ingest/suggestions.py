"""Questions that a document answers, to offer to a caller who does not know what to ask."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ingest.chunking import HEADING_SEPARATOR, Chunk

MOST = 4
SHORTEST_ANSWER_WORDS = 12

_QUESTION = re.compile(
    r"(?:What|How|When|Where|Who|Why|Which|Can|Do|Does|Is|Are|Should|Will)\b(?: [^\s?:]+){2,12}\?",
    re.IGNORECASE,
)
# Words that point at something outside the question.
_DANGLING = re.compile(
    r"\b(this|that|these|those|they|them|here|next|else|more|other|above|below)\b|\bit\?", re.I
)
_DEFINITION = re.compile(
    r"(?:^|(?<=[.!?] ))(?P<subject>[A-Z][\w()-]*(?: [\w()-]+){0,4}?)(?:, or [^,]{2,40},)? "
    r"(?P<verb>is|are) (?:an?|the) (?:[^\s.]+ ){5}",
    re.MULTILINE,
)
_NOT_A_SUBJECT = re.compile(
    r"\b(it|there|you|your|we|our|i|he|she|his|her|its|their|the|what|which|who|if|when|while|and|but|or|also|"
    r"one|some|each|all|both|following|in|on|for|as|so|such|another|not)\b",
    re.IGNORECASE,
)


def suggestions(chunks: Sequence[Chunk]) -> tuple[str, ...]:
    """The document's own questions, then "What is…?" for the terms that it defines and keeps using."""
    questions = dict.fromkeys(_asked(chunks))
    if len(questions) < MOST:
        questions |= dict.fromkeys(islice(_defined(chunks), MOST))
    return tuple({question.lower(): question for question in questions}.values())[:MOST]


def _asked(chunks: Sequence[Chunk]) -> Iterator[str]:
    for piece in chunks:
        heading = re.sub(r"^(Q\w*[:.]|[\d.]+) ", "", piece.heading.rpartition(HEADING_SEPARATOR)[2])
        answered = piece.text.count(" ") >= SHORTEST_ANSWER_WORDS and "?" not in piece.text[:120]
        if answered and _QUESTION.fullmatch(heading) and not _DANGLING.search(heading):
            yield heading


def _defined(chunks: Sequence[Chunk]) -> Iterator[str]:
    text = "\n".join(piece.text for piece in chunks)
    for match in islice(_DEFINITION.finditer(text), 200):
        subject = match["subject"]
        if _NOT_A_SUBJECT.search(subject) or _DANGLING.search(subject):
            continue
        term = re.sub(r"^An? ", "", subject)
        lowered = subject[0].lower() + subject[1:]
        if term != subject or (subject[1:].islower() and lowered in text):
            subject = lowered
        if text.count(term[1:]) >= 3:
            yield f"What {match['verb']} {subject}?"
