"""The replies to control phrases: words that steer the call, or ask about the agent itself."""

import asyncio
from dataclasses import replace

from voice_agent.english.examples import Intent
from voice_agent.english.phrases import Phrases
from voice_agent.english.titles import listed, main_topics
from voice_agent.settings import Settings
from voice_agent.turn import recall
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.pending import Asked, Suggestion
from voice_agent.turn.reading import Reading

HOLD_SECONDS = 180
"""The silence allowed after "hold on". The agent then asks once, and waits as long again."""
_SPEED_STEP, _SLOWEST, _FASTEST = 0.15, 0.7, 1.3


async def reply(reading: Reading, conversation: Conversation, parts: Parts, line: Line) -> Outcome:
    phrases = parts.playbook.phrases
    match reading.intent:
        case Intent.GOODBYE:
            return _goodbye(reading, phrases)
        case Intent.NO if reading.asked is Asked.ANYTHING_ELSE:
            return _goodbye(reading, phrases)
        case Intent.NO if isinstance(reading.asked, Suggestion):
            return Outcome("small_talk", phrases.offer_refused)
        case Intent.NO:
            return Outcome("small_talk", phrases.anything_else, pending=Asked.ANYTHING_ELSE)
        case Intent.YES if reading.asked is Asked.ANYTHING_ELSE:
            return Outcome("small_talk", phrases.go_ahead)
        case Intent.THANKS:
            return Outcome("small_talk", phrases.thanks, pending=Asked.ANYTHING_ELSE)
        case Intent.HOLD:
            return Outcome("small_talk", phrases.hold, idle_timeout=HOLD_SECONDS)
        case Intent.GO_AHEAD:
            return recall.resume(reading) or Outcome("small_talk", phrases.go_ahead)
        case Intent.REPEAT:
            return recall.repeat(reading, conversation, parts.playbook)
        case Intent.REPEAT_NUMBER:
            return recall.number(reading) or recall.repeat(reading, conversation, parts.playbook)
        case Intent.SPELL:
            return recall.spell(reading, conversation.words, phrases)
        case Intent.MORE:
            return recall.resume(reading) or await recall.more(reading, parts, line)
        case Intent.SOURCE:
            return await recall.source(reading, parts)
        case Intent.SLOWER:
            speed = max(_speed(conversation) - _SPEED_STEP, _SLOWEST)
            if not reading.last_reply:
                return Outcome("small_talk", phrases.slower, speed=speed)
            again = recall.repeat(reading, conversation, parts.playbook)
            return replace(again, speed=speed).opened_with(phrases.slower)
        case Intent.FASTER:
            speed = min(_speed(conversation) + _SPEED_STEP, _FASTEST)
            return Outcome("small_talk", phrases.faster, speed=speed)
        case Intent.RECORDING:
            return Outcome("small_talk", _what_is_kept(parts.settings, phrases, parts.desk.has_readers))
        case Intent.IDENTITY:
            return Outcome("small_talk", _identity(parts))
        case Intent.TOPICS:
            return Outcome("small_talk", await asyncio.to_thread(_topics, parts))
    fixed = {
        Intent.GREETING: phrases.hello,
        Intent.HOW_ARE_YOU: phrases.how_are_you,
        Intent.PRESENCE: phrases.presence,
        Intent.STOP: phrases.stop,
        Intent.VOLUME: phrases.volume,
        Intent.CHAT: phrases.chat,
        Intent.COMPLAINT: phrases.apology,
        Intent.LANGUAGE: phrases.english_only,
        Intent.FOREIGN: phrases.english_only,
    }
    return Outcome("small_talk", fixed.get(reading.intent, phrases.acknowledgement))


def _goodbye(reading: Reading, phrases: Phrases) -> Outcome:
    reminder = phrases.crisis_reminder if reading.was_in_crisis else ""
    return Outcome("small_talk", phrases.goodbye, ends_call=True).opened_with(reminder)


def _speed(conversation: Conversation) -> float:
    speeds = [each.outcome.speed for each in conversation.earlier if each.outcome and each.outcome.speed]
    return round(speeds[-1], 2) if speeds else 1.0


def _identity(parts: Parts) -> str:
    name, phrases = parts.playbook.name, parts.playbook.phrases
    return phrases.identity_with_name.format(name=name) if name else phrases.identity


def _topics(parts: Parts) -> str:
    phrases = parts.playbook.phrases
    if topics := main_topics(parts.library.sources()):
        return phrases.topics.format(topics=listed(topics))
    examples = [phrases.for_example.format(question=each) for each in parts.library.suggestions()[:1]]
    return " ".join([_identity(parts), *examples])


def _what_is_kept(settings: Settings, phrases: Phrases, takes_messages: bool) -> str:
    if not settings.trace_content:
        said = [phrases.kept_no_words, phrases.kept_messages if takes_messages else ""]
    else:
        said = [phrases.kept_sound if settings.trace_audio else phrases.kept_transcript]
    if days := settings.retention_days:
        said.append(phrases.kept_for.format(days=f"{days} {'day' if days == 1 else 'days'}"))
    if settings.openai_api_key or settings.openai_base_url or settings.cartesia_api_key:
        said.append(phrases.kept_providers)
    return " ".join(filter(None, said))
