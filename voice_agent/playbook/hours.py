"""Opening hours: read from a line such as "Mon-Fri 08:00-19:00, Sat 9am-1pm", tested and spoken."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from voice_agent.english.lexicon import WEEKDAYS

DAY = 24 * 60
WEEK = 7 * DAY
_EVERY_DAY = tuple(range(7))
_GROUPS = {"daily": _EVERY_DAY, "weekday": _EVERY_DAY[:5], "weekend": _EVERY_DAY[5:]}
_EXAMPLE = 'write it like "Mon-Fri 08:00-19:00, Sat 9am-1pm"'
_CLOCK = r"\d{1,2}(?:[:.]\d\d)?(?: ?[ap]m)?"
_PERIOD = re.compile(
    rf"(?P<days>[a-z,&/ -]*?)[ :]*(?:(?P<opens>{_CLOCK})-(?P<closes>{_CLOCK})|closed)[,;. ]*"
)
_LONGEST = 500
_SPELLINGS = (
    (r"\s*\n\s*", "; "),
    (r"\s+", " "),
    (r"\b24/7\b", "daily 00:00-24:00"),
    (r"\bevery ?day\b", "daily"),
    (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
    (r"(?<=[a-z])\.", ""),
    (r"\b(?:12 )?noon\b", "12pm"),
    (r"\b(?:12 )?midnight\b", "12am"),
    (r" ?[-–—] ?| (?:to|through|until) ", "-"),
    (r"\b(?:from|on|and) ", ""),
)


@dataclass(frozen=True)
class Period:
    days: tuple[int, ...]
    """Monday is 0."""
    opens: int
    closes: int
    """Minutes from the start of the day. Past `DAY`, the period runs overnight."""


@dataclass(frozen=True)
class Hours:
    periods: tuple[Period, ...]
    zone: ZoneInfo | None = None
    """None means this machine's."""

    def is_open(self, moment: datetime) -> bool:
        local = moment.astimezone(self.zone)
        minute = local.weekday() * DAY + local.hour * 60 + local.minute
        return any(
            (minute - day * DAY - period.opens) % WEEK < period.closes - period.opens
            for period in self.periods
            for day in period.days
        )

    @property
    def spoken(self) -> str:
        """Words that can follow "We are open"."""
        periods = (f"{_spoken_days(period.days)} {_spoken_times(period)}" for period in self.periods)
        place = self.zone.key.rpartition("/")[2].replace("_", " ") if self.zone else ""
        return ", and ".join(periods) + (f", {place} time" if place else "")


def read_periods(text: str) -> tuple[Period, ...]:
    """Raises ValueError, with the cause and the fix."""
    if len(text) > _LONGEST:
        raise ValueError(f"it is longer than {_LONGEST} characters: {_EXAMPLE}")
    rest = text.casefold().strip()
    for spelling, usual in _SPELLINGS:
        rest = re.sub(spelling, usual, rest)
    periods: list[Period] = []
    closed: set[int] = set()
    days = _EVERY_DAY
    while rest:
        if not (match := _PERIOD.match(rest)):
            raise ValueError(f'"{rest[:40]}" is not days and times: {_EXAMPLE}, with the zone in timezone')
        days = _read_days(match["days"]) or days
        if match["opens"]:
            periods.append(Period(days, *_read_times(match["opens"], match["closes"])))
        else:
            closed.update(days)
        rest = rest[match.end() :]
    kept = (Period(tuple(sorted({*each.days} - closed)), each.opens, each.closes) for each in periods)
    if not (open_periods := tuple(period for period in kept if period.days)):
        raise ValueError(f"it names no time when you are open: {_EXAMPLE}")
    return open_periods


def _read_days(text: str) -> tuple[int, ...]:
    days: list[int] = []
    for stretch in re.findall(r"[a-z-]+", text):
        if group := _GROUPS.get(stretch.removesuffix("s")):
            days += group
            continue
        first, _, last = stretch.partition("-")
        start, end = _read_day(first), _read_day(last or first)
        days += [(start + step) % 7 for step in range((end - start) % 7 + 1)]
    return tuple(days)


def _read_day(word: str) -> int:
    named = [day for day, name in enumerate(WEEKDAYS) if name.startswith(word.removesuffix("s"))]
    if len(named) != 1:
        raise ValueError(f'"{word}" is not a day: {_EXAMPLE}')
    return named[0]


def _read_times(opens: str, closes: str) -> tuple[int, int]:
    start, end = _read_clock(opens), _read_clock(closes)
    halves = [clock.endswith("m") for clock in (opens, closes)]
    # "9-5" is more likely an office day than a night shift, and "1-5pm" does not start at one in the morning.
    may_be_afternoon = (not halves[1] and 0 < end <= start < 13 * 60) or (
        not halves[0] and not opens.startswith("0") and start + DAY // 2 < end and start < 7 * 60
    )
    if may_be_afternoon:
        raise ValueError(
            f'"{opens}-{closes}" can be read two ways: give both times am or pm, or use 24 hours'
        )
    return start, end if end > start else end + DAY


def _read_clock(clock: str) -> int:
    hour, minute = (int(number) for number in [*re.findall(r"\d+", clock), "0"][:2])
    has_half = clock.endswith("m")
    if minute > 59 or hour * 60 + minute > DAY or (has_half and not 1 <= hour <= 12):
        raise ValueError(f'"{clock}" is not a time: {_EXAMPLE}')
    if has_half:
        hour = hour % 12 + (12 if clock.endswith("pm") else 0)
    return hour * 60 + minute


def _spoken_days(days: tuple[int, ...]) -> str:
    if days == _EVERY_DAY:
        return "every day"
    stretches: list[str] = []
    for _, run in groupby(enumerate(days), key=lambda pair: pair[1] - pair[0]):
        names = [WEEKDAYS[day].title() for _, day in run]
        stretches += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return " and ".join(stretches)


def _spoken_times(period: Period) -> str:
    if period.closes - period.opens == DAY and period.opens == 0:
        return "at all hours"
    return f"from {_spoken_clock(period.opens)} to {_spoken_clock(period.closes)}"


def _spoken_clock(minutes: int) -> str:
    hour, minute = divmod(minutes % DAY, 60)
    if not minute and hour in (0, 12):
        return "noon" if hour else "midnight"
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'AM' if hour < 12 else 'PM'}"
