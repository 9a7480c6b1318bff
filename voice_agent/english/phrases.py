"""Everything that the agent says in its own words."""

import re
from pathlib import PurePath

from retrieval.types import Passage
from voice_agent.english.small_talk import Intent
from voice_agent.speaking.clauses import ends_sentence

NOT_IN_DOCUMENTS = "The documents don't say anything about that."
CANNOT_REACH_DOCUMENTS = "I can't reach the documents right now. Please ask me again in a moment."
READING_INSTEAD = "Let me read that from the documents."
CANNOT_CONFIRM = "I can't confirm that from the documents."
WENT_WRONG = "Something went wrong on my side. Please ask me again."
TOO_LONG = "That was more than I can take in at once. Please ask one short question."
TOO_FAST = "Messages are arriving faster than I can answer, so I'm ending the call. Goodbye."
STILL_THERE = "Are you still there? Ask me anything about the documents."
SILENT_GOODBYE = "I haven't heard anything, so I'll end the call. Goodbye."
TIME_IS_UP = (
    "We've reached the time limit for one call. Please call again if you have more questions. Goodbye."
)

_SMALL_TALK = {
    Intent.GREETING: "Hello. What would you like to know?",
    Intent.THANKS: "You're welcome. Is there anything else?",
    Intent.GOODBYE: "Thanks for calling. Goodbye.",
    Intent.STOP: "All right. I'm here when you're ready.",
    Intent.ACKNOWLEDGEMENT: "Okay. Ask me whenever you're ready.",
    Intent.IDENTITY: "I'm an automated assistant. I answer questions from our documents.",
    Intent.PRESENCE: "Yes, I'm here. What would you like to know?",
    Intent.HOW_ARE_YOU: "I'm well, thank you. What would you like to know?",
    Intent.REPEAT: "I haven't answered anything yet. What would you like to know?",
    Intent.SOURCE: "I haven't read from a document yet. Ask me a question first.",
}


def small_talk(intent: Intent, last_said: str, last_source: Passage | None) -> str:
    if intent == Intent.REPEAT and last_said:
        return last_said
    if intent == Intent.SOURCE and last_source:
        title = re.sub(r"[_\-\s]+", " ", PurePath(last_source.source).stem).strip()
        page = f", page {last_source.page}" if last_source.page else ""
        section = last_source.heading.rpartition(" > ")[2].rstrip(".?:")
        return f"That's from the document called {title}{page}{f', under {section}' if section else ''}."
    return _SMALL_TALK[intent]


def after(said: str, sentence: str) -> str:
    """`sentence`, led in so that it can follow a reply that broke off."""
    if not said or ends_sentence(said):
        return f" {sentence}" if said else sentence
    return f"... Sorry. {sentence}" if said[-1].isalnum() else f" sorry. {sentence}"


def is_decline(answer: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:\w+\W+){0,4}documents (?:don.t|do not) ", answer)) or answer.endswith(
        CANNOT_CONFIRM
    )


def asks_caller(said: str) -> bool:
    """Whether a bare "yes" or "no" after `said` is an answer that the model needs."""
    return said.endswith("?") and said not in _SMALL_TALK.values()
