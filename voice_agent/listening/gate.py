"""Tells the caller's voice from other people's, by how loud the caller has been so far.

Levels are decibels below full scale, of one 32 ms window. benchmarks.hearing set the margins.
"""

import bisect
import statistics
from collections import deque
from enum import Enum, auto

SILENCE = -100.0

_BELOW_CALLER = 10.0
"""A voice this far under the caller's level may be someone else's."""
_BELOW_CALLER_WHEN_WARY = 7.0
"""The margin for an interruption, once there has been a glimpse of another voice."""
_BELOW_CALLER_IN_CROWD, _ABOVE_BACKGROUND = 5.0, 8.0
"""Among other voices the caller must clear them by the second margin, or else come within the first."""
_HYSTERESIS = 3.0
_CLEAR_OF_NOISE, _AUDIBLE_IN_NOISE = 6.0, 5.0
_QUIET_LINE = -55.0
_LAST_SYLLABLE = 15.0
"""A voice within this of the utterance's level is kept, however loud the noise."""
_TAIL = 30.0
"""Silero takes some 100 ms to let go of a voice. Sound this far under the utterance's level is over."""
_TAKEOVER, _STEADY = 9.0, 4.0

# Counts of windows.
_NOISE_MEMORY, _BACKGROUND_MEMORY, _CROWD, _GLIMPSE = 63, 313, 15, 3
_LONGEST_SOFT_RUN, _SOFT_ENDING, _FAINT_RUN = 24, 8, 16
_TAKEOVER_RUN, _SETTLED_LEVEL = 8, 18
_ONSET_LAG = 8
"""A call that opens on a word must not take the windows before Silero notices it for the room's noise."""


class Heard(Enum):
    NOTHING = auto()
    """Silence, noise, echo or someone else."""
    CALLER = auto()
    SOFT = auto()
    """Taken for a soft syllable of the caller's, though it could be someone else."""
    BYSTANDER = auto()
    """The soft sounds since the caller's last clear one have gone on too long to be the caller's."""
    TAKEOVER = auto()
    """The caller, who is so much louder that the utterance so far must have been someone else's."""


class CallerGate:
    """Until a turn has been heard, the loudest voice is taken for the caller."""

    def __init__(self) -> None:
        self._now = 0
        self._turn_levels: deque[float] = deque(maxlen=3)
        self._noise: deque[float] = deque([SILENCE] * _ONSET_LAG, _NOISE_MEMORY)
        self._background: deque[tuple[int, float]] = deque()
        self._opening_bar = SILENCE
        self._is_open = False
        self._sorted_levels: list[float] = []
        self._latest: deque[float] = deque()
        self._soft: list[float] = []
        self._voiced: list[float] = []
        """The utterance's clear and soft windows, sorted."""
        self._last_clear = 0

    @property
    def caller_level(self) -> float:
        return statistics.median_high(self._turn_levels or [SILENCE])

    @property
    def utterance_level(self) -> float:
        return _loud_part(sorted([*self._sorted_levels, *self._latest]))

    @property
    def is_crowded(self) -> bool:
        """Whether another voice has been heard in the last ten seconds."""
        return len(self._background) >= _CROWD

    @property
    def is_faint(self) -> bool:
        """Whether the utterance as a whole is too soft to be the caller's, though its peaks may not be."""
        return bool(self._voiced) and _loud_part(self._voiced) < self.caller_level - _BELOW_CALLER

    @property
    def is_babble(self) -> bool:
        """Whether the utterance is only a noisy room that sounds like a voice."""
        noise = statistics.median_low(self._noise)
        margin = _ABOVE_BACKGROUND if len(self._voiced) < _LONGEST_SOFT_RUN else _CLEAR_OF_NOISE
        return noise > _QUIET_LINE and _loud_part(self._voiced) < noise + margin

    def open_utterance(self) -> None:
        self._is_open = True

    def close_utterance(self, *, was_turn: bool) -> None:
        if was_turn and self._latest:
            self._turn_levels.append(self.utterance_level)
        self._background.extend((self._now, soft) for soft in self._soft[_SOFT_ENDING:])
        self._is_open = False
        self._forget_levels()

    def is_steady_noise(self, level: float) -> bool:
        """Whether a window is no more than the line's own hiss or hum."""
        return level < min(self._noise) + _STEADY

    def could_be_caller(self, level: float, *, agent_has_floor: bool) -> bool:
        return self._is_open or level >= self._bar(agent_has_floor)

    def judge(self, level: float, *, is_voice: bool, is_echo: bool, agent_has_floor: bool) -> Heard:
        self._now += 1
        while self._background and self._background[0][0] < self._now - _BACKGROUND_MEMORY:
            self._background.popleft()
        heard = self._judge_voice(level, is_echo, agent_has_floor) if is_voice else Heard.NOTHING
        if heard in (Heard.CALLER, Heard.SOFT):
            bisect.insort(self._voiced, level)
        if heard == Heard.SOFT and agent_has_floor and len(self._voiced) >= _FAINT_RUN and self.is_faint:
            heard = self._disown_soft_run()
        if heard == Heard.NOTHING:
            self._noise.append(level)
            if not self._is_open and self._now - self._last_clear > _SOFT_ENDING:
                self._forget_levels()
        return heard

    def _judge_voice(self, level: float, is_echo: bool, agent_has_floor: bool) -> Heard:
        noise = statistics.median_low(self._noise)
        own = self.utterance_level
        if self._is_open and level < max(own - _TAIL, min(noise + _AUDIBLE_IN_NOISE, own - _LAST_SYLLABLE)):
            return Heard.NOTHING
        bar = self._bar(agent_has_floor)
        if not is_echo and level >= max(bar, noise + _CLEAR_OF_NOISE):
            if not self._is_open:
                self._opening_bar = bar
            self._last_clear, self._soft = self._now, []
            return Heard.TAKEOVER if self._note_level(level) else Heard.CALLER
        is_ending = self._now - self._last_clear <= _SOFT_ENDING
        if is_echo:
            return Heard.NOTHING
        if not self._is_open or (self.is_crowded and not is_ending):
            self._background.append((self._now, level))
            return Heard.NOTHING
        self._soft.append(level)
        return Heard.SOFT if len(self._soft) < _LONGEST_SOFT_RUN else self._disown_soft_run()

    def _disown_soft_run(self) -> Heard:
        self._background.extend((self._now, soft) for soft in self._soft)
        self._soft = []
        return Heard.BYSTANDER

    @property
    def _has_glimpsed_others(self) -> bool:
        """The latest windows do not count: they may be the soft start of the caller's own word."""
        return (
            len(self._background) > _GLIMPSE and self._background[_GLIMPSE][0] < self._now - _LONGEST_SOFT_RUN
        )

    def _bar(self, agent_has_floor: bool) -> float:
        """The least level that is clearly the caller's."""
        own = self.utterance_level if self._is_open else self.caller_level
        would_interrupt = agent_has_floor and not self._is_open
        is_wary = would_interrupt and self._has_glimpsed_others
        bar = own - (_BELOW_CALLER_WHEN_WARY if is_wary else _BELOW_CALLER)
        if self.is_crowded:
            over_others = _loud_part(sorted(level for _, level in self._background)) + _ABOVE_BACKGROUND
            tight = min(over_others, own - _BELOW_CALLER_IN_CROWD)
            bar = max(bar, tight) if would_interrupt else tight
        elif not (agent_has_floor or self._is_open):
            # When it is the caller's turn, a softer voice is theirs too: they may have leant back.
            bar = SILENCE
        return max(bar, self._opening_bar - _HYSTERESIS) if self._is_open else bar

    def _note_level(self, level: float) -> bool:
        """Whether this voice has taken over from a much softer one, which then counts as background."""
        self._latest.append(level)
        if len(self._latest) > _TAKEOVER_RUN:
            bisect.insort(self._sorted_levels, self._latest.popleft())
        earlier = self._sorted_levels
        if len(earlier) < _SETTLED_LEVEL or statistics.median(self._latest) < _loud_part(earlier) + _TAKEOVER:
            return False
        self._background.extend((self._now, softer) for softer in earlier)
        self._sorted_levels, self._voiced = [], sorted(self._latest)
        return True

    def _forget_levels(self) -> None:
        self._sorted_levels, self._soft, self._voiced = [], [], []
        self._latest.clear()


def _loud_part(sorted_levels: list[float]) -> float:
    """The level of a voice's stressed vowels, which a few louder windows do not move."""
    return sorted_levels[int(0.8 * len(sorted_levels))] if sorted_levels else SILENCE
