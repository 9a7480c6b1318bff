"""One version of the operator's wishes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from voice_agent.english.phrases import Phrases


@dataclass(frozen=True)
class Playbook:
    persona: str
    greeting: str
    instructions: str = ""
    pronounce: Mapping[str, str] = field(default_factory=dict)
    phrases: Phrases = field(default_factory=Phrases)
    version: str = ""
