"""A name or a telephone number, out of the words that a caller says around it."""

import re

from voice_agent.english.lexicon import is_filler
from voice_agent.english.numerals import in_digits, read_numerals

_LONGEST_NAME = 6
"""Words."""
_BEFORE_A_NAME = re.compile(
    r"^(?:(?:yes|yeah|no|sure|ok|okay|oh|hi|hello|well|sorry|actually)\b[\s,.!]*)*"
    r"(?:(?:my |the )?(?:full )?name(?:['’]s| is| should be)|it(?:['’]?s| is| should be)"
    r"|this is|i(?:['’]?m| am)|(?:you can )?call me|(?:they can )?ask for)?(?![\w'’])[\s,:]*",
    re.IGNORECASE,
)
_AFTER_A_NAME = re.compile(
    r"\b(?:and|at|on|my|the|phone|number|here|speaking|please|thanks|thank you)\b(?![-'’])|[+(]",
    re.IGNORECASE,
)
_REPEATS = {"double": 2, "triple": 3, "treble": 3}


def name_in(text: str) -> str:
    """Empty if the words are too many to be a name, or hold no letters."""
    said = " ".join(word for word in text.split() if not is_filler(word.casefold().strip(",.")))
    said = _BEFORE_A_NAME.sub("", said, count=1)
    ends = [numeral.start for numeral in read_numerals(said)]
    # From the second character, since the first word is the name even if it is "An" or "On".
    ends += [match.start() for match in _AFTER_A_NAME.finditer(said, 1)]
    name = said[: min(ends, default=None)].strip(" ,.!?;:-")
    if len(name.split()) > _LONGEST_NAME or not any(map(str.isalpha, name)):
        return ""
    return name.title() if name.islower() else name


def digits_in(text: str) -> str:
    """Those dictated, after a plus sign if there is one: "three oh three, double five" is "30355"."""
    text = re.sub(r"^\W*oh\b(?=,| (?:it|my|the|that|yes|no)\b)", "", text.casefold())
    text = re.sub(r"\b(?:this|that|the same|which) one\b|\bone (?:moment|second|minute|sec)\b", "", text)
    text = re.sub(r"\b(?:oh?|nought)\b(?!['’])", "zero", text)
    text = re.sub(
        rf"\b({'|'.join(_REPEATS)})[ -](\d|[a-z]+)",
        lambda said: f" {said[2]}" * _REPEATS[said[1]] + " ",
        text,
    )
    # Digits are kept from the number reader, which would take "303.555" for a decimal and drop a zero.
    pieces = (piece if piece.isdigit() else in_digits(piece) for piece in re.split(r"([0-9]+)", text))
    digits = re.sub(r"[^0-9]", "", "".join(pieces))
    return "+" * bool(digits and re.match(r"\D*(?:\+|\bplus\b)", text)) + digits


def without_extension(text: str) -> tuple[str, str]:
    """The words before "extension", and the digits after it."""
    number, *extension = re.split(r"(?i)\b(?:extension|ext)\b|(?<=\d) ?x(?= ?\d)", text, maxsplit=1)
    return number, digits_in("".join(extension))
