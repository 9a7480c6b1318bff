"""People's names in a caller's words: those that are announced, spelt out, or recognised by the model."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched

from telemetry.masking.details import FLAGS, WORD, Context, Detail, before
from telemetry.masking.name_model import Chances, NameModel

# The least chance of being a name at which a word is masked.
# Set by `python -m benchmarks.masking --split tune`.
_CHANCE_IF_INTRODUCED, _CHANCE_IF_CAPITALISED, _CHANCE_IF_LOWER_CASE = 0.03, 0.2, 0.4
_CHANCE_IF_LIKE_A_TYPO, _CHANCE_IF_PROMPTED = 0.95, 0.9
# How much rarer a word's capitalised form may be, for it to be tried as a name beside or after another sign.
_CASE_LEEWAY = 3.5
_WORDS_A_WINDOW, _MOST_WINDOWS = 64, 6
_MOST_WORDS_IN_A_NAME = 4

_TOKEN = re.compile(rf"{WORD.pattern}|'\w+|\w+|[^\w\s\0]")
_NOT_A_NAME = re.compile(
    r"""an?|the|my|your|his|her|their|our|its?|i|we|you|he|she|they|me|this|that|there|and|or|but|so|if|not|no|yes|yeah
    |on|in|at|to|of|for|from|with|by|as|is|are|was|be|has|have|had|do|does|did|can|could|would|should|what|when|where
    |why|how|which|who|here|now|still|also|just|sure|okay|ok|um|uh|hi|hello|please|thanks|first|last|middle|name
    |wrong|incorrect|different|spelt|mrs?|ms|dr""",
    FLAGS,
)
_ANNOUNCING = re.compile(
    r"""\b(?: (?:(?:my|his|her|their|wife's|husband's|maiden|first|last|middle|full|legal|family)\ name
            |surname) (?:\ is|\ was|'s|:|(?<!my\ name))
        | (?:the|whose)\ name(?:\ on\ (?:the|my)\ \w+)?(?:\ is|'s)
        | ^name(?:'s|:)? | name: | (?:in|under)\ the\ name(?:\ of)?
        | (?:mr|mrs|ms|dr)\.? | mister ),?\ $""",
    FLAGS,
)
_INTRODUCING = re.compile(
    r"""\b(?: this\ is | i'?m | i\ am | it'?s | call\ me | named | called | under | miss | ask(?:ed)?\ for
    | (?:spoke|talked|speak|talk)\ (?:to|with) | wife | husband | spouse | partner | son | daughter | mother
    | father | mom | dad | brother | sister | friend | fianc\w+ | landlord | realtor | agent | officer
    | lawyer | attorney | (?:co-?)?(?:borrower|signer) )(?:\ is)?,?\ $""",
    FLAGS,
)
_ANNOUNCED_AFTER = re.compile(r",?\ (?:is|that's)\ my\ (?:\w+\ )?(?:sur)?name\b", FLAGS)
_BEFORE_A_NOUN = re.compile(r"\b(?:an?|my|your|our)\ $", FLAGS)
_BESIDE_A_DETAIL = re.compile(r"[,.]? ?\0")
_ASKED = re.compile(r"\b(?:name|surname|who\ am\ I|who(?:'s|\ is)\ (?:this|calling))\b", FLAGS)
_WHO = re.compile(r"\b(?:whom?|whose|name|surname)\b", FLAGS)
_LEAD_IN = re.compile(r"(?:(?:sure|yes|yeah|okay|um|uh|hi|it's|it\ is|this\ is|i'm)[ ,.]{1,2}){0,3}", FLAGS)
SPELT = re.compile(r"(?<![\w'.-])[^\W\d_](?:[-,. ]{1,2}(?:and )?[^\W\d_](?![\w'])){2,}+")
_CAMEL_CASE = re.compile(r"[A-Z][a-z]{3,}(?:[A-Z][a-z]+)+|[A-Z]{2,}[a-z]{2,}")
_LONGEST_SPELT_INITIALISM = 3


def find_spelt_names(text: str, context: Context) -> Iterator[Detail]:
    if not context.strict:
        return
    for match in SPELT.finditer(text):
        word = re.sub(r"\W", "", match[0])
        is_announced = re.search(r"\b(?:spel|name)", before(text, match.start(), 30) + context.prompt, FLAGS)
        if (is_announced or len(word) > _LONGEST_SPELT_INITIALISM) and not context.public.holds(word):
            yield Detail(*match.span(), "NAME")


def find_announced_names(text: str, context: Context) -> Iterator[Detail]:
    """After words such as "my name is", whatever follows is a name."""
    asked = context.asked_for(_ASKED) and "?" not in text and _LEAD_IN.match(text)
    if not asked and not re.search(r"name|\b(?:mr|ms|dr|mister)", text, FLAGS):
        return
    words = list(WORD.finditer(text))
    for n, word in enumerate(words):
        is_named_after = _ANNOUNCED_AFTER.match(text, word.end()) and not _NOT_A_NAME.fullmatch(word[0])
        if context.strict and is_named_after:
            yield Detail(*word.span(), "NAME", announced=True)
        if not (
            _ANNOUNCING.search(before(text, word.start(), 40)) or (asked and asked.end() == word.start())
        ):
            continue
        name = _name_at(words[n : n + _MOST_WORDS_IN_A_NAME], context)
        if name and (context.strict or (word[0].istitle() and not context.public.holds(word[0]))):
            yield Detail(word.start(), name[-1].end(), "NAME", announced=True)


def _name_at(words: Sequence[re.Match[str]], context: Context) -> list[re.Match[str]]:
    name: list[re.Match[str]] = []
    for word in words:
        if name and not re.fullmatch(r" |(?<=\b\w)\. ", word.string[name[-1].end() : word.start()]):
            break
        is_capitalised = word[0].istitle() and word.start() > 0 and word[0] != "I"
        if not is_capitalised and (_NOT_A_NAME.fullmatch(word[0]) or _is_verb(word[0], context)):
            break
        could_be_name = context.names is None or context.names.is_usually_capitalised(word[0], _CASE_LEEWAY)
        if len(name) >= 2 and not (is_capitalised or could_be_name):
            break
        if name and name[-1][0].istitle() and word[0].islower() and not could_be_name:
            break
        name.append(word)
    return name


def _is_verb(word: str, context: Context) -> bool:
    """True of "changed" and "misspelled", and false of "mohammed"."""
    is_known_name = (
        context.names and context.names.is_usually_capitalised(word) and not context.names.is_rare(word)
    )
    return bool(re.fullmatch(r"[a-z]{3,}(?:ed|ing)", word)) and not is_known_name


def find_names(text: str, context: Context) -> Iterator[Detail]:
    """The model reads only stretches with a word that could be a name, so most questions never reach it."""
    if not context.strict:
        return
    windows_read, is_asked_who = 0, context.asked_for(_WHO)
    for tokens in batched(_TOKEN.finditer(text), _WORDS_A_WINDOW, strict=False):
        suspects = _suspects(tokens, context)
        if suspects and context.names and not context.hurried and windows_read < _MOST_WINDOWS:
            windows_read += 1
            recognised = _recognised(tokens, suspects, context.names)
            suspects = recognised | suspects if is_asked_who else recognised
        yield from (Detail(*tokens[n].span(), "NAME") for n in sorted(suspects))


def _suspects(tokens: Sequence[re.Match[str]], context: Context) -> set[int]:
    """The places of the words that are neither everyday words nor the documents' own."""
    found = set()
    for n, token in enumerate(tokens):
        word = token[0]
        if not word[0].isalpha() or len(word) == 1 or not WORD.fullmatch(word):
            continue
        if _is_jargon(word, context) and not token.string.isupper():
            continue
        opens_sentence = n == 0 or tokens[n - 1][0] in ".?!"
        if word[0].isupper() and not word.isupper() and not opens_sentence:
            if not re.search(rf"\b{re.escape(word)}\b", context.public.text) or _is_introduced(token):
                found.add(n)
        elif _NOT_A_NAME.fullmatch(word):
            continue
        elif context.names is None:
            if word.istitle() or _is_introduced(token):
                found.add(n)
        elif _is_introduced(token):
            if context.names.is_usually_capitalised(word, _CASE_LEEWAY):
                found.add(n)
        elif context.names.is_usually_capitalised(word) and not context.public.holds(word):
            found.add(n)
    return found


def _is_jargon(word: str, context: Context) -> bool:
    """True of "ATMs", "HELOC" and "ValueError", and false of "SMITH" and "McAllister"."""
    if context.names and context.names.is_rare(word) and context.names.is_common(word.upper()):
        return True
    if re.fullmatch(r"[A-Z]{4,5}", word) and context.names:
        return context.names.is_rare(word)
    return bool(re.fullmatch(r"[A-Z]{2,4}s?", word) or _CAMEL_CASE.fullmatch(word))


def _is_introduced(word: re.Match[str]) -> bool:
    return bool(_INTRODUCING.search(before(word.string, word.start(), 25)))


def _recognised(tokens: Sequence[re.Match[str]], suspects: set[int], model: NameModel) -> set[int]:
    """The suspects and neighbours that the model takes for names, once it is shown them with capitals."""
    beside = {n + step for n in suspects for step in (-1, 1)} & set(range(len(tokens)))
    neighbours = {
        n
        for n in beside - suspects
        if tokens[n][0].isalpha()
        and not _NOT_A_NAME.fullmatch(tokens[n][0])
        and (tokens[n][0].istitle() or model.is_usually_capitalised(tokens[n][0], _CASE_LEEWAY))
    }
    tried = suspects | neighbours
    chances = model.chances(
        tuple(_as_name(t[0]) if n in tried or n == 0 else t[0] for n, t in enumerate(tokens))
    )
    found = {n for n in suspects if _is_name(tokens[n], chances[n], model)}
    missed = suspects - found
    for n in sorted(missed):
        if n + 1 in missed and _is_full_name(tokens[n][0], tokens[n + 1][0], model):
            found |= {n, n + 1}
    # One word of a name gives the rest away: "Aaliyah Washington" is no place.
    for n in sorted(tried - found):
        is_surname = n - 1 in found and (model.is_usually_capitalised(tokens[n][0]) or tokens[n][0].istitle())
        if is_surname or ({n - 1, n + 1} & found and chances[n].person >= _CHANCE_IF_INTRODUCED):
            found.add(n)
    # "Goldstein, Gloria", and a recogniser's "Latoya, Washington".
    listed = (n for n in suspects if n - 2 in found and tokens[n - 1][0] == "," and tokens[n][0].istitle())
    return found | set(listed)


def _is_full_name(first: str, last: str, model: NameModel) -> bool:
    """The model takes some people for firms, until it is shown their names where a person's would stand."""
    rare = model.is_rare(first) + model.is_rare(last)
    if not rare or (rare == 2 and first.islower()) or any(model.is_common(w.lower()) for w in (first, last)):
        return False
    chances = model.chances(("My", "friend", _as_name(first), _as_name(last), "called", "."))
    return min(chance.person for chance in chances[2:4]) >= _CHANCE_IF_PROMPTED


def _as_name(word: str) -> str:
    return word.title() if word.islower() or word.isupper() else word


def _is_name(word: re.Match[str], chances: Chances, model: NameModel) -> bool:
    if _is_introduced(word) and chances.person >= _CHANCE_IF_INTRODUCED:
        return True
    is_capitalised = word[0][0].isupper()
    if not is_capitalised and _BEFORE_A_NOUN.search(before(word.string, word.start(), 6)):
        return False
    least = _CHANCE_IF_CAPITALISED if is_capitalised else _CHANCE_IF_LOWER_CASE
    if is_capitalised and _BESIDE_A_DETAIL.match(word.string, word.end()) and model.is_rare(word[0]):
        return True
    if not model.is_rare(word[0]):
        return chances.person >= least
    if not is_capitalised and chances.person < _CHANCE_IF_LIKE_A_TYPO and model.is_misspelling(word[0]):
        return False
    # A rare word with a capital in mid-sentence names something: private, unless a firm or product.
    is_mid_sentence = re.search(r"[\w,] $", before(word.string, word.start(), 2))
    return (
        1 - chances.thing if is_capitalised and is_mid_sentence else chances.person + chances.place
    ) >= least
