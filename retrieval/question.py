"""What a caller is asking, given what was said before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from retrieval.codes import as_written, digit_groups, join_letters
from retrieval.follow_ups import LABEL, Context, completed, fragment_of, with_name_from_call
from retrieval.names import Choice, choices, mentioned, with_misheard_names
from retrieval.stories import halves
from retrieval.texts import Message
from retrieval.words import YEAR, plain, terms

HISTORY_LINES = 8
MAX_WORDS = 120
MAX_CHARACTERS = 1000
LONGEST_TERM_WORDS = 4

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
_ASSENT = re.compile(r"(?:(?:yes|yeah|yep|sure|ok|okay|please|go ahead|thanks)\b\W*){1,4}", re.IGNORECASE)
_OFFER = re.compile(r"(?:^|[.!?] )((?:(?![.!?] ).)+\?)$")
_MEANING = re.compile(r"what (?:do|does) (?:you mean by (.+?)|(.+?) mean)\W*", re.IGNORECASE)
_COMPARES = re.compile(r"\b(?:compar\w+|versus|vs|differen\w+|differs?|between|both)\b", re.IGNORECASE)
_JOINT = re.compile(
    r"\b(?:and|or|versus|vs|compares? (?:to|with)|compared (?:to|with)|from|than)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    """`text` is what was asked; `whole` is the same with what it leaves unsaid filled in from the call."""

    text: str
    whole: str
    sides: tuple[str, ...] = ()
    """The things that it compares."""
    before: tuple[str, ...] = ()
    """The caller's earlier questions, oldest first."""
    earlier: str = ""
    """The call so far, both sides of it."""
    latest: str = ""
    """The call's last exchange."""
    is_fragment: bool = False
    choices: tuple[Choice, ...] = ()
    """What it names, of the things that the documents tell apart."""

    @property
    def terms(self) -> frozenset[int]:
        """Those of the whole question, with its numbers both as they were said and in digits."""
        return terms(self.whole) | terms(digit_groups(self.whole))

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(choice.names for choice in self.choices))

    @property
    def is_follow_up(self) -> bool:
        return self.whole != self.text

    def for_side(self, side: str) -> str:
        """The question about just one of the things that it compares."""
        text = _COMPARES.sub("", _JOINT.sub("", self.whole, count=1))
        for other in set(self.sides) - {side}:
            text = re.sub(rf"(?<!\w){re.escape(other)}(?!\w)", "", text, flags=re.IGNORECASE)
        return " ".join(text.split())


def understand(utterance: str, history: Sequence[Message] = ()) -> tuple[Question, ...]:
    """The one or two questions in an utterance, as far as they can be read without the documents."""
    recent = history[-HISTORY_LINES:]
    # A yes to "Would you like the fees too?" asks for what was offered.
    if recent and _ASSENT.fullmatch(utterance) and (offer := _OFFER.search(_last_words(recent[-1].text))):
        utterance = offer[1]
    asked = (half for line in recent if line.role == "user" for half in halves(_tidy(line.text)))
    before = tuple(text for text in asked if terms(text) and not _COURTESY.fullmatch(text))
    said = [_last_words(line.text) for line in recent]
    questions = []
    for text in map(_as_definition, halves(_tidy(utterance))):
        whole = _whole_questions([*before, text], None)[-1]
        questions.append(Question(text, whole, _sides(text), before, " ".join(said), " ".join(said[-2:])))
        before, said = (*before, text), [*said, text]
    return tuple(questions)


def in_light_of(question: Question, context: Context) -> Question:
    """The question read again, now that a first search has shown the documents' spellings and names."""
    texts = [passage.titled_text for passage in context.passages]
    asked = [*question.before, as_written(question.text, texts)]
    *earlier, text = (with_misheard_names(each, context.families, texts) for each in asked)
    *before, whole = _whole_questions([*earlier, text], context)
    is_fragment = whole != text and bool(fragment_of(text, context.families))
    whole = with_name_from_call(whole, before, context)
    if whole != text:
        whole = as_written(whole, texts)
    named = choices(whole, context.families)
    question = replace(
        question, text=text, whole=whole, sides=_sides(text), is_fragment=is_fragment, choices=named
    )
    # A caller who moves to a sibling of what the call was about must not be pulled back to it.
    has_moved = any(
        mentioned(each.rivals, " | ".join(before)) and not mentioned(each.names, " | ".join(before))
        for each in named
    )
    return replace(question, earlier="", latest="") if has_moved else question


def _as_definition(text: str) -> str:
    """Documents head a definition "What is escrow?", however the caller asks for it."""
    meaning = _MEANING.fullmatch(text)
    term = meaning and (meaning[1] or meaning[2])
    return f"What is {term}?" if term and len(term.split()) <= LONGEST_TERM_WORDS else text


def _whole_questions(texts: Sequence[str], context: Context | None) -> list[str]:
    """Each question completed from the one before it."""
    wholes: list[str] = []
    for text in texts:
        wholes.append(completed(text, wholes[-1] if wholes else "", context))
    return wholes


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


def _sides(text: str) -> tuple[str, ...]:
    """Two years, codes or acronyms that are set against each other, else the words beside the joint."""
    compares, joint = _COMPARES.search(text), _JOINT.search(text)
    labels = tuple(dict.fromkeys(LABEL.findall(text)))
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
