"""Finding social security, card, account and phone numbers, written or spoken, among harmless figures."""

import re
from itertools import pairwise

ONES = "zero|oh|one|two|three|four|five|six|seven|eight|nine"
TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"

_FLAGS = re.IGNORECASE | re.VERBOSE
_WORD = rf"(?:(?:{TENS})(?:[ -](?!zero|oh)(?:{ONES}))?|{TEENS}|{ONES}|o|nought|hundred|double|triple)\b"
_GAP = r"(?:[\s,?()‐-―…-]|\.(?!\d)){1,5}(?:(?:dash|hyphen|um+|uh+|er|and\ then|then)\b[\s,.…]{1,4}){0,2}"
_UNIT = r"\ ?(?:%|(?:percent|dollars|bucks|thousand|million|point|years?|months?|days?|square)\b)"
_PLAIN = rf"(?:\d++(?![^\W_x]|[.,:/]\d)|{_WORD})(?!{_UNIT})"
_LOOSE = rf"(?:(?:[a-z]{{1,4}}-?)?\d++(?:[.,/]\d++)*+[a-z]{{0,2}}\b|{_WORD})(?!{_UNIT})"

_KINDS = {
    "SSN": r"social(?:\ security)?|ssn|s\.s\.n\.?|itin|tax(?:payer)?\ id",
    "CARD": r"card|visa|mastercard|amex|cvv|cvc|security\ code",
    "PHONE": r"(?:tele|cell)?phone|cell|mobile|fax|(?:call|text|reach)\ me(?:\ back)?",
    "ACCOUNT": r"account|acct|routing|checking|savings|iban|pin"
    r"|(?:loan|policy|member|case|claim)(?=\ ?(?:num|no\b|\#|id\b))",
    "NUMBER": r"my\ number|end(?:s|ing)\ (?:in|with)|last\ (?:four|4)",
}
_CUE = "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())
_FILLER = (
    r"number|no|id|digits|is|was|are|it|that|s|at|on|of|my|the|um+|uh+|er|so|okay|be|should|would|reads|as"
    r"|(?:start|begin)s?\ with"
)
_ANNOUNCED = re.compile(
    rf"""\b(?:{_CUE})(?![a-z])
    (?P<link>(?:[\s,.:\#'’"=_…-]{{1,4}}(?:{_FILLER})\b){{0,6}}[\s,.:\#'’"=…(+-]{{0,5}})
    (?P<number>{_LOOSE}(?:{_GAP}(?:{_PLAIN}|\d++\.\d++\.[\d.]*\d))*)""",
    _FLAGS,
)
_RUN = re.compile(
    rf"""(?P<harmless>
        [$€£§]\ ?\d[\d,.]*+ | \b\d{{4}}-[01]\d-[0-3]\d(?![\d-]) | \b[01]?\d-[0-3]?\d-(?:19|20)\d\d\b
        | \b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b )
    | (?<![^\W_]) (?:
        (?P<shaped> (?:1\.)?\d{{3}}[./]\d{{2,3}}[./-]\d{{4}}(?!\.?\d) | \d{{4}}(?:[./]\d{{4}}){{3}}
            | (?<!\.)(?:\d{{1,4}}\.){{2,8}}\d{{7,}}+
            | (?-i:[A-Z]{{2}}\d\d(?:\ ?[A-Z0-9]{{4}}){{1}}(?:\ ?\d{{4}}){{2,6}}(?:\ ?\d{{1,3}})?)\b
            | (?![a-f]+\d)[a-z]{{1,7}}\d{{8,}}+\b | (?-i:[A-F]{{1,4}})\d{{8,}}+\b )
        | (?<!\d[.,:/]) (?:\+\ ?)?(?:\((?=\d{{2,4}}\)))? {_PLAIN}(?:{_GAP}{_PLAIN})* )""",
    _FLAGS,
)
# A few digits on their own, as when a caller is asked for a number. Round amounts and years are not that.
_BARE = re.compile(
    rf"""(?P<lead>(?:(?:yes|yeah|sure|okay|um|uh|it['’]s|it\ is|that['’]s)[ ,.]{{1,2}}){{0,3}})
    (?:(?!(?:19|20)\d\d\b)\d{{4,8}}(?<!00) | (?:\d|{ONES})(?:[,.]?[ ,-](?:\d|{ONES})){{3}}) (?P<end>[.!]?)""",
    _FLAGS,
)
_PART = re.compile(rf"\d+|\b{_WORD}", _FLAGS)
_AMOUNT_CUE = re.compile(
    r"\b(?:amount|limit|borrow|price|worth|income|balance|costs?|owe|earn|loan\ (?:of|for)|usd)\b"
    r"[a-z ]{0,12}$",
    _FLAGS,
)
_REFERENCE_CUE = re.compile(r"(?:\b(?:section|form|letter|part|chapter|pages?|cfr|rule)|§)\ ?$", _FLAGS)
_STATE = re.compile(r", ?(?!ID|SS|NO)[A-Z]{2} $")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ONE_DIGIT = re.compile(rf"\d|{ONES}|o|nought|double", _FLAGS)


def mask_numbers(text: str) -> str:
    if bare := _BARE.fullmatch(text):
        return f"{bare['lead']}[NUMBER]{bare['end']}"
    return _RUN.sub(_unannounced, _ANNOUNCED.sub(_announced, text))


def _width(part: str) -> int:
    """How many digits a group or a spoken word adds."""
    return len(part) if part.isdigit() else 1 if _ONE_DIGIT.fullmatch(part) else 2


def _announced(match: re.Match[str]) -> str:
    """After words such as "my account number is", a few digits are enough."""
    number = match["number"]
    parts = _PART.findall(number)
    kind = next(kind for kind in _KINDS if match[kind])
    named = re.search(r"num|no\b|#|id\b|digits|ssn|cv[vc]|pin|code|with|social is", match[0], re.IGNORECASE)
    if not named and (
        re.fullmatch(r"\d{1,3}(,\d{3})?(\.\d{1,3})?|\d{4}\.\d\d?", number) or "hundred" in number
    ):
        return match[0]
    if (
        not named
        and _YEAR.fullmatch(number)
        and not re.search(r"card|account|last|social", _before(match) + match[0])
    ):
        return match[0]
    if sum(map(_width, parts)) < (3 if named or len(parts) >= 3 else 4):
        return match[0]
    return f"{match[kind]}{match['link'].rstrip('(+')}[{kind}]"


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 30) : match.start()]


def _unannounced(match: re.Match[str]) -> str:
    run = match[0]
    if match["harmless"] or len(run) < 7:
        return run
    parts = _PART.findall(run)
    digits = sum(map(_width, parts))
    if not match["shaped"] and not _identifies(run, parts, digits, _before(match)):
        return run
    if run.startswith(("+", "(")) or (len(parts) > 1 and digits in (7, 10, 11)):
        return "[PHONE]"
    return "[SSN]" if digits == 9 and len(parts) > 1 else "[CARD]" if digits in (15, 16) else "[NUMBER]"


def _identifies(run: str, parts: list[str], digits: int, before: str) -> bool:
    if sum(_width(part) == 1 for part in parts) >= 5:
        return True
    if digits < 7 or all(map(_YEAR.fullmatch, parts)):
        return False
    if not all(part.isdigit() for part in parts):
        return digits >= 9
    if len(parts) == 1:
        return digits > 8 or not (run.endswith("000") or _AMOUNT_CUE.search(before))
    if _is_list_or_range(run, parts):
        return False
    if digits == 9 and len(parts[0]) == 5 and _STATE.search(before):
        return False
    return digits >= 9 or not (_REFERENCE_CUE.search(before) or re.search(r"\b(?:19|20)\d\d[,.] ", run))


def _is_list_or_range(run: str, parts: list[str]) -> bool:
    """Such as "620, 640, 660", "1899-1902" or "500-1000"."""
    if max(map(len, parts)) > 7 or any(part.startswith("0") for part in parts):
        return False
    steps = [int(after) - int(first) for first, after in pairwise(parts)]
    if len(parts) == 2:
        return steps[0] > 0 and (steps[0] <= 120 or all(part.endswith("0") for part in parts))
    return "," in run and (all(0 < step <= 120 for step in steps) or all(-120 <= step < 0 for step in steps))
