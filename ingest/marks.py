"""Footnote marks, which would otherwise join the figure before them: "$25¹" is not $251."""

import re
import unicodedata

_MARK = re.compile(r"[\d*†‡§¶,/\s()[\]–-]*|[(\[]?(?:[a-z]|[ivx]+|note \d+)[)\]]?|TM|SM|[®™]")
_ORDINAL = re.compile(r"st|nd|rd|th", re.IGNORECASE)
_WHOLE_PRICE = re.compile(r"[$€£]\d[\d,]*\.?$")
_CENTS = re.compile(r"\.?(00|[4-9]\d)")
"""Lower numbers are likelier to be footnotes."""
_LENGTH = re.compile(r"(?:(?<![a-z])(?:[ckm]?m|ft|yd|mi)|\d ?in)$")
_POWER_OF_TEN = re.compile(r"\d ?[x×] ?10$")
_OPEN, _CLOSE = "\ufff9", "\ufffb"
"""Unicode's own brackets for an annotation, which no document's text holds."""
_RAISED = re.compile(f"(?:{_OPEN}[^{_OPEN}{_CLOSE}]*{_CLOSE})+|[⁰¹²³⁴-⁹]+")
_TYPED_MARK = re.compile(r"(?<=\S)[†‡]+|(?<=[\d%a-z.])\*{1,3}(?![^\s.,;)])|(?<=[\d%.,])\[\d\d?]")
# "Strike-through" generators put a combining stroke after each character.
_TYPED_STRUCK = re.compile(".[\u0335\u0336]")
CONTEXT = 20


def superscript(before: str, raised: str, after: str = "") -> str:
    """What to write for `raised` text, which stands between `before` and `after`. Nothing, for a mark."""
    before, raised = before[-CONTEXT:], raised.strip()
    if _ORDINAL.fullmatch(raised):
        return raised
    if raised.isdecimal() and after.startswith(("/", "⁄")):
        return f" {raised}"
    if _WHOLE_PRICE.search(before) and (cents := _CENTS.fullmatch(raised)):
        return cents[1] if before.endswith(".") else f".{cents[1]}"
    if raised in ("2", "3") and _LENGTH.search(before):
        return "²" if raised == "2" else "³"
    if raised and _POWER_OF_TEN.search(before):
        return f"^{raised}"
    if _MARK.fullmatch(raised):
        return ""
    return raised if raised in ("$", "€", "£", "%") else f" {raised} "


def raised(text: str) -> str:
    """How a reader writes a superscript, for `without_marks` to judge by the text around it."""
    return f"{_OPEN}{text}{_CLOSE}"


def without_marks(text: str) -> str:
    def lowered(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - CONTEXT) : match.start()]
        after = match.string[match.end() : match.end() + 1]
        inside = match[0].replace(_OPEN, "").replace(_CLOSE, "")
        return superscript(before, unicodedata.normalize("NFKC", inside), after) + " " * inside.endswith(" ")

    if not text.isascii():
        text = _RAISED.sub(lowered, _TYPED_STRUCK.sub("", text))
    return _TYPED_MARK.sub("", text) if any(sign in text for sign in "*[†‡") else text
