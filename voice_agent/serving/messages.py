"""A call's events as the page receives them, from a room or over the WebSocket."""

import json
from dataclasses import asdict, replace
from pathlib import PureWindowsPath

from voice_agent.call.events import Answered, Answering, Event, turn_json

TOPIC = "voice-rag.events"


def encode(event: Event) -> str:
    kind = type(event).__name__.lower()
    if not isinstance(event, Answering | Answered):
        return json.dumps({"type": kind, **asdict(event)})
    # A caller learns a file's name, but not the server's folders or its providers' error messages.
    turn = turn_json(replace(event.turn, faults=()))
    turn["passages"] = [
        {"source": _name(found.source), "page": found.page, "heading": found.heading, "text": found.text}
        for found in event.turn.documents
    ]
    return json.dumps({"type": kind, **turn})


def _name(source: str) -> str:
    # A Windows path splits at either slash, and an index may have been built on either system.
    return source if source.startswith(("http://", "https://")) else PureWindowsPath(source).name
