"""What a caller is asking, given what was said before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from retrieval.codes import as_written, digit_groups, join_letters
from retrieval.types import Message
from retrieval.words import YEAR, plain, terms

HISTORY_LINES = 8
MAX_WORDS = 80
MAX_CHARACTERS = 1000
FEW_TERMS = 3
_MEASURES = "much many long"

_COURTESY = re.compile(
    r"^(?:(?:hi|hello|hey)(?: there)?|good (?:morning|afternoon|evening)|ok|okay|oh|ah+|um+|uh+"
    r"|alright|all right"
    r"|i see|i understand|got it|thanks|thank you(?: very much| so much)?|please|sorry|so|yes|yeah|actually"
    r"|(?:great|well|right|no|sure)(?=[,.!])"
    r"|(?:can|could|would) you (?:please )?(?:tell me|explain)(?: more)?(?: about)?|tell me(?: more)? about"
    r"|i(?: would|['’]d) like to know(?: more)?(?: about)?"
    r"|i (?:want|wanted|need) to know(?: more)?(?: about)?"
    r"|i was wondering)(?:[\s,.!]+|$)",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(
    r"(?:(?:and|but|or) )?(?:(?:what|how) about|(?:what|how)(?= if)|same(?= for)) (.+)"
    r"|(?:and|but|or) (?!(?:wh\w+|how|is|are|was|do|does|did|can|could|will|would|should)\b)(.+)"
    r"|((?:for|with|in|on|if|even|after|before) (?!.*\b(?:wh\w+|how)\b).+)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"\b(?:it|its|that|this|these|those|they|them|ones?(?=\W*$)|else|instead)\b", re.IGNORECASE
)
_LAST_PHRASE = re.compile(r"(.*\S) (?:for|on|with) (?:\S+ ?){1,4}", re.IGNORECASE)
_LABEL = re.compile(r"\b(?:[A-Z]{2,}\d*|(?:19|20)\d\d|\d+\(?[A-Za-z]\b\)?)(?![a-z\d])")
_COMPARES = re.compile(r"\b(?:compar\w+|versus|vs|differen\w+|differs?|between|both)\b", re.IGNORECASE)
_JOINT = re.compile(
    r"\b(?:and|or|versus|vs|compares? (?:to|with)|compared (?:to|with)|from|than)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    """`text` is what was asked; `whole` is the same with what it leaves unsaid filled in from the call.

    `sides` are the things that it compares. `earlier` is the call so far, and `latest` its last exchange.
    """

    text: str
    whole: str
    sides: tuple[str, ...] = ()
    earlier: str = ""
    latest: str = ""
    is_fragment: bool = False

    @property
    def is_follow_up(self) -> bool:
        return self.whole != self.text

    def for_side(self, side: str) -> str:
        """The question about just one of the things that it compares."""
        text = _COMPARES.sub("", _JOINT.sub("", self.whole, count=1))
        for other in set(self.sides) - {side}:
            text = re.sub(rf"(?<!\w){re.escape(other)}(?!\w)", "", text, flags=re.IGNORECASE)
        return " ".join(text.split())


def understand(question: str, history: Sequence[Message] = ()) -> Question:
    recent = history[-HISTORY_LINES:]
    before = ""
    for line in recent:
        if line.role == "user" and terms(asked := _tidy(line.text)) and not _COURTESY.fullmatch(asked):
            before = _completed(asked, before)
    text = _tidy(question)
    said = [_last_words(line.text) for line in recent]
    whole = _completed(text, before)
    is_fragment = whole != text and bool(_fragment(text))
    return Question(text, whole, _sides(text), " ".join(said), " ".join(said[-2:]), is_fragment)


def in_light_of(question: Question, texts: Sequence[str]) -> Question:
    """The question in the spelling of the texts that were found for it.

    "What about X?" is a follow-up only if some text joins X to the last question; else X is a new subject.
    """
    text, whole = (as_written(each, texts) for each in (question.text, question.whole))
    if question.is_fragment:
        new, old = terms(text), terms(whole) - terms(text) - terms(_MEASURES)
        if not any(new <= held and 2 * len(old & held) >= len(old) for held in map(terms, texts)):
            return replace(question, text=text, whole=text, is_fragment=False)
    return replace(question, text=text, whole=whole, sides=_sides(text))


def _last_words(text: str) -> str:
    """Someone who talks at length asks at the end."""
    return " ".join(text[-MAX_CHARACTERS:].encode(errors="replace").decode().split()[-MAX_WORDS:])


def _tidy(text: str) -> str:
    """Without its opening courtesies, and with spelled letters and years written as documents write them."""
    bare = text = join_letters(_last_words(text))
    while courtesy := _COURTESY.match(bare):
        bare = bare[courtesy.end() :]
    text = bare if plain(bare) else text
    dated, years = re.subn(r"\b(19|20) (\d\d)\b", r"\1\2", digits := digit_groups(text))
    return dated if digits != text and (years or YEAR.findall(dated) != YEAR.findall(text)) else text


def _fragment(text: str) -> str:
    match = _FRAGMENT.fullmatch(text.replace(", ", " ").rstrip("?.! "))
    return next(filter(None, match.groups())) if match else ""


def _completed(text: str, before: str) -> str:
    """ "And for a condo?" takes the rest of the question before it; "how much is it?" takes its subject."""
    if not before or len(terms(text)) > FEW_TERMS:
        return text
    before = before.rstrip("?.! ")
    if fragment := _fragment(text):
        return _substituted(before, fragment) + "?"
    subject = " ".join(word for word in before.split() if terms(word) - terms(_MEASURES))
    if reference := _REFERENCE.search(text):
        return text[: reference.start()] + subject + text[reference.end() :]
    return text if terms(text) - terms(f"{_MEASURES} cost") or not plain(text) else f"{text} {subject}"


def _substituted(frame: str, fragment: str) -> str:
    if year := YEAR.search(fragment):
        return YEAR.sub(year[0], frame) if YEAR.search(frame) else f"{frame} {fragment}"
    if (label := _LABEL.search(fragment)) and len(terms(fragment)) == 1 and _LABEL.search(frame):
        return _LABEL.sub(label[0], frame, count=1)
    if re.match(r"(?:if|even|after|before|in)\b", fragment, re.IGNORECASE):
        return f"{frame} {fragment}"
    phrase = _LAST_PHRASE.fullmatch(frame)
    stem = phrase[1] if phrase and terms(phrase[1]) else frame
    return (
        f"{stem} {fragment}"
        if re.match(r"(?:for|on|with)\b", fragment, re.IGNORECASE)
        else f"{stem} for {fragment}"
    )


def _sides(text: str) -> tuple[str, ...]:
    """Two years, codes or acronyms that are set against each other, else the words beside the joint."""
    compares, joint = _COMPARES.search(text), _JOINT.search(text)
    labels = tuple(dict.fromkeys(_LABEL.findall(text)))
    if len(labels) > 1 and (compares or joint):
        return labels[:3]
    if not compares or not joint:
        return ()
    left, right = (
        [word for word in plain(part).split() if terms(word) and not _COMPARES.match(word)]
        for part in (text[: joint.start()], text[joint.end() :])
    )
    shared = terms(" ".join(left)) & terms(" ".join(right))
    left, right = ([word for word in words if not terms(word) <= shared] for words in (left, right))
    return (left[-1], right[0]) if left and right else ()
