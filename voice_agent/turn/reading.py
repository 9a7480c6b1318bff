"""What triage makes of the caller's latest words, in the light of the call so far."""

from dataclasses import dataclass
from typing import Self

from voice_agent.english.asking import invites_more, is_addressed_to_us, is_question
from voice_agent.english.examples import Intent
from voice_agent.playbook.playbook import Disclosure, Playbook
from voice_agent.turn import disclosures
from voice_agent.turn.conversation import Conversation, Exchange
from voice_agent.turn.intents import DANGERS, Meaning, Triage
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.pending import Asked, Suggestion

_LOOKS_BACK = 12
_ASIDES = (
    *(Intent.HOLD, Intent.STOP, Intent.GO_AHEAD, Intent.PRESENCE, Intent.OKAY, Intent.THANKS),
    *(Intent.REPEAT, Intent.REPEAT_NUMBER, Intent.SPELL, Intent.SLOWER, Intent.FASTER, Intent.VOLUME),
    Intent.MORE,
)


@dataclass(frozen=True)
class Past:
    """An earlier exchange, with what the caller meant by it."""

    exchange: Exchange
    meaning: Meaning

    @property
    def outcome(self) -> Outcome | None:
        return self.exchange.outcome

    @property
    def reply(self) -> str:
        """All of it, though the caller may have heard less."""
        return self.outcome.text if self.outcome else self.exchange.heard

    @property
    def is_aside(self) -> bool:
        """Such as "hold on", after which "that" still means the reply before."""
        was_taken_up = self.outcome is not None and self.exchange.has_subject
        return (
            not self.reply
            or self.exchange.is_withheld
            or (self.meaning.intent in _ASIDES and not was_taken_up)
        )

    @property
    def is_question(self) -> bool:
        return self.meaning.intent is Intent.QUESTION and not self.is_aside

    @property
    def strays(self) -> int:
        return _strays(self.exchange.words, self.meaning.intent)


@dataclass(frozen=True)
class Reading:
    intent: Intent
    trouble: Intent | None
    sympathy: str
    """To be said before the answer."""
    strays: int
    """How much the words look like speech that is meant for someone else."""
    disclosures: tuple[Disclosure, ...]
    """Those whose topics the caller has asked about."""
    past: tuple[Past, ...]
    """The latest exchanges, newest first."""

    @classmethod
    def of(cls, conversation: Conversation, triage: Triage, playbook: Playbook) -> Self:
        """Blocks while new words are embedded. Triage remembers the meanings of earlier ones."""
        past: list[Past] = []
        for each in conversation.earlier[-_LOOKS_BACK:]:
            meaning = Meaning(Intent.QUESTION)
            if each.words and not each.is_withheld:
                meaning = triage.meaning(each.words, was_in_danger=_has_crisis(past[:1]))
            past.insert(0, Past(each, meaning))
        words = conversation.words
        meaning = triage.meaning(words, was_in_danger=_has_crisis(past[:1]))
        is_new_trouble = all(each.meaning.trouble is not meaning.trouble for each in past)
        return cls(
            intent=meaning.intent,
            trouble=meaning.trouble,
            sympathy=getattr(playbook.phrases, meaning.trouble) if meaning.trouble and is_new_trouble else "",
            strays=_strays(words, meaning.intent),
            disclosures=disclosures.asked_about(words, playbook, triage.classifier),
            past=tuple(past),
        )

    @property
    def last_reply(self) -> Past | None:
        """What "that" means."""
        return next((each for each in self.past if not each.is_aside), None)

    @property
    def asked(self) -> Asked | Suggestion | None:
        """The standard question that the agent has just put, be it in GPT's words or in given history."""
        if not self.past:
            return None
        last = self.past[0]
        if last.outcome and isinstance(last.outcome.pending, Asked | Suggestion):
            return last.outcome.pending
        return Asked.ANYTHING_ELSE if invites_more(last.exchange.heard) else None

    @property
    def model_asked(self) -> bool:
        last = self.last_reply
        return last is not None and (last.outcome.model_asked if last.outcome else last.reply.endswith("?"))

    @property
    def was_in_danger(self) -> bool:
        return any(each.meaning.intent in DANGERS for each in self.past)

    @property
    def was_in_crisis(self) -> bool:
        return _has_crisis(list(self.past))


def _has_crisis(past: list[Past]) -> bool:
    return any(each.meaning.intent is Intent.CRISIS for each in past)


def _strays(words: str, intent: Intent) -> int:
    if is_question(words):
        return 0
    if intent is Intent.ANNOUNCEMENT:
        return 2
    return int(intent is Intent.QUESTION and not is_addressed_to_us(words))
