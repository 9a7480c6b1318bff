"""When to start an answer early, and when the caller has finished. All times are seconds of quiet.

benchmarks.latency set these: shorter waits cut in on a caller who pauses for 400 ms.
"""

from voice_agent.english.utterance import looks_finished

FIRST_PAUSE = 0.12
"""Whisper starts. A gap within a word or between two is shorter."""
RECOGNISER_LATE = 1.15
"""A hosted recogniser that has not ended the turn by now is checked against Whisper."""
RECOGNISER_MUTE = 0.35
"""One that is this much later than usual with any word may have hung, so Whisper drafts meanwhile."""
CONFIRMED_END = 0.15
"""Enough when the recogniser has both foreseen the end of the turn and declared it."""
_QUESTION, _STATEMENT, _UNFINISHED = 0.5, 0.9, 1.5
_STOPPED = 0.06
_SHORTEST_WORD = 0.09


def stands_alone(words: str, is_control: bool) -> bool:
    return looks_finished(words) or is_control


def quiet_to_end(words: str, is_control: bool) -> float:
    """A question is over soon. A statement often leads up to one, and a dangling phrase always does."""
    if not stands_alone(words, is_control):
        return _UNFINISHED
    return _QUESTION if words.rstrip().endswith("?") or is_control else _STATEMENT


def worth_drafting(
    words: str, is_control: bool, *, quiet: float, arrived: float, lag: float, foreseen: bool
) -> bool:
    """Whether an interim transcript is likely to be the whole question.

    It `arrived` that long into the quiet, from a recogniser whose words usually `lag` the sound. Without
    closing punctuation, one that came sooner than that may be a word short, so it waits for a successor.
    """
    if quiet < _STOPPED:
        return False
    if foreseen:
        return True
    caught_up = arrived >= lag - _SHORTEST_WORD or quiet >= lag + _SHORTEST_WORD
    return (words.rstrip().endswith(("?", ".", "!")) or caught_up) and stands_alone(words, is_control)
