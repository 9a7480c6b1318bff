"""What is masked in one text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from telemetry.privacy import Privacy
from telemetry.redaction import mask, mask_value
from telemetry.settings import TelemetrySettings

said = Privacy(TelemetrySettings(), b"key").text

WORDS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

PRIVATE = [
    ("My SSN is 219-09-9999.", "My SSN is [SSN]."),
    ("It's 219 09 9999, thanks", "It's [SSN], thanks"),
    ("219099999", "[NUMBER]"),
    ("It is 219.09.9999.", "It is [SSN]."),
    ("My social security number is 219,099,999.", "My social security number is [SSN]."),
    ("two one nine, oh nine, nine nine nine nine", "[SSN]"),
    ("Two, one, nine. Oh nine. Um, double nine double nine.", "[SSN]."),
    ("two nineteen, oh nine, ninety-nine ninety-nine", "[SSN]"),
    ("219, oh nine, 9999", "[SSN]"),
    ("my social is two one nine", "my social is [SSN]"),
    ("The last four of my social are 9999.", "The last four of my social are [NUMBER]."),
    ("card 4111 1111 1111 1111, please", "card [CARD], please"),
    ("Use 4111-1111-1111-1111 or 378282246310005", "Use [CARD] or [CARD]"),
    ("4111 1111 1111 1111 12/27", "[NUMBER]"),
    ("the card ending in 4242", "the card ending in [NUMBER]"),
    ("My account number is 48213.", "My account number is [ACCOUNT]."),
    ("loan number LH-204817", "loan number [ACCOUNT]"),
    ("loan #0012345678 is late", "loan #[ACCOUNT] is late"),
    ("is 73920184 overdue", "is [NUMBER] overdue"),
    ("Pay GB82 WEST 1234 5698 7654 32 today", "Pay GB82 WEST [NUMBER] today"),
    ("Try (415) 555-0132 or +44 20 7946 0958.", "Try [PHONE] or [PHONE]."),
    ("415.555.0132 and 555-0132 and 1-800-555-0142", "[PHONE] and [PHONE] and [PHONE]"),
    ("Tel:4155550132", "Tel:[NUMBER]"),
    ("sip_+14155550132", "sip_[PHONE]"),
    ("one eight hundred five five five oh one four two", "[PHONE]"),
    ("４１５-５５５-０１３２", "[PHONE]"),
    ("Write to jo.o'neil+loans@mail.example.co.uk.", "Write to [EMAIL]."),
    ("it's jane dot doe at example dot com, thanks", "it's [EMAIL], thanks"),
    ("jane doe ninety two at gmail dot com", "jane [EMAIL]"),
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
    "A loan limit of 1,209,750, a price of 2500000, and 806,500.",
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
    "Write about lines 1201-1205. In 2025, 620 was enough.",
    "Get a free report at annualcreditreport.com.",
    "Anyone born before 1960 may apply.",
    "| 30 | 6.25% | 6.38% | 760 |",
    "2027-01-02 14:17:20,123 127.0.0.1:5000 took 0.123456789012 s",
    "16b799c388022c3a0233c733bce853ca 550e8400-e29b-41d4-a716-446655440000",
]


CALLERS_OWN = [
    ("Sure, it's 48213.", "Sure, it's [NUMBER]."),
    ("four two, four two", "[NUMBER]"),
    ("What is the balance on 48213399?", "What is the balance on [NUMBER]?"),
    ("What is the payoff amount for loan 4821344?", "What is the payoff amount for loan [NUMBER]?"),
    ("212-555-0177 days, and 212 555 1178 nights", "[PHONE] days, and [PHONE] nights"),
    ("Jane Doe,646-555-0148,77213366", "[NAME],[NUMBER]"),
    ("The account number for my mortgage is 482155", "The account number for my mortgage is [ACCOUNT]"),
    ("My account number is $482,155", "My account number is $[ACCOUNT]"),
    ("Is LH4417X92 approved?", "Is [NUMBER] approved?"),
    ("Jane Doe, 3-4-85", "[NAME], [DOB]"),
    ("04Mar1985", "[DOB]"),
    ("11-2, 1961 is the day I was born.", "[DOB] is the day I was born."),
    ("File it as Okonkwo, Hope.", "File it as [NAME], [NAME]."),
    ("We moved to $4.18 Quarry Road.", "We moved to [ADDRESS]."),
    ("We bought 31, 40 Alder Lane.", "We bought [ADDRESS]."),
    ("jane at acme dot tech", "[EMAIL]"),
    ("My email is davidadgmail.com", "My email is [EMAIL]"),
    ("Sure, it's David at riverbank.org.", "Sure, it's [EMAIL]."),
    ("The three digits on the back are 737", "The three digits on the back are [NUMBER]"),
    ("jo+loans[at]example[dot]com", "[EMAIL]"),
    ("nineteen eighty five, March the fourth", "[DOB]"),
    ("My account is 2000 3000", "My account is [NUMBER]"),
    ("It goes A as in apple, 7, 7, B for boy, 2.", "It goes [MASKED]."),
    ("it's hunter2", "it's [NUMBER]"),
    ("password: correct horse battery staple", "password: [MASKED]"),
    ("王伟 is my name", "[NAME] is my name"),
    ("Would Valentina Morales need to sign?", "Would [NAME] need to sign?"),
    ("Nobody came to 813 Camino Real today", "Nobody came to [ADDRESS] today"),
    ("It's from 902Dir, Path Lane", "It's from [ADDRESS]"),
    ("On the other side there's 328.", "On the other side there's [NUMBER]."),
    ("I keep typing Marigold 78 and it fails", "I keep typing [MASKED] and it fails"),
    ("The password you sent was peanut 11.", "The password you sent was [PASSWORD]."),
    ("My PIN is 1987", "My PIN is [ACCOUNT]"),
    ("My password is Tulip77", "My password is [PASSWORD]"),
    ("my password is sunflower, why won't it work", "my password is [PASSWORD], why won't it work"),
    ("It expires 10/30", "It expires [EXPIRY]"),
    ("My name is Jane Doe, I live at 12 Elm Street", "My name is [NAME], I live at [ADDRESS]"),
    ("my name is will young and i need help", "my name is [NAME] and i need help"),
    ("did wanjiru kamau get the letter", "did [NAME] get the letter"),
    ("WHAT IS THE LATE FEE FOR JOHN SMITH", "WHAT IS THE LATE FEE FOR [NAME]"),
    ("That's N-G-U-Y-E-N", "That's [NAME]"),
    ("I'm at 4400 N. Lamar Blvd Apt 12B, Austin, TX 78756 now", "I'm at [ADDRESS] now"),
    ("we bought 22 baker street london nw1 6xe", "we bought [ADDRESS]"),
    ("I live at twelve Los Robles", "I live at [ADDRESS]"),
]

ORDINARY = [
    "Do you lend in Wyoming or New Mexico?",
    "Can I use Apple Pay in France?",
    "Where is my 1098? Do I need a W-2?",
    "Is a 620 credit score enough for a 5/1 ARM or a 203(k)?",
    "I make 85,000 a year and the house is 425000, with 20% down at six point five percent",
    "my name is wrong on the statement",
    "My password is not working, and my PIN is blocked after 3 tries",
    "Can I pay on March 15, 2027? My rate lock expires in 30 days.",
    "What's the best way to pay 2 loans? I drive 30 miles to work.",
    "What is the HELOC rate? Is escrow mandatory? Which ATMs are free?",
]


@pytest.mark.parametrize(("text", "masked"), CALLERS_OWN)
def test_a_callers_words_are_masked_unless_plainly_harmless(text, masked):
    assert said(text) == masked
    assert said(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_question_keeps_every_word(text):
    assert said(text) == text


def test_what_the_documents_hold_stays_readable_unless_the_caller_says_it_is_theirs():
    documents = "Call Larkspur Hollow on 1-800-555-0142, or write to 40 Mill Road. Ask for form 4821."
    question = "Is Larkspur Hollow on 800 555 0142, at 40 Mill Road? Where is 4821?"
    assert said(question, public=documents) == question != said(question)
    assert said("My PIN is 4821", public=documents) == "My PIN is [ACCOUNT]"


def test_without_the_name_model_more_is_masked_not_less(tmp_path, caplog):
    privacy = Privacy(TelemetrySettings(name_model=str(tmp_path)), b"key")
    assert (
        privacy.text("Can Priya sign in Ohio? my name is jo lee")
        == "Can [NAME] sign in [NAME]? my name is [NAME]"
    )
    assert "VOICE_RAG_NAME_MODEL" in caplog.text


@given(
    st.lists(
        st.sampled_from([word for text, _ in CALLERS_OWN for word in text.split()]) | st.text(max_size=4)
    )
)
def test_any_mixture_of_words_can_be_masked(words):
    assert "48213399" not in said(" ".join(words)).replace("$48213399", "")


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
    assert mask_value(value, lambda text: mask(text, ["hunter2hunter2"])) == {
        "caller": {"dob": "[MASKED]", "notes": ["key [KEY]", "[NUMBER]"]},
        "years": 30,
    }
