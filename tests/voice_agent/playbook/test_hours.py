from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.playbook.hours import DAY, Hours, Period, read_periods

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Mon-Fri 08:00-19:00", "Monday to Friday from 8 AM to 7 PM"),
        ("Monday through Friday, 8 a.m. to 7 p.m.", "Monday to Friday from 8 AM to 7 PM"),
        ("Weekdays 8.30–17.00", "Monday to Friday from 8:30 AM to 5 PM"),
        ("Tues & Thurs 9am-noon", "Tuesday and Thursday from 9 AM to noon"),
        ("Sat 9am-1pm, 2pm-4pm", "Saturday from 9 AM to 1 PM, and Saturday from 2 PM to 4 PM"),
        ("Daily 9am-5pm; Sun closed", "Monday to Saturday from 9 AM to 5 PM"),
        ("24/7", "every day at all hours"),
    ],
)
def test_hours_are_read_as_people_write_them(text, spoken):
    assert Hours(read_periods(text)).spoken == spoken


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mon-Fri 9-5", "two ways"),
        ("Mon 1-5pm", "two ways"),
        ("T 9am-5pm", "not a day"),
        ("Mon 09:00-25:00", "not a time"),
        ("Mon 9am-5pm EST", "zone in timezone"),
        ("Sun closed", "no time"),
    ],
)
def test_doubtful_hours_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_periods(text)


def test_opening_follows_summer_time():
    hours = Hours(read_periods("Mon-Fri 08:00-19:00"), ZoneInfo("America/New_York"))
    assert not hours.is_open(datetime(2026, 1, 5, 12, 30, tzinfo=UTC))
    assert hours.is_open(datetime(2026, 7, 6, 12, 30, tzinfo=UTC))


@given(st.integers(0, 6), st.integers(0, DAY - 1), st.integers(1, DAY - 1))
def test_any_period_is_open_from_its_first_minute_to_its_last_even_overnight(day, opens, length):
    start = MONDAY + timedelta(days=day, minutes=opens)
    end = start + timedelta(minutes=length)
    periods = read_periods(f"{DAYS[day]} {start:%I:%M%p}-{end:%I:%M%p}")
    assert periods == (Period((day,), opens, opens + length),)
    hours, minute = Hours(periods, ZoneInfo("UTC")), timedelta(minutes=1)
    assert hours.is_open(start) and hours.is_open(end - minute)
    assert not hours.is_open(start - minute) and not hours.is_open(end)


@given(
    st.lists(st.sampled_from([*DAYS, *"-,; :s.", "9", "12", "30", "am", "pm", "closed", "to"])).map("".join)
)
def test_any_text_gives_hours_that_can_be_spoken_or_a_value_error(text):
    with suppress(ValueError):
        assert Hours(read_periods(text)).spoken
