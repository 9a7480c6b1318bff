"""The Python API: these names are stable, and the rest of the package is not."""

from retrieval.types import Message
from telemetry.turn import Turn
from voice_agent.call.ask import Reply, ask
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.extensions import Extensions
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings, load_settings

__all__ = [
    "Extensions",
    "Message",
    "Reply",
    "Runtime",
    "Settings",
    "Turn",
    "UsageError",
    "VoiceRagError",
    "ask",
    "load_settings",
]
