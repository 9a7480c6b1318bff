"""A telephone's key presses, gathered into lines as if they had been typed."""

import asyncio
from collections.abc import Callable

_BETWEEN_KEYS, _AFTER_ZERO = 3.0, 1.2
"""Seconds to wait for another key. A zero alone asks for a person, unless it starts a number."""
_MOST_KEYS = 32


class Keypad:
    def __init__(self, on_line: Callable[[str], None]) -> None:
        self._on_line, self._keys = on_line, ""
        self._timer: asyncio.TimerHandle | None = None

    def press(self, key: str) -> None:
        """The pound key ends a number at once, and the star key starts it again."""
        self.cancel()
        self._keys = "" if key == "*" else self._keys + key * key.isdecimal()
        if key == "#" or len(self._keys) >= _MOST_KEYS:
            self._send()
        else:
            wait = _AFTER_ZERO if self._keys == "0" else _BETWEEN_KEYS
            self._timer = asyncio.get_running_loop().call_later(wait, self._send)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _send(self) -> None:
        keys, self._keys = self._keys, ""
        if keys:
            self._on_line(keys)
