"""What a call came to: its outcome, and a summary that quotes the caller and invents nothing."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

Outcome = Literal["taken_over", "message", "handed_over", "unanswered", "answered", "no_questions"]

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
    took_offer: bool | None = None
    """After an offer of topics: whether the caller took one."""
    searched: bool = True
    trace_id: str = ""
    flag: str = ""


def questions_of(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """The caller's questions. One that drew an offer of topics has the status of what came of that."""
    asked: list[Exchange] = []
    for exchange in exchanges:
        if exchange.status == "small_talk":
            continue
        if asked and asked[-1].status == "offered":
            # "No", or "yes" to a choice of two, is a reply and no question of its own.
            is_reply = exchange.took_offer or (
                not exchange.searched and exchange.status in ("declined", "offered")
            )
            asked[-1] = replace(asked[-1], status=exchange.status if is_reply else "declined")
            if is_reply:
                continue
        if exchange.status in (*ANSWERED, *UNANSWERED, "offered") and not exchange.flag:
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
    parts = [
        _listed("Flagged", [exchange for exchange in exchanges if exchange.flag]),
        _listed("Not answered", missed),
        _listed("Answered", answered),
        _ENDINGS.get(outcome, ""),
    ]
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
