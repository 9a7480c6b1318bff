"""Judgements on a caller's words: are they finished, a backchannel, the same as before, about the caller?"""

import re

from voice_agent.english.figures import read_figures
from voice_agent.english.grammar import asks, dangles, lacks_verb
from voice_agent.english.lexicon import (
    ARTICLES,
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    QUESTION_WORDS,
    is_filler,
    words_of,
)
from voice_agent.english.numerals import in_digits

_OPENING = (
    r"hi(?: there)?|hello(?: there)?|hey|good (?:morning|afternoon|evening)|okay|alright|so|well|oh"
    r"|thanks|thank you|sorry|excuse me|please"
)
_ASKING = r"(?:can|could|would) you (?:please )?tell me|i (?:want|would like) to know|i was wondering"
_CLOSING = r"please|thanks|thank you(?: very much)?"
_LETTERED = (
    r"part|plan|schedule|class|type|form|option|section|appendix|exhibit|series|grade|group|zone|tier"
    r"|vitamin|hepatitis"
)
_SUPPOSING = (
    AUXILIARIES
    | QUESTION_WORDS
    | {"if", "before", "after", "once", "until", "unless", "whether", "that", "not", "anything", "something"}
)
_ONLY_ASKING = (
    r"(?:just |also |really )?(?:(?:want|wanted|need|would like|am trying) "
    r"(?:to (?:know|ask|learn|understand|find out)|(?:some |more )?(?:help|info|information))"
    r"|(?:was|am) (?:just )?(?:wondering|curious)|wonder|(?:have|had) (?:a|another|some) "
    r"(?:quick )?questions?|mean|do not (?:know|understand))\b"
)
_IDENTIFYING = (
    r"\b(?:my|our) (?:\w+ )?(?:name|address|email|birthday|number) is\b|\bname's|\bcall me \w+ "
    r"|^(?:\w+ ){0,2}this is "
    r"|^(?:\w+ )?(?:as|being) an? |\d{6}|\d+ (?:\w+ ){1,2}(?:street|st|avenue|ave|road|rd|lane|drive"
    r"|boulevard)\b"
)
_LISTENING_SOUND = r"m+h*m+|m+h+|h+m+|u+h+u+h+|huh|a+ha+|o+h+|o+"
_AGREEING = (
    r"y(?:es|eah?|ep|up|a|ah|eh)|(?:m+)?kay|okay|al+ ?right|right|sure|i see|(?:i )?got it|gotcha|cool"
    r"|great|good|nice|fine|wow|true|exactly|understood|interesting|perfect|(?:that )?makes sense|go on"
    r"|of course|hum"
)
_OBJECTING_SOUND = r"(?i)\b(?:uh.uh|uh.oh|mm.mm)\b|^\W*huh\W*$"
_LONGEST_BACKCHANNEL = 6
_BEGINS_SENTENCE = (QUESTION_WORDS - {"when"}) | AUXILIARIES | {"i", "we"}


def completeness(text: str) -> float:
    """How safe it is to take `text` for all that the caller will say, from 0 to 1.

    0 stops on a word that needs another, 0.25 is short of a clause, 0.5 is a statement or an opening that a
    question often follows, and 1 is a whole question or request. A closing full stop or question mark counts
    for nothing, because recognisers add one wherever the audio ends.
    """
    text = text[-600:].rstrip()
    sentence = re.split(r"(?<=[a-z]{2})[.?!]+\s+(?=\w)", text)[-1]
    heard = words_of(sentence)
    if not heard or text.endswith(("...", "…", "-", "—", ",")):
        return 0.0
    if is_filler(heard[-1]) or heard == ["what"]:
        return 0.0
    said = " ".join(word for word in heard if not is_filler(word))
    words = re.sub(rf"^(?:(?:{_OPENING}|and|but|yes|no|great) )+", "", said).split()
    if not words or (dangles(words) and not _ends_on_letter(words)):
        return 0.0
    follows_question = sentence != text and asks(words_of(text)) and not asks(words)
    if lacks_verb(words) or (len(heard) < 3 and not follows_question):
        return 0.25
    if asks(words):
        return 1.0
    return 0.25 if words[0] in ("if", "since", "because", "after", "before") else 0.5


def looks_finished(text: str) -> bool:
    """Whether `text` could be the whole of a turn."""
    return completeness(text) >= 0.5


def is_opening(text: str) -> bool:
    """Whether `text` is only what a caller may say before a question, such as "hi" or "no, wait"."""
    return bool(re.fullmatch(rf"(?:(?:{_OPENING}|yes|yeah|no|wait) )+", " ".join(words_of(text[:60])) + " "))


def ends_on_preposition(text: str) -> bool:
    """Such words may be whole, as in "what is it used for", but more often lead on."""
    return not PREPOSITIONS.isdisjoint(words_of(text[-40:])[-1:])


def joined(*parts: str) -> str:
    """Transcripts of one speaker in a row, less the sentence ends that a recogniser put at mere pauses."""
    first, *rest = re.split(r"(?<=[.?!…])\s+", " ".join(filter(None, parts)))
    sentences = [first]
    for sentence in rest:
        if _runs_on(words_of(sentences[-1]), words_of(sentence)):
            opening = re.sub(r" A$", " a", sentences[-1].rstrip(".?!… "))
            lead, space, others = sentence.partition(" ")
            is_plain_word = lead.istitle() and lead.lower() in FUNCTION_WORDS - {"i"}
            whole = f"{opening} {lead.lower() if is_plain_word else lead}{space}{others}"
            sentences[-1] = re.sub(r"\.$", "?", whole) if sentences[-1].endswith("?") else whole
        else:
            sentences.append(sentence)
    return " ".join(sentences)


def _runs_on(before: list[str], after: list[str]) -> bool:
    if not (before and after) or after[0] in _BEGINS_SENTENCE:
        return False
    if len(before) < 3:  # "Hold on" and "What for" are whole, but "Can my" is not.
        return before[0] in AUXILIARIES and before[-1] in DETERMINERS and dangles(before)
    is_cut_short = (dangles(before) or before[-1] in PREPOSITIONS) and not _ends_on_letter(before)
    adds_a_phrase = asks(before) and after[0] in PREPOSITIONS | {"if", "when", "because", "unless"}
    return is_cut_short or adds_a_phrase


def _ends_on_letter(words: list[str]) -> bool:
    return bool(re.search(rf"\b(?:{_LETTERED}) a$", " ".join(words[-2:])))


def is_backchannel(text: str) -> bool:
    """Whether `text` only shows that the caller is listening, so that the answer should go on."""
    words = words_of(text)
    if not 0 < len(words) <= _LONGEST_BACKCHANNEL or re.search(_OBJECTING_SOUND, text):
        return False
    spoken = [word for word in words if not (is_filler(word) or re.fullmatch(_LISTENING_SOUND, word))]
    return re.fullmatch(rf"(?:(?:{_AGREEING}) )*", "".join(f"{word} " for word in spoken)) is not None


def _said(text: str) -> list[str]:
    # Only sounds that spell nothing else: "ER", "UM" and "mm" may be what the question is about.
    text = re.sub(r"\b(?:[Uu]u*[hm]+|[Ee]rm+|[Ee]r(?=,)|[Hh]m+|[Aa]h+)\b(?!-)", " ", text)
    text = in_digits(re.sub(r"(?i)(?<=\d)k\b", " k", text))
    text = re.sub(r"\$ ?([\d.]*\d)", r"\1 dollars", text).replace("%", " percent ").replace("&", " and ")
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", text))
    return [word.replace("'", "") for word in words_of(text)]


def same_words(a: str, b: str) -> bool:
    """Whether two transcripts differ only in case, punctuation, fillers, or digits against number words."""
    first, second = (re.sub(r"(?<=\D) (?=\D)", "", " ".join(_said(text))) for text in (a, b))
    return first == second


def content_key(text: str) -> tuple[str, ...]:
    """The words of a question, in order, less articles, fillers and courtesies."""
    # An opening goes only when a question follows it: "well water" keeps its "well".
    question = "|".join(QUESTION_WORDS | AUXILIARIES | {"i", "tell", "explain", "if"})
    said = re.sub(rf"^(?:(?:{_OPENING}|{_ASKING}) )+(?=(?:{question}) )", "", " ".join(_said(text)))
    said = re.sub(rf"(?: (?:{_CLOSING})){{1,3}}$|(?<=\byou) please\b", "", said)
    words = said.split()
    return tuple(
        word
        for index, word in enumerate(words)
        if word not in ARTICLES or (word == "a" and _is_letter(words, index))
    )


def _is_letter(words: list[str], index: int) -> bool:
    """Whether an "a" is the A of "Part A" or "203(a)"."""
    before, after = ["", *words][index], [*words, "of"][index + 1]
    return (
        bool(re.fullmatch(rf"{_LETTERED}|[\d.]+|[b-hj-z]", before))
        or after in FUNCTION_WORDS
        or len(after) == 1
    )


def has_caller_detail(text: str) -> bool:
    """Whether `text` states something about the caller. A wrong yes costs only a reused answer."""
    words = _said(text)
    figures = read_figures(text)
    if any(figure.unit == "phone" or "@" in figure.text for figure in figures):
        return True
    if re.search(_IDENTIFYING, " ".join(words)):
        return True
    if {"i", "we", "my", "our", "me", "mine"}.isdisjoint(words):
        return False
    # "Can I get a 30-year loan?" names a product; "with a 640 score" describes the caller.
    if any(
        figure.unit != "code" and not figure.casual and not re.search(r"\w-[a-z]", figure.text)
        for figure in figures
    ):
        return True
    return any(_states(words_of(clause)) for clause in re.split(r"[.?!,;]\s", text))


def _states(words: list[str]) -> bool:
    """Whether a clause tells ("I lost my job", "my loan is late") where it might ask or suppose."""
    asking = False
    for index, word in enumerate(words):
        before, rest = ["", *words][index], " ".join(words[index + 1 : index + 8])
        telling = not asking or before in ("because", "since", "but", "though")
        if word in ("my", "our") and telling:
            return True
        # With no punctuation, "what can I do I lost my job" runs a statement on from a question.
        supposed = before in _SUPPOSING and words[max(0, index - 2) : index] != ["i", "do"]
        subject = word in ("i", "we") and not supposed and not re.match(_ONLY_ASKING, rest)
        if subject and (telling or before == "do" or re.match(r"(?:am|was|\w+ed)\b", rest)):
            return True
        asking = asking or word in QUESTION_WORDS | AUXILIARIES | {"if", "tell", "explain", "about"}
    return False
