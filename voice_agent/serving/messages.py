"""A call's events as the page and the widget receive them, from a room or over the WebSocket."""

import json
from dataclasses import asdict, replace
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from telemetry.turn import Turn
from voice_agent.call.events import Answered, Answering, Event, turn_json

TOPIC = "voice-rag.events"
HEARTBEAT_TOPIC = "voice-rag.heartbeat"
HEARTBEAT = json.dumps({"type": "heartbeat"})
HEARTBEAT_SECONDS = 1.0
BUSY = "All our lines are busy. Please try again in a moment."
WIDGET_FIELDS = ("transcript", "answer", "status", "topics", "interrupted")
WIDGET_PASSAGES = 3


def encode(event: Event, *, for_widget: bool = False) -> str:
    if isinstance(event, Answering | Answered):
        fields = _for_widget(event.turn) if for_widget else _for_page(event.turn)
    else:
        fields = asdict(event)
    return json.dumps({"type": type(event).__name__.lower(), **fields})


def _for_page(turn: Turn) -> dict[str, object]:
    """A caller learns a file's name, but not the server's folders or its providers' error messages."""
    return turn_json(replace(turn, faults=())) | {"passages": _passages(turn)}


def _for_widget(turn: Turn) -> dict[str, object]:
    """The public gets only the fields named here. The `id` is for rating the answer."""
    fields = turn_json(turn)
    passages = _passages(turn)[:WIDGET_PASSAGES] if turn.status == "answered" else []
    return {name: fields[name] for name in WIDGET_FIELDS} | {"id": turn.trace_id, "passages": passages}


def _passages(turn: Turn) -> list[dict[str, object]]:
    return [
        {"source": _name(found.source), "page": found.page, "heading": found.heading, "text": found.text}
        for found in turn.documents
    ]


def _name(source: str) -> str:
    if source.startswith(("http://", "https://")):
        url = urlsplit(source)
        return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()  # Without any password.
    # A Windows path splits at either slash, and an index may have been built on either system.
    return PureWindowsPath(source).name
