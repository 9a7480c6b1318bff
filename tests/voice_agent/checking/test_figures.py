import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from voice_agent.checking.figures import Support, unsupported_figures

FAITHFUL = [
    ("It takes five days in Britain, nine in Europe and fifteen elsewhere.", "Allow 9 days, or 15 days."),
    ("The limit is $1,250,000.", "It is $1.25 million."),
    ("The limit is $1,250,000.", "It is one million two hundred fifty thousand dollars."),
    ("See 401k.example for the form.", "It is at 401k.example."),
    ("The limit is $1.2M.", "It is $1,200,000."),
    ("It costs $12.50.", "It is twelve dollars and fifty cents."),
    ("Put down 3.5%.", "You need three and a half percent."),
    ("Allow thirty (30) days.", "It is a 30-day wait."),
    ("Allow 30 to 60 days.", "At least 30 days."),
    ("Costs run 2-5% of the price.", "From 2 percent to 5 percent."),
    ("Loans of $1 to $2 million.", "From $1,000,000."),
    ("Wait 24 months.", "Wait two years."),
    ("It is reviewed annually.", "Every 12 months."),
    ("Allow three business days.", "Allow 3 days."),
    ("| Term (years) | Rate |\n| 30 | 6.25 |", "The 30-year rate is 6.25%."),
    ("Plan: Basic; Wait (days): 45; Fee: 25.", "Wait 45 days and pay $25."),
    ("Term: 30; Rate: 6", "The 30-year rate is 6%."),
    ("I earn 80,000 and I'm 62", "On $80,000, at 62 years old."),
    ("I can put 500 down on a 300,000 house", "With $500 down on $300,000."),
    ("| Step | Days |\n| Review | 30 to 45 |", "It takes 30 to 45 days."),
    ("A 620 credit score is usual. A score of 580 needs more.", "With a 580 credit score."),
    ("i make eighty thousand a year", "With $80k."),
    ("From 2026-01-05.", "From January fifth, twenty twenty-six."),
    ("From Jan. 5, 2026.", "From the 5th of January."),
    ("Open 8:00 AM to 17:30, Mon-Fri.", "On Wednesday, from 8 a.m. until five thirty p.m."),
    ("Call (855) 411-CFPB.", "Call 1-855-411-2372."),
    ("Call 1-800-772-1213.", "Call one eight hundred, seven seven two, one two one three."),
    ("See Section 223(f).", "Under 223F, or two twenty-three f."),
    ("Send DD Form 214 and a W-2.", "Send your DD214 and W2s."),
    ("Use a 401(k).", "Use your 401k."),
    ("See https://www.hud.gov/counseling/find.", "Go to hud.gov/counseling."),
    ("There are three major bureaus.", "Ask all three bureaus."),
    ("Call us.", "First, one of two things may happen, and no one pays a third party [3]."),
    ("Call us.", "1. Call us.\n2. Wait a second."),
]
WRONG = [
    ("The limit is $1,250,000.", "It is $1,205,000.", "$1,205,000"),
    ("The limit is $1.2 million.", "It is $1.2 billion.", "$1.2 billion"),
    ("The fee is $250.", "It is two hundred and fifteen dollars.", "two hundred and fifteen dollars"),
    ("The term is 30 years and the fee $30.", "Allow 30 days.", "30 days"),
    ("Allow 30 days.", "Allow a month or pay 30%.", "30%"),
    ("Allow 30 days.", "It is due within a year.", "a year"),
    ("Allow 3 calendar days.", "Allow 3 business days.", "3 business days"),
    ("It is $25 per year.", "It is $25 a month.", "$25 a month"),
    ("Allow 30 to 60 days.", "Allow 45 to 60 days.", "45"),
    ("You must be age 18.", "Allow 18 months.", "18 months"),
    ("For ages 6 to 8.", "For ages six to ten.", "ten"),
    ("See Chapter 7.", "Allow seven years.", "seven years"),
    ("1. Call us [2].", "Allow 2 days.", "2 days"),
    ("A score of 620.", "A score of six forty.", "six forty"),
    ("You get three points in five days.", "You get five points.", "five points"),
    ("Due January 5 or March 9.", "Due January 9.", "January 9"),
    ("Due January 5, 2026.", "Due in 2027.", "2027"),
    ("Due in April.", "Due in March.", "March"),
    ("Open Monday to Friday.", "Open on Saturday.", "Saturday"),
    ("Open at 8 a.m.", "Open at 8 p.m.", "8 p.m."),
    ("Call 800-772-1213.", "Call 800-772-1231.", "800-772-1231"),
    ("See 223(f) and 221(d).", "See 223(d).", "223(d)"),
    ("Send a W-2.", "Send a W-4.", "W-4"),
    ("See hud.gov/counseling.", "See hud.com.", "hud.com"),
]


@pytest.mark.parametrize(("source", "clause"), FAITHFUL)
def test_a_figure_passes_in_another_form(source, clause):
    assert unsupported_figures(clause, [source]) == ()


@pytest.mark.parametrize(("source", "clause", "figure"), WRONG)
def test_a_wrong_figure_is_named(source, clause, figure):
    assert unsupported_figures(clause, [source]) == (figure,)


RULES = "An FHA loan needs a minimum down payment of 3.5%. Conventional borrowers put down 5%."


def test_a_repeated_sentence_may_not_borrow_another_sentences_figure():
    assert unsupported_figures("For an FHA loan, the minimum down payment it needs is 5%.", [RULES]) == (
        "5%",
    )
    assert unsupported_figures("A conventional loan needs a minimum down payment of 5%.", [RULES]) == ()


def test_nor_may_a_shortened_or_padded_repeat():
    sources = [f"{RULES} Late borrowers owe the servicer a penalty of $40 on each missed monthly payment."]
    sources.append("A returned cheque costs $25.")
    assert unsupported_figures("Sadly, late borrowers owe the servicer a penalty of $25.", sources) == (
        "$25",
    )
    assert unsupported_figures("Sadly, late borrowers owe the servicer a penalty of $40.", sources) == ()


def test_a_repeated_sentence_may_not_say_one_of_its_figures_for_another():
    source = "Lenders charge payday borrowers fees ranging from $10 to $30."
    assert unsupported_figures(source.replace("$10", "$30"), [source]) == ("$30",)


def test_a_sentence_that_stands_twice_may_have_either_figure():
    sources = [f"This loan needs a minimum down payment of {rate}." for rate in ("3.5%", "5%")]
    assert unsupported_figures(sources[1], sources) == ()


def test_the_caller_may_be_corrected():
    caller = "so a conventional loan needs a minimum down payment of 20%"
    assert (
        unsupported_figures("A conventional loan needs a minimum down payment of 5%.", [RULES, caller]) == ()
    )


def test_a_figure_is_not_made_of_two_sources():
    assert Support(["Room 30", "days off"]).unsupported("Allow 30 days.") == ("30 days",)


UNITS = ["dollars", "percent", "days", "years", "miles"]
quantities = st.tuples(st.integers(2, 40) | st.integers(2, 10**7), st.sampled_from(UNITS))


@given(st.lists(quantities, max_size=4), quantities, st.booleans(), st.booleans())
def test_a_quantity_passes_exactly_when_a_source_has_its_value_and_unit(known, other, repeat, in_words):
    number, unit = known[0] if known and repeat else other
    support = Support(f"The limit is {value:,} {name} in all." for value, name in known)
    clause = f"It comes to {num2words(number) if in_words else number} {unit}."
    assert (not support.unsupported(clause)) == ((number, unit) in known)


@given(st.text() | st.text("0123456789$%,.-/:() aAmMkf\n½"))
def test_any_text_supports_itself(text):
    assert unsupported_figures(text, [text]) == ()
