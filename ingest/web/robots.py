"""What a site's robots.txt allows, and how fast."""

import threading
import time

from protego import Protego

AGENT = "voice-rag"


class Robots:
    """With no text, everything is allowed."""

    def __init__(self, text: str = "") -> None:
        self._rules = Protego.parse(text)
        self._turns = threading.Lock()
        self._next_request = 0.0
        self.delay: float = self._rules.crawl_delay(AGENT) or 0
        self.sitemaps: list[str] = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, AGENT))

    def wait_for_turn(self) -> None:
        with self._turns:
            time.sleep(max(0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + self.delay
