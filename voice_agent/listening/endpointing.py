"""When to start an answer early, and when the caller has finished. All times are seconds of quiet.

benchmarks.latency and benchmarks.hearing set these.
"""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

from voice_agent.english.utterance import completeness, ends_on_preposition, is_opening
from voice_agent.providers.hosted_speech import TURN_END_TIMEOUT

FIRST_PAUSE = 0.12
"""Whisper starts. A gap within a word or between two is shorter."""
RECOGNISER_LATE = 1.15
"""A hosted recogniser that is still some words short by now has failed, and Whisper's words stand."""
RECOGNISER_UNDECIDED = TURN_END_TIMEOUT + RECOGNISER_LATE
"""One that has every word may be waiting for more on purpose, and has failed only by now."""
RECOGNISER_MUTE = 0.35
"""One that is this much later than usual with any word may have hung, so Whisper drafts meanwhile."""
CONFIRMED_END = 0.15
"""Enough when the recogniser has both foreseen the end of the turn and declared it."""
QUESTION, STATEMENT, DOUBTFUL, UNFINISHED = 0.5, 0.9, 1.35, 1.5
_STOPPED = 0.06
_SHORTEST_WORD = 0.09


class Endpointing:
    """One call's judge of its caller's words. It is asked about the same words for every window."""

    def __init__(self, is_control_phrase: Callable[[str], bool]) -> None:
        self.is_control_phrase = lru_cache(16)(is_control_phrase)
        self._completeness = lru_cache(16)(completeness)
        self._is_opening = lru_cache(16)(is_opening)
        self._paused: deque[bool] = deque(maxlen=4)

    def note_turn(self, *, had_long_pause: bool) -> None:
        self._paused.append(had_long_pause)

    def stands_alone(self, words: str) -> bool:
        return self._completeness(words) >= 0.5 or self.is_control_phrase(words)

    def quiet_to_end(self, words: str, *, confirmed: bool = False, interrupts: bool = False) -> float:
        """A question is over soon. A statement often leads up to one, and a dangling phrase always does.

        The end is `confirmed` when a hosted recogniser has foreseen and declared it. A caller who
        `interrupts` often says a word or two, and goes on once the agent has stopped.
        """
        soonest = CONFIRMED_END if confirmed else QUESTION
        if interrupts and len(words.split()) < 3:
            return DOUBTFUL
        if not confirmed and self._is_opening(words):
            return STATEMENT
        if self.is_control_phrase(words):
            return soonest
        is_short_reply = confirmed and len(words.split()) < 3 and self._completeness(words) > 0
        if not (self.stands_alone(words) or is_short_reply):
            return DOUBTFUL if confirmed else UNFINISHED
        caller_often_pauses = sum(self._paused) >= 2
        if caller_often_pauses or ends_on_preposition(words):
            return DOUBTFUL
        return soonest if confirmed or words.rstrip().endswith("?") else STATEMENT

    def worth_drafting(self, words: str, *, quiet: float, arrived: float, lag: float, foreseen: bool) -> bool:
        """Whether an interim transcript is likely to be the whole question.

        It `arrived` that long into the quiet, from a recogniser whose words usually `lag` the sound. Without
        closing punctuation, one that came sooner than that may be a word short, so it waits for a successor.
        """
        if quiet < _STOPPED:
            return False
        if foreseen:
            return True
        caught_up = arrived >= lag - _SHORTEST_WORD or quiet >= lag + _SHORTEST_WORD
        return (words.rstrip().endswith(("?", ".", "!")) or caught_up) and self.stands_alone(words)
