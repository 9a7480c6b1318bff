"""The calculator that GPT may call. It reads an expression as a tree of numbers and never runs it as code."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal, DecimalException

from voice_agent.english.numerals import DIGITS

LONGEST_EXPRESSION = 300
LARGEST_NUMBER = Decimal(10) ** 15
LONGEST_TERM_YEARS = 50
_RESULT, _REFUSAL = "Calculated: ", "Cannot calculate that: "
USAGE = (
    "Use numbers, + - * / ^ %, brackets, min, max, round, and payment(amount, yearly rate, years) for a "
    "loan's monthly principal and interest, as in payment(300000, 6.25%, 30)."
)
"""For the tool's description, and for a model that got it wrong."""

_NOTATION = (
    (r"[$€£]|=\s*$", ""),
    (r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)", lambda number: number[0].replace(",", "")),
    (rf"({DIGITS}) ?%", r"percent(\1)"),
    (r"×|\bof\b|(?<![a-z])x(?![a-z])", "*"),
    (r"÷", "/"),
    (r"[−–]", "-"),
    (r"\^", "**"),
    (r"\s+", " "),
)
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class _Refused(Exception):
    """Why an expression cannot be calculated."""


def monthly_payment(amount: Decimal, yearly_rate: Decimal, years: Decimal) -> Decimal:
    """The level payment that repays `amount`. `yearly_rate` is a fraction, such as 0.0625."""
    months, rate = years * 12, yearly_rate / 12
    return amount * rate / (1 - (1 + rate) ** -months) if rate else amount / months


def _rounded(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def _yearly_rate(node: ast.expr) -> Decimal:
    """Models write the same rate as 6.25%, 6.25 or 0.0625."""
    rate = _value(node)
    if "percent" in ast.unparse(node) or rate < Decimal("0.25"):
        return rate
    if rate < 1:
        raise _Refused("the rate needs a % sign")
    return rate / 100


def _payment(amount: Decimal, rate: Decimal, years: Decimal) -> Decimal:
    if amount <= 0 or rate < 0 or not 0 < years <= LONGEST_TERM_YEARS:
        raise _Refused(f"a loan needs an amount, a rate and a term of up to {LONGEST_TERM_YEARS} years")
    return monthly_payment(amount, rate, years)


def _call(name: str, arguments: list[ast.expr]) -> Decimal:
    match name, arguments:
        case "percent", [number]:
            return _value(number) / 100
        case "payment", [amount, rate, years]:
            return _payment(_value(amount), _yearly_rate(rate), _value(years))
        case "round", [number]:
            return _rounded(_value(number), 0)
        case "round", [number, ast.Constant(int(places))] if places <= 6:
            return _rounded(_value(number), places)
        case "min", [_, _, *_]:
            return min(map(_value, arguments))
        case "max", [_, _, *_]:
            return max(map(_value, arguments))
    raise _Refused("a function is unknown, or has the wrong arguments (put a space after each comma)")


def _value(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(number) if type(number) in (int, float):
            value = Decimal(str(number))
        case ast.UnaryOp(ast.USub(), operand):
            value = -_value(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            value = _value(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments, []):
            value = _call(name, arguments)
        case _:
            raise _Refused("it is not arithmetic")
    if abs(value) >= LARGEST_NUMBER:
        raise _Refused("a number in it is too large")
    return value


def _in_python_notation(expression: str) -> str:
    source = expression.casefold()
    for pattern, replacement in _NOTATION:
        source = re.sub(pattern, replacement, source)
    return source


def _result(expression: str) -> Decimal:
    if len(expression) > LONGEST_EXPRESSION:
        raise _Refused(f"it is longer than {LONGEST_EXPRESSION} characters")
    source = _in_python_notation(expression)
    # Python's parser prints warnings about some text that is not arithmetic, such as "1if".
    if not re.fullmatch(r"[a-z\d .,()+*/-]+", source) or re.search(r"[\d.][a-z]", source):
        raise _Refused("it is not arithmetic")
    try:
        return _value(ast.parse(source.strip(), mode="eval").body)
    except SyntaxError:
        raise _Refused("it is not arithmetic") from None
    except DecimalException:
        raise _Refused("it divides by zero, or its result is out of range") from None


def calculate(expression: str) -> str:
    """The expression with its result, or the reason why it has none. It never raises."""
    try:
        result = _result(expression)
    except _Refused as refusal:
        return f"{_REFUSAL}{refusal}. {USAGE}"
    places = 2 if abs(result) >= 100 else 4 if abs(result) >= 1 else 8
    shown = _rounded(result, places).normalize() + 0  # Adding zero turns -0 into 0.
    return f"{_RESULT}{' '.join(expression.split()).rstrip('= ')} = {shown:,f}"


def is_calculation(tool_result: str) -> bool:
    return tool_result.startswith((_RESULT, _REFUSAL))


def read_calculation(tool_result: str) -> tuple[list[Decimal], Decimal] | None:
    """The numbers that went into one of `calculate`'s results, and the number that came out."""
    numbers = list(map(Decimal, re.findall(r"\d*\.?\d+", _in_python_notation(tool_result))))
    return (numbers[:-1], numbers[-1]) if numbers and tool_result.startswith(_RESULT) else None
