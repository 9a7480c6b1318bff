"""What a short question leaves unsaid, filled in from the one before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from retrieval.codes import digit_groups
from retrieval.names import Family, choices, mentioned
from retrieval.rows import Row
from retrieval.texts import Passage
from retrieval.words import (
    ASKING_WORD,
    CLOCK_QUESTION,
    YEAR,
    carries_meaning,
    plain,
    sentences,
    subject_terms,
    terms,
)

FEW_TERMS = 3
LONGEST_BARE_NAME_WORDS = 5
# Of the last question's terms, the share that a sentence must hold to join it to a fragment.
JOINED = 0.7

_FRAGMENT = re.compile(
    r"(?:(?:and|but|or) )?(?:(?:what|how) about|(?:what|how)(?= if)|same(?= for)) (.+)"
    r"|(?:no )?(?:I meant?|I said|make that|I(?: was|['’]m| am) (?:asking|talking) about) (.+?)(?: not .+)?"
    r"|not .+ (?:but|I meant?) (.+)"
    rf"|(?:and|but|or) (?!{ASKING_WORD})(.+)"
    r"|((?:for|with|in|on|if|even|after|before) (?!.*\b(?:wh\w+|how)\b).+)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(rf"\b(?:{ASKING_WORD}|I\b|we\b)", re.IGNORECASE)
_CONDITION = re.compile(r"(?:if|even|after|before|in)\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:for|on|with)\b", re.IGNORECASE)
_REFERENCE = re.compile(
    r"\b(?:it|its|that|this|these|those|they|them|ones?(?=\W*$)|else|instead)\b", re.IGNORECASE
)
# An "it" that stands for nothing or for the weather, and a "this" that points at the calendar.
_NO_REFERENT = re.compile(
    CLOCK_QUESTION.pattern + r"|\bit (?:\w+ )?(?:rain(?:ing)?|snow(?:ing)?|sunny|windy|cold|hot|warm|dark)\b"
    r"|\bit (?:\w+ ){1,2}(?:to|that) (?!me\b)\w+"
    r"|\bthis (?:morning|afternoon|evening|week|weekend|month|year)\b",
    re.IGNORECASE,
)
# A noun that a later "it" can stand for. In "a fee for it", it cannot.
_OWN_NOUN = re.compile(r"\b(?:my|our|the|an?) (?!(?:\w+ ){1,2}(?:for|on|of|with) $)\w+", re.IGNORECASE)
_LAST_PHRASE = re.compile(r"(.*\S) (?:for|on|with) (?:\S+ ?){1,4}", re.IGNORECASE)
LABEL = re.compile(r"\b(?:[A-Z]{2,}\d*|(?:19|20)\d\d|\d+\(?[A-Za-z]\b\)?)(?![a-z\d])")


@dataclass(frozen=True)
class Context:
    """What a first search brought back. `leading` are the best passages for the question's own words."""

    passages: Sequence[Passage] = ()
    leading: Sequence[Passage] = ()
    families: Sequence[Family] = ()


def fragment_of(text: str, families: Sequence[Family] = ()) -> str:
    """The "jumbo" of "And jumbo?", "No, I meant jumbo" or just "Jumbo"; nothing for a whole question."""
    bare = text.replace(", ", " ").rstrip("?.! ")
    if match := _FRAGMENT.fullmatch(bare):
        return next(filter(None, match.groups()))
    is_phrase = len(bare.split()) <= LONGEST_BARE_NAME_WORDS and not _CLAUSE.search(bare)
    return bare if is_phrase and choices(bare, families) else ""


def completed(text: str, before: str, context: Context | None) -> str:
    """ "And for a condo?" takes the rest of the question before it; "how much is it?" takes its subject.

    With no `context` yet, this is a guess for the first search.
    """
    if not before or len(terms(text)) > FEW_TERMS:
        return text
    before = before.rstrip("?.! ")
    if fragment := fragment_of(text, context.families if context else ()):
        return _with_fragment(before, fragment, context) or text
    subject = " ".join(word for word in before.split() if subject_terms(word))
    reference = _REFERENCE.search(_NO_REFERENT.sub(lambda idiom: " " * len(idiom[0]), text))
    if reference and not _OWN_NOUN.search(text[: reference.start()]):
        return text[: reference.start()] + subject + text[reference.end() :]
    return text if subject_terms(text) - terms("cost") or not plain(text) else f"{text} {subject}"


def with_name_from_call(question: str, before: Sequence[str], context: Context) -> str:
    """ "What is the rate?" is about the loan that the caller last named, if each loan has its own rate."""
    for family in () if _NO_REFERENT.search(question) else context.families:
        depends = any(_depends_on(family, question, each) for each in context.leading)
        if choices(question, [family]) or not depends:
            continue
        earlier = (choice for asked in reversed(before) for choice in choices(asked, [family]))
        if choice := next(earlier, None):
            name = " ".join(sorted(choice.names))
            if _is_joined(terms(name), subject_terms(question), context.passages):
                return f"{question.rstrip('?.! ')} for {name} {family.kind}".strip() + "?"
    return question


def _depends_on(family: Family, question: str, passage: Passage) -> bool:
    """Whether the passage answers for some of the family only, and has the question's subject as its own."""
    rows = list(filter(None, map(Row.parse, passage.text.splitlines())))
    is_specific = family.subjects(passage) or mentioned(family.names, " | ".join(row.label for row in rows))
    shared = subject_terms(question) & terms(passage.titled_text)
    titles = " ".join([passage.heading, *(row.headers for row in rows)])
    return bool(is_specific and (len(shared) > 1 or shared & terms(titles)))


def _with_fragment(frame: str, fragment: str, context: Context | None) -> str:
    """The last question with the fragment in its place, or nothing if the fragment is a new subject."""
    if context is None:
        return _substituted(frame, fragment) + "?"
    if swapped := _with_sibling(frame, fragment, context.families):
        return swapped + "?"
    whole = _substituted(frame, fragment)
    new = terms(fragment)
    leans_on_frame = _CONDITION.match(fragment) or _PREPOSITION.match(fragment) or YEAR.search(fragment)
    if not leans_on_frame and choices(frame, context.families) and not choices(fragment, context.families):
        return ""  # Something else about the same thing, which `with_name_from_call` sees to.
    old = frozenset() if leans_on_frame else subject_terms(whole) - new
    return whole + "?" if YEAR.search(fragment) or _is_joined(new, old, context.passages) else ""


def _is_joined(new: frozenset[int], old: frozenset[int], passages: Sequence[Passage]) -> bool:
    """Whether one sentence, under its heading, holds all the `new` terms and most of the `old`."""
    for passage in passages:
        if not new <= terms(passage.titled_text):
            continue
        for line in passage.text.splitlines():
            for sentence in sentences(line):
                held = terms(f"{passage.heading} {sentence}")
                if new <= held and len(old & held) >= JOINED * len(old):
                    return True
    return False


def _with_sibling(frame: str, fragment: str, families: Sequence[Family]) -> str:
    """The last question with the fragment's name in place of a sibling's; nothing if it named none."""
    for choice in choices(fragment, families):
        text = frame if mentioned(choice.rivals, frame) else digit_groups(frame)
        if rivals := sorted(mentioned(choice.rivals, text), key=len, reverse=True):
            words = [word for word in fragment.split() if carries_meaning(word) or word.isdigit()]
            name = " ".join(word for word in words if not mentioned([choice.family.kind], word))
            rival = "|".join(r"\W+".join(map(re.escape, each.split())) for each in rivals)
            first, *rest = re.split(rf"\b(?:{rival})s?\b\)?", text, flags=re.IGNORECASE)
            return " ".join(f"{first}{name}{''.join(rest)}".split())
    return ""


def _substituted(frame: str, fragment: str) -> str:
    if year := YEAR.search(fragment):
        return YEAR.sub(year[0], frame) if YEAR.search(frame) else f"{frame} {fragment}"
    if (label := LABEL.search(fragment)) and len(terms(fragment)) == 1 and LABEL.search(frame):
        return LABEL.sub(label[0], frame, count=1)
    if _CONDITION.match(fragment):
        return f"{frame} {fragment}"
    phrase = _LAST_PHRASE.fullmatch(frame)
    stem = phrase[1] if phrase and terms(phrase[1]) else frame
    return f"{stem} {fragment}" if _PREPOSITION.match(fragment) else f"{stem} for {fragment}"
