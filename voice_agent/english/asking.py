"""The shape of what a caller says: its clauses, whether it asks, and what kind of answer it wants."""

import re

from voice_agent.english.lexicon import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    QUESTION_WORDS,
    SUBJECTS,
    is_filler,
    word_set,
    words_of,
)

_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d]{2}[.?!;])\s+|(?<=[?!])\s+|\n", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    r"(?<!\d),|,(?!\d)|\s[–—-]\s|\s(?:and|but|so|because|or)\s(?=(?:i|we|my|he|she|there|now|can|just)\b)",
    re.IGNORECASE,
)
_ASSERTION_BREAK = re.compile(
    r"(?:^| )(?:and|but|so|because|since|now that) |(?<=ed) (?=i )"
    r"| (?=(?:what|how|who|where|can i|do i|if|unless|before|after|until) )"
)
_LEADS_ON = re.compile(
    rf"\b(?:{'|'.join(sorted(DETERMINERS))}|and|but|or|if|whether|because|of|to|with|about|i|we|just)$"
    r"|\b(?:to know|tell me|(?:can|could|would|will|do|did) (?:you|i)(?: please| have)?)$"
    r"|^(?:(?:okay|yes|no|well|hi|hello|thanks|and|so) )*(?:so|do|is|is there|could|please"
    r"|(?:what|who|where|how)(?: is| do| can)?|i (?:am|have|need|want|would|do not)|(?:it|that|this) is)$"
)
_SUPPOSING = re.compile(r"\b(?:if|unless|in case|suppose|supposing)\b")
_STARTS_A_STATEMENT = word_set("i my he she there someone somebody")
_LONGEST_STATEMENT = 10
_OPENERS = word_set("so and but then okay well oh wait sorry thanks now")
_ASKED_ABOUT = SUBJECTS | DETERMINERS | word_set("this that these those anything everything")
_FRAME = word_set(
    """please guys hi hello tell know like want need get got offer provide available possible able okay just
    really right help give take use make go looking interested something someone somewhere anything way chance
    much many long wondering"""
)
"""Words that frame a question and say nothing of its topic."""
_PRICE, _LIMIT = "fees?|costs?|price|charge[ds]?|penalty", "maximum|minimum|limit|the most"
_ANSWER_KINDS = {
    "amount": rf"\b(?:how much|{_PRICE}|{_LIMIT})\b",
    "price": rf"\b(?:how much (?:is|are)|{_PRICE})\b",
    "limit": rf"\b(?:{_LIMIT})\b",
    "time": r"\b(?:when|how (?:long|soon|early|many (?:days|years))|what (?:time|day|date|year)|hours)\b",
    "place": r"\b(?:where|address)",
    "person": r"\bwho\b",
    "cause": r"\bwhy\b",
    "meaning": r"^what (?:is|are) an? |\bmean\b",
}
_INVITES_MORE = re.compile(
    r"(?:is there |do you (?:need|have) |(?:can|may) i (?:help|assist)(?: you)? with )?"
    r"(?:anything else|any (?:other|more|further) questions)"
    r"(?: (?:that )?(?:i can (?:help|assist|do)|you (?:would like|want) to (?:know|ask)).*| today)?"
)
_THE_CALLER = word_set("i me my mine")
_REQUESTS = word_set("please tell explain give show find help need want list send cancel check describe")
_SHORTEST_REMARK = 6


def bare(text: str) -> str:
    """The words alone, so that neither punctuation nor a hesitation changes what they are taken to mean."""
    words = words_of(text)
    return " ".join([word for word in words if not is_filler(word)] or words)


def sentences_in(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text.strip()) if sentence]


def clauses_in(text: str) -> list[str]:
    clauses = (clause for sentence in sentences_in(text) for clause in _CLAUSE_BREAK.split(sentence))
    return [clause.strip() for clause in clauses if words_of(clause)]


def inner_statements(clause: str) -> list[str]:
    """What follows each "I" or "my" in it. Unpunctuated speech may hold a whole clause there."""
    words = bare(clause).split()
    starts = (place for place in range(1, len(words) - 2) if words[place] in _STARTS_A_STATEMENT)
    return [" ".join(words[start : start + _LONGEST_STATEMENT]) for start in starts]


def assertions_in(text: str) -> list[str]:
    """The shortest stretches that state something: "my wife died" in "since my wife died I can't log in"."""
    pieces = (piece for clause in clauses_in(text) for piece in _ASSERTION_BREAK.split(bare(clause)))
    return [piece for piece in pieces if " " in piece and not (is_question(piece) or is_supposed(piece))]


def without_particulars(clause: str) -> str:
    """The first words of "let me talk to someone about my escrow refund", up to "about"."""
    return re.split(r" (?:about|regarding|concerning|on|at|in|from|who) ", bare(clause))[0]


def leads_on(words: str) -> bool:
    """Whether the words may be only the start of a question, as "can you tell me" and "what" are."""
    return _LEADS_ON.search(bare(words)) is not None


def is_supposed(clause: str) -> bool:
    return _SUPPOSING.search(bare(clause)) is not None


def is_question(text: str) -> bool:
    """By its mark or, since recognisers often leave that out, by the order of its words."""
    return "?" in text or any(map(_opens_like_a_question, clauses_in(text)))


def _opens_like_a_question(clause: str) -> bool:
    words = bare(clause).split()
    while words and words[0] in _OPENERS:
        del words[0]
    first, second, *_ = [*words, "", ""]
    is_wish = first == "have" and second not in SUBJECTS  # "Have a good day."
    return first in QUESTION_WORDS or (first in AUXILIARIES and second in _ASKED_ABOUT and not is_wish)


def topic_words(text: str) -> list[str]:
    return [word for word in bare(text).split() if word not in FUNCTION_WORDS and word not in _FRAME]


def said_to_be_about(question: str) -> str:
    """A claim about the question's topic, for an entailment model."""
    return f"This question is about {' '.join(topic_words(question)) or question}."


def answer_kinds(question: str) -> set[str]:
    """Empty where the question does not say, as one that takes yes or no."""
    return {kind for kind, cue in _ANSWER_KINDS.items() if re.search(cue, bare(question))}


def is_in_another_script(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    after_latin = [letter for letter in letters if "\u0370" <= letter < "\U0001d400"]
    return 2 * len(after_latin) > len(letters)


def invites_more(reply: str) -> bool:
    """Whether the agent ended on "Is there anything else?", in whatever words."""
    return reply.endswith("?") and _INVITES_MORE.fullmatch(bare(sentences_in(reply)[-1])) is not None


def is_addressed_to_us(words: str) -> bool:
    """Whether words that ask nothing may yet be a request: "My card is lost", or just "late fee"."""
    said = bare(words).split()
    return len(said) < _SHORTEST_REMARK or not _THE_CALLER.isdisjoint(said) or said[0] in _REQUESTS
