"""Just enough English grammar to tell that a string of words cannot stop where it does."""

import re
from itertools import pairwise

from voice_agent.english.lexicon import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    QUESTION_WORDS,
    SUBJECTS,
    word_set,
)

_BE = word_set("am is are was were be been being")
_ADVERBS = word_set(
    "not also still just ever really already even only never actually currently recently always"
)
_NEVER_LAST = (
    DETERMINERS
    | (CONJUNCTIONS - {"though"})
    | _ADVERBS - {"already", "not", "also"}
    | word_set("i he she we they very such which like whom able new other additional federal monthly certain")
)
_NEED_OBJECT = word_set(
    """get got make made use take give have need want find keep put buy bought bring send sent tell let
    choose add avoid receive obtain provide include require afford become consider contact submit request
    remove lose know wonder wondering ask say says said explain affect protect offer owe own check change
    replace set think learn heard wanted needed getting receiving making using taking having buying trying
    looking considered called told received"""
)
_VERBS = _NEED_OBJECT | word_set(
    """do be go come pay work mean cost apply cover charge help start begin end stop last happen count matter
    qualify expire close open call show look see sell run move live stay leave change increase rise raise
    lower drop fall differ compare report refuse deny allow accept approve cancel return renew file sign join
    collect hurt die miss fail pass arrive appear exist occur stand hold handle decide determine calculate
    borrow lend owe earn save spend transfer share sue fix repay refinance review process verify issue play
    win lead write read build serve create produce cause represent contain meet reach grow turn think believe
    went came paid lost took gave found left sold won led wrote built began became ran held met fell stole"""
)
_MODIFIERS = word_set(
    """minimum maximum old same best first last next different own current annual total full
    average main most more many much bad high low higher lower highest lowest largest few several certain
    specific private free fixed late early prepaid reverse social"""
)
_SUBORDINATORS = word_set("if because unless although while whether when once")
_BEFORE_QUESTION = QUESTION_WORDS | word_set("much long often and or so")
_BEFORE_VERB = (FUNCTION_WORDS - DETERMINERS) | _ADVERBS | {"please"}
_STRANDS = (
    r"(?:eligible|qualify|apply|look|looking|pay|ask|stand|responsible|\w+ed|it|that|this) for"
    r"|(?:talk|speak|go|complain|it|them|\w+ed) to|(?:know|think|worry|it|that|this) about"
    r"|(?:come|comes|it|that|choose) from|(?:consist|aware|made|care) of|(?:depend|\w+ed) (?:on|in|with|by"
    r"|as)"
    r"|(?:deal|help|work|me) with"
)
_PARTICLES = r"(?:sign|log|logging|move|check|opt|kick|going) (?:in|on)|(?:is|start|roll|carry) over"


def _asks_for_object(words: list[str]) -> bool:
    """Whether a question word has already stood in for an object: "WHAT documents do I need"."""
    opened = max((i for i, word in enumerate(words) if word in _SUBORDINATORS), default=0)
    return bool(
        re.search(
            r"\b(?:what|which|whom?|how (?:much|many|long)|anything|else|there any)\b",
            " ".join(words[opened:]),
        )
    )


def dangles(words: list[str]) -> bool:
    """Whether the last word calls for another."""
    before, last = ["", *words][-2:]
    if last in _NEVER_LAST or last.endswith("'s"):
        return True
    if re.search(r"\bbetween (?!.*\b(?:and|or|them|two|2|these|those|\w+s$)\b)", " ".join(words)):
        return True
    if last in PREPOSITIONS:
        pair = f"{before} {last}"
        stranded = re.fullmatch(_STRANDS, pair) and (_asks_for_object(words) or "where" in words)
        return not (stranded or re.fullmatch(_PARTICLES, pair))
    if last in QUESTION_WORDS:
        return last != "why" and not (last == "what" and before in ("for", "of", "by", "as", "do", "called"))
    if last in AUXILIARIES:
        return _auxiliary_dangles(words)
    if last == "not":
        return before not in ("or", "why")
    if last in ("you", "it", "there", "this", "that", "me"):
        return _pronoun_dangles(words)
    if last == "up":
        return before in PREPOSITIONS
    if last in _NEED_OBJECT and before in _BEFORE_VERB:
        return not _asks_for_object(words)
    if before == "how":
        return last in ("much", "many")
    is_modifier = last in _MODIFIERS or bool(re.search(r"...(?:ial|ical|ional|eral|ous|able|ible)$", last))
    return is_modifier and before in DETERMINERS | PREPOSITIONS


def _auxiliary_dangles(words: list[str]) -> bool:
    if len(words) < 4 or words[-2] in QUESTION_WORDS | CONJUNCTIONS:
        return True
    before, last = words[-2:]
    if last in ("is", "are", "does"):  # "tell me what the fee is"
        return QUESTION_WORDS.isdisjoint(words[1:-2][-5:])
    if last == "be":  # "how much will it be"
        return QUESTION_WORDS.isdisjoint(words) or before in ("i", "you", "we", "to")
    return not (last in ("do", "have") and _asks_for_object(words))


def _pronoun_dangles(words: list[str]) -> bool:
    before, last = ["", *words][-2:]
    if last == "me":
        two_objects = before in ("tell", "give", "let", "send", "show", "told", "ask")
        return two_objects and not _asks_for_object(words)
    if before in _BE:  # "how much is it", but not "... is it"
        return last == "you" or QUESTION_WORDS.isdisjoint(words[-5:])
    if before in AUXILIARIES | CONJUNCTIONS | QUESTION_WORDS:
        return before != "do" or last == "you"
    return last == "that" and before not in _VERBS | PREPOSITIONS and not before.endswith("ing")


def _is_verb(word: str) -> bool:
    return (
        word in AUXILIARIES
        or word.endswith("ed")
        or not _VERBS.isdisjoint((word, word[:-1] * (word[-1] == "s")))
    )


def _has_verb(words: list[str]) -> bool:
    """Whether `words`, which begin with a subject, go on to a verb."""
    if words and words[0] in SUBJECTS | {"this", "that"}:
        return any(word not in _ADVERBS for word in words[1:])
    return len(words) > 7 or any(
        (_is_verb(word) and before not in DETERMINERS)
        or (word in DETERMINERS and before not in FUNCTION_WORDS)
        for before, word in pairwise(words)
    )


def lacks_verb(words: list[str]) -> bool:
    """Whether the last clause has not reached its verb: "can my lender", "... if the bank"."""
    for index in reversed(range(len(words) - 1)):
        word, rest = words[index], words[index + 1 :]
        before = words[index - 1] if index else ""
        inverted = word not in ("do", "have", "had") and rest[0] in ("i", "my")
        if word in AUXILIARIES and (not before or before in _BEFORE_QUESTION or inverted):
            return _question_is_short(before, word, rest)
        if word in _SUBORDINATORS and rest[0] not in AUXILIARIES | {"so", "not", "any"}:
            elliptic = rest[0] == "to" or rest[0].endswith(("ing", "ed", "ible", "ary"))  # "if needed"
            return not (elliptic or _has_verb(rest))
    if words[0] in QUESTION_WORDS and words[1:2] not in (["about"], ["to"]):  # "what kind of loan"
        return len(words) < 7 and not any(map(_is_verb, words[1:]))
    return False


def _question_is_short(before: str, auxiliary: str, rest: list[str]) -> bool:
    if auxiliary in _BE:  # "what is the fee" is whole; "is the fee" is not
        return not before and sum(word not in DETERMINERS for word in rest) < 2
    if before and _is_verb(rest[0]):
        return False
    asks_subject = before in ("who", "what") and auxiliary not in ("do", "does", "did")  # "who must sign it"
    return not (_has_verb(rest) or (asks_subject and rest[0] not in FUNCTION_WORDS and len(rest) > 1))


def asks(words: list[str]) -> bool:
    """Whether `words` hold a question or request, and not only its background."""
    said = " ".join(words)
    if words[0] in AUXILIARIES | QUESTION_WORDS:
        return True
    inverted = (
        rf"\b(?:{'|'.join(AUXILIARIES)}) (?:i|you|we|they|there|it)\b|\b(?:can|will|does|should) "
        r"(?:my|the|an?|that|this) "
    )
    wish = (
        r"\b(?:what|how|why|where|which|need|want|like|tell|explain|help|wonder|wondering|looking|please"
        r"|questions?|info|information|know|about)\b"
    )
    return bool(re.search(f"{inverted}|{wish}", said))
