"""The playbook in force."""

from voice_agent.playbook.playbook import Playbook
from voice_agent.settings import Settings


class PlaybookSource:
    def __init__(self, settings: Settings) -> None:
        self._playbook = Playbook(settings.persona, settings.greeting)

    def current(self, *, sample: bool) -> Playbook:
        """`sample` says that the sample handbook is answering."""
        return self._playbook

    def close(self) -> None:
        """Nothing is held open."""
