"""Passages and turns in a terminal."""

import logging
import sys
from pathlib import PurePath

from retrieval.types import Passage
from telemetry.turn import Document, Turn

_STAGES = {"transcript": "hearing", "search": "search", "llm": "answer", "speech": "speech"}


def quiet_logs() -> None:
    """A turn reports its own faults, so LiveKit's account of them would only break up the transcript."""
    logging.getLogger("livekit").setLevel(logging.CRITICAL + 1)


def printable(text: str) -> str:
    """Without the control codes by which a document could drive the terminal, or letters it cannot show."""
    encoding = sys.stdout.encoding or "utf-8"  # The progress bar's stand-in for the stream has none.
    return "".join(c if c.isprintable() else " " for c in text.encode(encoding, "replace").decode(encoding))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(passage: Passage | Document) -> str:
    name = passage.source if "://" in passage.source else PurePath(passage.source).name
    return printable(
        ", ".join(filter(None, [name, f"page {passage.page}" if passage.page else "", passage.heading]))
    )


def footnotes(turn: Turn) -> list[str]:
    notes = []
    if turn.status == "answered" and (documents := turn.documents):
        notes.append(f"Source: {place(documents[0])}")
    for fault in turn.faults:
        notes.append(
            printable(
                f"Fault in {fault.stage}: {fault.cause}"
                + (f"; used {fault.fallback}" if fault.fallback else "")
            )
        )
    if total := turn.timings_ms.get("first_audio"):
        stages = [
            f"{label} {turn.timings_ms[stage]:.0f}"
            for stage, label in _STAGES.items()
            if stage in turn.timings_ms
        ]
        stages += ["reused"] * turn.reused + ["interrupted"] * turn.interrupted
        notes.append(f"Reply in {total:.0f} ms" + (f" ({', '.join(stages)})" if stages else ""))
    return notes
