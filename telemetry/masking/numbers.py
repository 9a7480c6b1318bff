"""Numbers and codes, written or spoken. In a caller's words, each is private unless plainly harmless."""

import re
from collections.abc import Iterator
from itertools import pairwise

from telemetry.masking.details import FLAGS, HARMLESS, Context, Detail, before
from telemetry.masking.number_words import BELOW_100, NUMBER_WORD, ONES, digits_of

_FEWEST_ANNOUNCED_DIGITS = 3
_FEWEST_CALLERS_DIGITS = 4
_FEWEST_OTHER_DIGITS = 7

_WRITTEN = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{1,4})?(?![-.,]?\d)"
_BELOW_1000 = rf"(?:(?:{BELOW_100}|a)[ -]hundred\b(?:\ (?:and\ )?{BELOW_100})?|{BELOW_100})"
_SCALED = (
    rf"{_BELOW_1000}\ (?:thousand|million|billion)\b(?:,?\ (?:and\ )?{_BELOW_1000}(?:\ thousand)?){{0,2}}"
)
_SPOKEN_DECIMAL = rf"{_BELOW_1000}\ point(?:\ (?:{BELOW_100}|zero|oh)\b){{1,3}}"
_MEASURE = (
    r"%|(?:percent|per\ cent|dollars?|bucks|pounds?|euros?|usd|gbp|eur|k|grand|thousand|million|square|sq)\b"
)
_PERIOD = r"(?:years?|yrs?|months?|weeks?|days?|hours?|minutes?)\b"
_QUANTITY = re.compile(
    rf"""[$€£]\ ?{_WRITTEN} | §\ ?\d[\d.]*+
    | (?<![^\W_])(?<!\d[-.,/])(?:
        {_WRITTEN}[ -]?(?:{_MEASURE}) | (?:[1-9]\d{{0,2}}-)?[1-9]\d{{0,2}}[ -]?{_PERIOD}
        | {_SCALED} | {_SPOKEN_DECIMAL} | {_BELOW_1000}[ -](?:{_MEASURE}|{_PERIOD})
        | [012]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?!-?\d) )""",
    FLAGS,
)
_DOUBTFUL_AMOUNT = re.compile(r"\$(?:\d{5,}|\d{1,3}(?:,\d{3}){2,})(?<!00)")
# What programs write: ids, addresses with ports, and fractions of a second.
_MACHINE = re.compile(
    r"""\b(?: [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} | (?=\d{0,63}[a-f])[0-9a-f]{8,64}
    | \d{1,3}(?:\.\d{1,3}){3}(?::\d+)? | (?<![.\d])\d{1,2}\.\d++(?!\.\d) )\b""",
    re.VERBOSE,
)

_ATOM = rf"(?:[^\W\d_]*+\d[^\W_]*+|{NUMBER_WORD})"
_GAP = r"[\s,.?:/()‐-―…-]{1,5}+(?:(?:dash|hyphen|um+|uh+|er|and\ then|then)\b[\s,.…]{1,4}+){0,2}"
RUN = re.compile(rf"(?<![^\W_]){_ATOM}(?:{_GAP}{_ATOM})*+", FLAGS)
"""Digits, codes and number words that follow one another, as one dictated number does."""
_PREFIX = re.compile(r"(?:\+ ?\(?|\((?=$)|\b(?:[A-Z]{2,3}[-.]|[A-Za-z]{1,3}-|(?:[B-HJ-Z][-., ]{1,2}){1,4}))$")

_KINDS = {
    "SSN": r"social(?!\ security\b)|social\ security\ (?:number|no)|ssn|s\.s\.n|itin|tax(?:payer)?\ id",
    "CARD": r"card\ (?:number|no)|c[-. ]{0,2}v[-. ]{0,2}[vc]2?|security\ (?:code|number)|on\ the\ back",
    "PHONE": r"(?:tele|cell)?phone(?:\ number)?|cell|mobile|fax|(?:call|text|reach)\ me",
    "ACCOUNT": r"(?:account|acct|routing|loan|policy|member|case|claim)\ ?(?:number|num|no|id|\#)"
    r"|iban|pin|passcode",
    "ADDRESS": r"zip(?:\ code)?|post(?:al\ )?code",
    "NUMBER": r"number(?!\ of)|digits|end(?:s|ing)\ with|ending(?:\ in)?|last\ (?:four|4)"
    r"|(?:card|account)\ (?:that\ )?ends\ in|(?<!error\ )(?<!status\ )(?<!exit\ )code(?!:)",
}
_CUES = "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())
_CUE = re.compile(rf"\b(?:{_CUES})(?![a-z])", FLAGS)
_LINK = re.compile(
    r"""(?: (?:[ ,][^.?!\d\0]{0,40})? (?:\b(?:is|are|was|were|be|reads|says|shows|as|it's|that's)|'s)
        | \ (?:to|on|at) )?
    (?:[\s,.:\#="'…(+$-]|\b(?:um+|uh+|er)\b){0,8}""",
    FLAGS,
)
_NAMED_AFTER = re.compile(rf"\W{{1,3}}(?:is|are|was|that's)\ (?:my|the)\ (?:\w+\ )?(?:{_CUES})\b", FLAGS)
_LONGEST_LEAD_IN = 25

_YEAR = r"(?:19|20)\d\d"
_ROUND = r"(?:[1-9]\d{0,2}(?:,\d00|(?:,\d\d0)?,000)|[1-9]\d00|[1-9]\d{1,2}0{3,4})(?:\.00)?"
_PLAIN_FIGURE = re.compile(
    rf"""{_YEAR}s? | {_ROUND} | (?:{_YEAR}|{_ROUND}|\d00)[-–/](?:{_YEAR}|{_ROUND})
    | \d{{1,2}}\.\d{{1,3}} | (?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,6}})\.\d\d
    | [1-9][05](?:/[1-9]?[05]){{1,2}} | \d{{1,3}}x\d{{1,3}}""",
    FLAGS,
)
_SPOKEN_FIGURE = re.compile(rf"{_BELOW_1000}|(?:nineteen|twenty)[ -](?:oh\ (?:{ONES})|{BELOW_100})", FLAGS)
_CODE = re.compile(
    r"""(?<![^\W_])(?=[^\W_]{5})
    (?: [^\W\d_]++\d\d | [^\W\d_]{5,}+\d | \d*+[^\W\d_]++\d++[^\W\d_] | \d++[^\W\d_x]++\d )""",
    re.VERBOSE,
)
_SPELLING = re.compile(r"\b([a-z])\ (?:as\ in|for)\ \1[a-z]++", FLAGS)
_SPELT_OUT = re.compile(
    rf"\b(?:[a-z]\ (?:as\ in|for)\ [a-z]++|[a-z]\b(?!')|\d++|{NUMBER_WORD})(?:[,.-]?\ |-)?", FLAGS
)
_LETTERS = re.compile(r"\b(?:[A-Z]{3}|[A-Za-z]{1,2})-$")
REFERENCE = re.compile(
    r"\b(?:section|form|schedule|letter|part|chapter|pages?|lines?|cfr|rule|title|error|status|http)\ $",
    FLAGS,
)
_CLAUSE_END = re.compile(r"[.,?!]|$|\ (?:and|but)\b")
_DETERMINER = re.compile(r"\b(?:an?|my|the|your|our)\ $", FLAGS)
_OF_AN_ACCOUNT = re.compile(r"\ (?:card|account|visa|mastercard|checking|savings|loan|number|one)\b", FLAGS)


def find_quantities(text: str, context: Context) -> Iterator[Detail]:
    """Amounts, rates, periods and times are harmless, unless a recogniser made one of a private number."""
    for match in _QUANTITY.finditer(text):
        is_announced = re.search(r"\bnumber\W{1,2}(?:is\W{1,2})?$", before(text, match.start(), 15), FLAGS)
        if not is_announced and not (context.strict and _DOUBTFUL_AMOUNT.fullmatch(match[0])):
            yield Detail(*match.span(), HARMLESS)


def is_amount(run: re.Match[str]) -> bool:
    """Whether a run of digits has a currency sign before it or a unit after it."""
    has_sign = before(run.string, run.start(), 1) in ("$", "€", "£")
    return has_sign or bool(_QUANTITY.match(run.string, run.start()))


def find_machine_ids(text: str, context: Context) -> Iterator[Detail]:
    if not context.strict:
        yield from (Detail(*match.span(), HARMLESS) for match in _MACHINE.finditer(text))


def find_spelt_codes(text: str, context: Context) -> Iterator[Detail]:
    """Such as "B as in boy, 7, 7, K", with every letter and digit around the one that is spelt."""
    if not context.strict or not _SPELLING.search(text):
        return
    runs: list[list[re.Match[str]]] = []
    for piece in _SPELT_OUT.finditer(text):
        if not runs or runs[-1][-1].end() < piece.start():
            runs.append([])
        runs[-1].append(piece)
    for run in runs:
        if len(run) > 1 and any(_SPELLING.match(piece[0]) for piece in run):
            yield Detail(run[0].start(), run[-1].start() + len(run[-1][0].rstrip(",.- ")), "MASKED")


def find_numbers(text: str, context: Context) -> Iterator[Detail]:
    asked = context.asked_for(_CUE)
    for run in RUN.finditer(text):
        digits = digits_of(run[0])
        is_lettered = len(digits) >= _FEWEST_CALLERS_DIGITS and _LETTERS.search(before(text, run.start(), 5))
        is_code = context.strict and (is_lettered or _CODE.search(run[0]))
        if len(digits) < _FEWEST_ANNOUNCED_DIGITS and not is_code:
            continue
        cue = _cue(run) or (asked if run.start() <= _LONGEST_LEAD_IN else None)
        if cue and (context.strict or not _is_public(run[0], digits, context)):
            yield Detail(_start(run), run.end(), _kind(run, digits, cue.lastgroup), announced=True)
        elif (is_code or _is_private(run, digits, context)) and not _is_public(run[0], digits, context):
            yield Detail(_start(run), run.end(), _kind(run, digits, None))


def _cue(run: re.Match[str]) -> re.Match[str] | None:
    """The words, such as "my account number is", that say what a number is."""
    ahead = before(run.string, _start(run), 80)
    linked = (cue for cue in _CUE.finditer(ahead) if _LINK.fullmatch(ahead, cue.end()))
    return next(linked, None) or _NAMED_AFTER.match(run.string, run.end())


def _start(run: re.Match[str]) -> int:
    """Where a number begins, with its plus sign, its opening bracket or the letters spelt ahead of it."""
    prefix = _PREFIX.search(before(run.string, run.start(), 14))
    is_aside = prefix and prefix[0] == "(" and ")" not in run[0]
    return run.start() - (len(prefix[0]) if prefix and not is_aside else 0)


def _is_public(run: str, digits: str, context: Context) -> bool:
    is_figure = len(digits) > _FEWEST_CALLERS_DIGITS and not _CODE.search(run)
    return context.public.holds(run) or (is_figure and context.public.holds_digits(digits))


def _is_private(run: re.Match[str], digits: str, context: Context) -> bool:
    ahead = before(run.string, run.start(), 12)
    if len(digits) < (_FEWEST_CALLERS_DIGITS if context.strict else _FEWEST_OTHER_DIGITS):
        # Such as a card's security code: three digits that are not round, and that count nothing.
        is_bare = re.fullmatch(r"\d\d[1-9]", run[0]) and _CLAUSE_END.match(run.string, run.end())
        is_in_a_sentence = run.start() > 0  # A value on its own, such as a status, is judged by its field.
        return bool(context.strict and is_bare and is_in_a_sentence and not REFERENCE.search(ahead))
    if _SPOKEN_FIGURE.fullmatch(run[0]) or (REFERENCE.search(ahead) and len(digits) <= 8):
        return False
    # Such as "my 1098": a short number that is used as a noun names a form.
    is_noun = _DETERMINER.search(ahead) and not _OF_AN_ACCOUNT.match(run.string, run.end())
    if is_noun and re.fullmatch(r"\d{4}s?", run[0]):
        return False
    pieces = re.split(r"[,.?:]?\s+", run[0])
    if not context.strict and re.fullmatch(r"\d{1,3}(?:,\d{3})+", run[0]):
        return False
    unexplained = [piece for piece in pieces if not _PLAIN_FIGURE.fullmatch(piece)]
    if len(unexplained) <= 1 and len(digits_of("".join(unexplained))) < _FEWEST_CALLERS_DIGITS:
        return _is_phone_shaped(pieces)
    return not _is_list(run[0], pieces)


def _is_phone_shaped(pieces: list[str]) -> bool:
    """Such as "555 2000" or "4100 2000 3000 1999", whose groups each look harmless."""
    widths = [len(piece) for piece in pieces if piece.isdecimal()]
    are_years = all(re.fullmatch(_YEAR, piece) for piece in pieces)
    return widths in ([3, 4], [4, 4, 4, 4]) or (widths == [4, 4] and not are_years)


def _is_list(run: str, pieces: list[str]) -> bool:
    """Such as "620, 640, 660": round figures in order."""
    if "," not in run or not all(re.fullmatch(r"[1-9]\d?[05]", piece) for piece in pieces):
        return False
    rises = {int(first) < int(second) for first, second in pairwise(pieces)}
    return len(rises) == 1


def _kind(run: re.Match[str], digits: str, announced: str | None) -> str:
    if announced and announced != "NUMBER":
        return announced
    is_grouped = not run[0].isalnum()
    if "+" in run.string[_start(run) : run.start()] or (is_grouped and len(digits) in (7, 10, 11)):
        return "PHONE"
    if is_grouped and len(digits) == 9:
        return "ADDRESS" if re.fullmatch(r"\d{5}-\d{4}", run[0]) else "SSN"
    return "CARD" if len(digits) in (15, 16) else "NUMBER"
