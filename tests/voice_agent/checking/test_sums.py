"""The calculator, and the recomputing of sums that a model works out by itself."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.checking.sums import calculate, monthly_payment, read_calculation


def result_of(expression):
    return Decimal(calculate(expression).rpartition(" = ")[2].replace(",", ""))


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("3.5% of $300,000", "10500"),
        ("0.1 + 0.2", "0.3"),
        ("(1,200 − 200) ÷ 4 x 2 =", "500"),
        ("-2^2", "-4"),
        ("max(25, 4% * 500)", "25"),
        ("round(2.5) + round(1.005, 2)", "4.01"),
        ("payment(300000, 6.25%, 30)", "1847.15"),
        ("payment($300,000, 6.25, 30)", "1847.15"),
        ("payment(300000, 0.0625, 30)", "1847.15"),
        ("payment(12000, 0%, 1)", "1000"),
    ],
)
def test_calculate(expression, result):
    assert result_of(expression) == Decimal(result)


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("open('made', 'w')", "not arithmetic"),
        ("print(1)", "unknown"),
        ("(1).real", "not arithmetic"),
        ("", "not arithmetic"),
        ("1 / 0", "divides by zero"),
        ("9^9^9", "out of range"),
        ("10^20", "too large"),
        ("1+" * 200 + "1", "longer than"),
        ("payment(300000, 6%, 360)", "term"),
        ("payment(300000, 0.5, 30)", "% sign"),
    ],
)
def test_what_is_not_a_sum_is_refused_with_a_reason(expression, reason, tmp_path):
    assert reason in calculate(expression) and read_calculation(calculate(expression)) is None
    assert not any(tmp_path.iterdir())


@given(
    st.text()
    | st.lists(st.sampled_from([*"0179.,+-*/^%() ", "payment(", "round(", "min(", ", "])).map("".join)
)
def test_the_calculator_never_raises(expression):
    assert calculate(expression).startswith(("Calculated", "Cannot"))


def joined(left, sign, right):
    value = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}[sign]
    return f"({left[0]} {sign} {right[0]})", value


SUMS = st.recursive(
    st.integers(0, 2000).map(lambda n: (f"${n:,}", n))
    | st.integers(0, 99).map(lambda n: (f"{n}%", Fraction(n, 100))),
    lambda sums: st.builds(joined, sums, st.sampled_from("+-*"), sums),
    max_leaves=4,
)


@given(SUMS)
def test_a_sum_has_its_exact_value_to_the_cent(written):
    expression, value = written
    assert abs(Fraction(result_of(expression)) - value) <= Fraction(1, 200)


@given(st.integers(1000, 10**7), st.decimals("0.001", "0.2", places=4), st.integers(1, 40))
def test_the_monthly_payment_repays_the_loan(amount, rate, years):
    payment, owed = monthly_payment(Decimal(amount), rate, Decimal(years)), Decimal(amount)
    for _ in range(12 * years):
        owed += owed * rate / 12 - payment
    assert abs(owed) < Decimal("0.01")


GUIDE = {
    "Deposit": "The minimum deposit is 15% of the price.",
    "Fees": "The survey fee is $425. The filing fee is $90.",
    "Rates": "The rate is 7.5% on a 20-year loan.",
    "Storage": "A locker costs $45 a month.",
}


@pytest.mark.parametrize(
    ("question", "sentence", "right", "wrong"),
    [
        ("What's the deposit on a $240,000 boat?", "Your deposit would be {}.", "$36,000", "$38,000"),
        ("What is 15% of 240 thousand?", "That comes to {}.", "$36,000", "$3,600"),
        ("What are the survey and filing fees together?", "Together they come to {}.", "$515", "$525"),
        ("What's a locker for 6 months?", "Six months would cost {}.", "$270", "$240"),
        ("What's a locker for a year?", "That's {} a year.", "$540", "$500"),
        ("What would I pay on $100,000?", "At 7.5% over 20 years, it's about {} a month.", "$806", "$860"),
        ("I have $30,000. Is that enough deposit for $240,000?", "You'd need {} more.", "$6,000", "$8,000"),
    ],
)
def test_a_sum_is_recomputed(judge, question, sentence, right, wrong):
    assert judge(sentence.format(right), question, GUIDE).objection == ""
    assert judge(sentence.format(wrong), question, GUIDE).figures[0].startswith(wrong)


def test_a_comparison_with_the_callers_figure_is_recomputed(judge):
    question = "Is a deposit of 20% enough?"
    assert judge("Your 20% is well above the 15% minimum.", question, GUIDE).objection == ""
    assert judge("Your 20% is below the 15% minimum.", question, GUIDE).figures == ("20%",)


def test_a_right_sum_excuses_nothing_that_is_added_to_it(judge):
    question = "What's the deposit on a $240,000 boat?"
    assert judge("That is $36,000, and we waive it for veterans.", question, GUIDE).objection


def test_the_calculators_result_may_be_spoken_and_rounded(judge):
    question, results = (
        "What's the payment on $240,000 after my deposit?",
        [calculate("payment(240000 * 85%, 7.5%, 20)")],
    )
    for said in ("$1,643.41", "$1,643", "about $1,640"):
        assert judge(f"You would pay {said} a month.", question, GUIDE, tool_results=results).objection == ""
    assert judge("You would pay $1,700 a month.", question, GUIDE, tool_results=results).objection


def test_the_calculator_launders_no_invented_figure(judge):
    results = [calculate("425 + 333")]
    assert judge("The fees come to $758.", "What are the fees?", GUIDE, tool_results=results).objection
