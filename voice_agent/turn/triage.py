"""Words that need no search."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from voice_agent.english.small_talk import Intent, intent
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts


@dataclass(frozen=True)
class Reading:
    intent: Intent | None
    sympathy: str = ""
    """To be said before the answer."""


async def read(conversation: Conversation, parts: Parts) -> Reading:
    return Reading(intent(conversation.words))


async def respond(
    reading: Reading, conversation: Conversation, parts: Parts, line: Line, *, offer_stands: bool
) -> Outcome | None:
    """None leaves the words to a standing offer, or to the search."""
    kind, phrases, last = reading.intent, parts.playbook.phrases, conversation.last_outcome
    if not kind or (kind == Intent.ACKNOWLEDGEMENT and (offer_stands or (last and last.model_asked))):
        return None
    answers = [each.outcome for each in conversation.earlier if each.outcome and each.has_subject]
    if kind == Intent.REPEAT:
        heard = conversation.earlier[-1].heard if conversation.earlier else phrases.nothing_to_repeat
        return Outcome("small_talk", last.text if last else heard)
    if kind == Intent.SOURCE:
        if not (answers and (source := answers[-1].source)):
            return Outcome("small_talk", phrases.no_source)
        title = re.sub(r"[_\-\s]+", " ", PurePath(source.source).stem).strip()
        page = f", page {source.page}" if source.page else ""
        section = source.heading.rpartition(" > ")[2].rstrip(".?:")
        under = f", under {section}" if section else ""
        return Outcome("small_talk", f"That's from the document called {title}{page}{under}.")
    text = phrases.hello if kind == Intent.GREETING else getattr(phrases, kind.value)
    return Outcome("small_talk", text, ends_call=kind == Intent.GOODBYE)


async def hand_over(conversation: Conversation, parts: Parts, line: Line) -> Outcome:
    return Outcome("handed_over", parts.playbook.phrases.nobody)


def conclude(outcome: Outcome, reading: Reading, conversation: Conversation, parts: Parts) -> Outcome:
    """May add sentences to the end of the outcome's text, but never changes its start."""
    return outcome
