"""What a call came to: its outcome, and a summary that quotes the caller and invents nothing."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from telemetry.turn import Turn

Outcome = Literal["taken_over", "message", "handed_over", "unanswered", "answered", "no_questions"]
MissKind = Literal["unanswered", "thumbed_down", "stopped"]

ANSWERED = ("answered", "scripted")
UNANSWERED = ("declined", "unavailable")
HANDED_OVER: tuple[Outcome, ...] = ("taken_over", "message", "handed_over")
_QUOTED = 3
_LONGEST_QUOTE = 120
_ENDINGS: dict[Outcome, str] = {
    "taken_over": "Staff took the call.",
    "message": "Left a message.",
    "handed_over": "Wanted a person.",
}


@dataclass(frozen=True)
class Exchange:
    question: str
    status: str
    took_offer: bool = False
    """The caller chose one of the topics that the turn before had offered."""


def miss_of(turn: Turn) -> MissKind | None:
    """Why staff should write an answer for this turn. An outage is not mended by writing one."""
    if any(check.objection for check in turn.checks):
        return "stopped"
    return "unanswered" if turn.status == "declined" and turn.took_offer is not False else None


def questions_of(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """The caller's questions. An offer of topics counts by what came of it."""
    asked = []
    for exchange, following in zip(exchanges, [*exchanges[1:], None], strict=False):
        if exchange.status == "offered":
            status = following.status if following and following.took_offer else "declined"
            asked.append(Exchange(exchange.question, status))
        elif exchange.status in (*ANSWERED, *UNANSWERED) and not exchange.took_offer:
            asked.append(exchange)
    return asked


def outcome_of(exchanges: Sequence[Exchange], *, staff_joined: bool, left_message: bool) -> Outcome:
    if staff_joined:
        return "taken_over"
    if left_message:
        return "message"
    if any(exchange.status == "handed_over" for exchange in exchanges):
        return "handed_over"
    if not (asked := questions_of(exchanges)):
        return "no_questions"
    return "answered" if all(question.status in ANSWERED for question in asked) else "unanswered"


def summary_of(exchanges: Sequence[Exchange], outcome: Outcome) -> str:
    asked = questions_of(exchanges)
    missed = [question for question in asked if question.status not in ANSWERED]
    answered = [question for question in asked if question.status in ANSWERED]
    parts = [_listed("Not answered", missed), _listed("Answered", answered), _ENDINGS.get(outcome, "")]
    return " ".join(filter(None, parts)) or "Asked nothing."


def _listed(heading: str, questions: Sequence[Exchange]) -> str:
    if not questions:
        return ""
    wordings = list(dict.fromkeys(question.question for question in questions if question.question))
    if not wordings:  # VOICE_RAG_TRACE_CONTENT is off.
        return f"{heading}: {len(questions)}."
    quotes = [f"“{textwrap.shorten(words, _LONGEST_QUOTE, placeholder='…')}”" for words in wordings[:_QUOTED]]
    more = f" and {len(wordings) - _QUOTED} more." if len(wordings) > _QUOTED else ""
    return f"{heading}: {' '.join(quotes)}{more}"
