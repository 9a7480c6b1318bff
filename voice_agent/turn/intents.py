"""What the caller's words ask of the agent itself."""

from voice_agent.english.small_talk import intent
from voice_agent.settings import Settings


class Triage:
    """Shared by the calls of a process."""

    @classmethod
    def load(cls, settings: Settings) -> Triage:
        return cls()

    def is_control_phrase(self, words: str) -> bool:
        """Whether the words are a whole turn though they are no question. Quick enough for the listener."""
        return intent(words) is not None
