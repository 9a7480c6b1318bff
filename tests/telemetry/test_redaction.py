import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from telemetry.redaction import mask, mask_value

WORDS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

PRIVATE = [
    ("My SSN is 219-09-9999.", "My SSN is [SSN]."),
    ("It's 219 09 9999, thanks", "It's [SSN], thanks"),
    ("Sure, it's 48213.", "Sure, it's [NUMBER]."),
    ("four two, four two", "[NUMBER]"),
    ("219099999", "[NUMBER]"),
    ("It is 219.09.9999.", "It is [SSN]."),
    ("My social security number is 219,099,999.", "My social security number is [SSN]."),
    ("two one nine, oh nine, nine nine nine nine", "[SSN]"),
    ("Two, one, nine. Oh nine. Um, double nine double nine.", "[SSN]."),
    ("two nineteen, oh nine, ninety-nine ninety-nine", "[SSN]"),
    ("219, oh nine, 9999", "[SSN]"),
    ("my social is two one nine", "my social is [SSN]"),
    ("The last four of my social are 9999.", "The last four of my social are [SSN]."),
    ("card 4111 1111 1111 1111, please", "card [CARD], please"),
    ("Use 4111-1111-1111-1111 or 378282246310005", "Use [CARD] or [CARD]"),
    ("4111 1111 1111 1111 12/27", "[CARD] 12/27"),
    ("the card ending in 4242", "the card ending in [NUMBER]"),
    ("My account number is 48213.", "My account number is [ACCOUNT]."),
    ("loan number LH-204817", "loan number [ACCOUNT]"),
    ("loan #0012345678 is late", "loan #[ACCOUNT] is late"),
    ("is 73920184 overdue", "is [NUMBER] overdue"),
    ("Pay GB82 WEST 1234 5698 7654 32 today", "Pay [CARD] today"),
    ("Try (415) 555-0132 or +44 20 7946 0958.", "Try [PHONE] or [PHONE]."),
    ("415.555.0132 and 555-0132 and 1-800-555-0142", "[PHONE] and [PHONE] and [PHONE]"),
    ("Tel:4155550132", "Tel:[NUMBER]"),
    ("sip_+14155550132", "sip_[PHONE]"),
    ("one eight hundred five five five oh one four two", "[PHONE]"),
    ("I'm 415-555-0132 two days a week", "I'm [PHONE] two days a week"),
    ("４１５-５５５-０１３２", "[PHONE]"),
    ("Write to jo.o'neil+loans@mail.example.co.uk.", "Write to [EMAIL]."),
    ("it's jane dot doe at example dot com, thanks", "it's [EMAIL], thanks"),
    ("jane doe ninety two at gmail dot com", "jane [EMAIL]"),
    ("My email is jane at larkspur.org", "My email is [EMAIL]"),
    ("Sure, it's David at riverbank.org.", "Sure, it's [EMAIL]."),
    ("My email is davidadgmail.com", "My email is [EMAIL]"),
    ("Look up 2991, 7867 or 4596-359", "Look up [NUMBER] or [PHONE]"),
    ("Look up 4905? 9905, or 5.7.358078685881815", "Look up [NUMBER], or [NUMBER]"),
    ("I was born on March 3rd, 1985.", "I was born on [DOB]."),
    ("DOB: 03/04/85", "DOB: [DOB]"),
    ("my date of birth is the third of March nineteen eighty-five", "my date of birth is the [DOB]"),
    ("my birthday is June 9", "my birthday is [DOB]"),
    ("my son was born 2021-06-09", "my son was born [DOB]"),
    ("It's July fourth, nineteen seventy six.", "It's [DOB]."),
    ("4/7/1976", "[DOB]"),
    ("key sk-proj-abcdEFGH1234abcdEFGH1234 failed", "key [KEY] failed"),
    ("wss://api.example.com/tts?api_key=abc123def456&v=1", "wss://api.example.com/tts?api_key=[KEY]&v=1"),
    ("Authorization: Bearer abc123def456ghi789jkl", "Authorization: Bearer [KEY]"),
    ("http://jo:hunter2@localhost:5000/", "http://[KEY]@localhost:5000/"),
]

READABLE = [
    "The rate is 6.125% (6.57% APR) on $1,250,000, or $1250000.00, or 1250000 dollars.",
    "A loan limit of 1209750, a price of 2500000, and 806,500.",
    "See 12 CFR 1026.19(e)(1), § 1024.17, section 223(f), HUD 4000.1 and B3-3.1-01.",
    "Scores of 620, 640, 660, 680 and terms of 10, 15, 20, 25, 30 years.",
    "Between 100000-250000, or 500-1000, in 2024-2025 and 2023 2024 2025.",
    "six point one two five percent on two hundred fifty thousand dollars",
    "three hundred twenty five thousand five hundred",
    "Effective March 1, 1998, and from January 1, 2026 to 12/31/2026.",
    "Social Security benefits rose in 2024. Social Security 2025 limits apply.",
    "Your escrow account is $2,400 short, and the credit card 30 days late.",
    "My account is 1200 dollars short. The period ends in 2027.",
    "Form 1098, VA Form 26-1880 and Mortgagee Letter 2023-05.",
    "Apply online at example.com/apply or use the form at example.com/complaints.",
    "Write to Albany, NY 12220-0725 about lines 1201-1205. In 2025, 620 was enough.",
    "Get a free report at annualcreditreport.com.",
    "Anyone born before 1960 may apply.",
    "| 30 | 6.25% | 6.38% | 760 |",
    "2027-01-02 14:17:20,123 127.0.0.1:5000 took 0.123456789012 s",
    "16b799c388022c3a0233c733bce853ca 550e8400-e29b-41d4-a716-446655440000",
]


@pytest.mark.parametrize(("text", "masked"), PRIVATE)
def test_private_details_are_masked(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", READABLE)
def test_rates_amounts_and_references_stay_readable(text):
    assert mask(text) == text


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.booleans(), st.sampled_from([" ", ", ", "-", " uh "])),
        min_size=9,
        max_size=16,
    )
)
def test_no_digit_of_a_dictated_number_is_left(digits):
    number = "".join(f"{gap}{WORDS[digit] if spoken else digit}" for digit, spoken, gap in digits)
    left = mask(f"Well{number}, I think.")
    assert not any(character.isdigit() for character in left)
    assert not set(WORDS) & set(left.replace(",", " ").replace("-", " ").split())


@given(st.integers(0, 10**10), st.decimals(0, 30, places=3))
def test_any_amount_and_rate_stays(amount, rate):
    text = f"The account is ${amount:,} at {rate}%, or ${amount}."
    assert mask(text) == text


def test_values_are_masked_at_any_depth_and_by_field_name():
    value = {"caller": {"dob": "2019-01-01", "notes": ["key hunter2hunter2", 4155550132]}, "years": 30}
    assert mask_value(value, ["hunter2hunter2"]) == {
        "caller": {"dob": "[MASKED]", "notes": ["key [KEY]", "[NUMBER]"]},
        "years": 30,
    }


LOGGING = """
import logging, sys, threading
from telemetry.redaction import mask_logs
mask_logs(["hunter2hunter2"], content=sys.argv[1] == "content")
logging.basicConfig(format="%(message)s | %(lk.pii.transcript)s")
log = logging.getLogger("livekit.agents")
ssn, extra = "219-09-" + "9999", {"lk.pii.transcript": "ring me on 415 555 0132"}
log.warning("heard %s at %d%%", ssn, 6, extra=extra)
log.warning("heard %s-%s-%s", *ssn.split("-"), extra=extra)
try:
    raise ValueError("hunter2" * 2)
except ValueError:
    log.exception("failed", extra=extra)
thread = threading.Thread(target=int, args=[ssn])
thread.start(), thread.join()
raise RuntimeError(ssn)
"""


@pytest.mark.parametrize(("mode", "field"), [("content", "ring me on [PHONE]"), ("none", "[MASKED]")])
def test_log_lines_extra_fields_and_tracebacks_are_masked(mode, field):
    log = subprocess.run([sys.executable, "-c", LOGGING, mode], capture_output=True, text=True).stderr
    assert f"heard [SSN] at 6% | {field}" in log
    for line in ("heard [SSN] |", "ValueError: [KEY]", "base 10: '[SSN]'", "RuntimeError: [SSN]"):
        assert line in log
    assert "9999" not in log and "0132" not in log and "hunter2hunter2" not in log
