"""A sentence of the agent's, cut into parts that each do one thing; and the caller's words, said back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from voice_agent.english.lexicon import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, QUESTION_WORDS, words_of
from voice_agent.english.speech_acts import CONDITION, LINK, Act, act_of, promises

EMERGENCY_NUMBER = r"(?<![$€£\d.,-])\b(?:9-?8-?8|9-?1-?1|999|112)\b(?![,.-]?\d|%)"
_EMERGENCY = (
    rf"(?i)\b(?:call|text|dial|ring|phone|contact|reach|lifeline|hotline|line)\w*\b[^?!]{{0,70}}{EMERGENCY_NUMBER}"
    rf"|{EMERGENCY_NUMBER}[^?!]{{0,40}}\b(?:lifeline|crisis|emergency)\b"
)
_JOINT = re.compile(
    r"(?i)(?=[,;:] |(?<![ \d]) ?[—–]| - |(?<![,;:]) (?:but|because|although|though)\b"
    r"|(?<![,;:]) (?:and|so) (?:I|we|you|your|remember)\b)"
)
_AUXILIARY = "|".join(sorted(AUXILIARIES - {"be", "been", "being"}))
_ASKS = rf"{LINK}(?:(?:for|in|on|to|by|with|about) )?(?:{_AUXILIARY}|{'|'.join(sorted(QUESTION_WORDS))})\b"
# "Did you know that it is free?" tells the caller that it is free.
_PRESUPPOSES = (
    r"(?i)\W*(?:(?:did|do) you (?:know|reali[sz]e)(?! (?:wh|how|if)|[^?]{0,40}(?:number|name|score|date)\?)"
    r"|are you aware|have you heard that|since|because|given|now that)\b(?: that\b)?"
)
_SETS_THE_SCENE = rf"(?i)\W*(?:{CONDITION}|(?:for|to|as for|regarding|based on|according to|from|without)\b)"
_FRAME_BEFORE = (
    r"(?i)^(?:(?:it (?:turns out|seems|appears|(?:is|'s) \w+ (?:to note|noting))|(?:please )?note|remember"
    r"|(?:keep|bear) in mind|(?:the|our) (?:documents?|handbook|policy) (?:says?|states?|explains?|shows?)"
    r"|(?:the|what|one) (?:\w+ ){1,3}is) that (?=\S+ \S+ \S)"
    r"|(?:according to|based on) (?:the|our|my) (?:documents?|handbook|information|policy)(?: \w+){0,2}, "
    r"|(?:basically|essentially|overall|in short|in contrast|on the other hand|for example|for instance"
    r"|just so you know|similarly|that said), )"
)
_FRAME_AFTER = (
    r"(?i),? (?:right now|for now|at (?:the moment|present|this time)|as (?:it stands|things stand)|as well"
    r"|though|I'm afraid)(?=[.!]$)"
)
_WORDS_PER_FUNCTION_WORD = 4
_OTHER_PERSON = {
    "i": "you",
    "me": "you",
    "my": "your",
    "am": "are",
    "you": "we",
    "your": "our",
    "we": "you",
    "our": "your",
}


@dataclass(frozen=True)
class Part:
    act: Act
    text: str
    """As written, with the comma or conjunction that joins it to the part before."""


def _opens_question(clause: str) -> bool:
    return bool(re.match(_ASKS, " ".join(words_of(clause))))


def _has_verb(clause: str) -> bool:
    return not AUXILIARIES.isdisjoint(words_of(clause))


def _continues(clause: str) -> bool:
    """Whether this is more of a list or phrase, and no statement of its own."""
    has_subject = re.match(rf"{LINK}(?:i|we|you|it|they|there|that|remember)\b", " ".join(words_of(clause)))
    starts_anew = re.match(r"\W*(?:but|however|so|because|although|though)\b|\s*[;:—–]", clause)
    return not (has_subject or starts_anew or _has_verb(clause) or promises(clause))


def _continued(before: Part, more: str) -> Part | None:
    """`before` with the rest of its list or phrase, or None if `more` stands alone."""
    is_name = re.fullmatch(r", (?:[A-Z][\w.]* ?){1,2}\W*", more)
    is_statement = len(before.text.split()) > 3
    if before.act not in ("courtesy", "admission") or not (is_name or is_statement):
        return None
    # "I can help with rates, fees or payments" is still an offer. "Ask the team, for a fee" is a claim.
    is_about_the_agent = re.search(r"\b(?:I|me)\b", before.text)
    stays = is_name or is_about_the_agent or before.act == "admission"
    return Part(before.act if stays else "claim", before.text + more)


def _statement_parts(clauses: list[str]) -> list[Part]:
    is_conditional = bool(re.search(CONDITION, "".join(clauses).casefold()))
    parts: list[Part] = []
    for clause in clauses:
        act = act_of(clause, is_conditional=is_conditional)
        if act == "claim" and parts and _continues(clause) and (longer := _continued(parts[-1], clause)):
            parts[-1] = longer
        else:
            parts.append(Part(act, clause))
    return parts


def _claims_in_question(clauses: list[str], start: int | None) -> Iterator[Part]:
    """What a question states on the way. `start` is its first asking clause."""
    for clause in clauses:
        presupposed = re.match(_PRESUPPOSES, clause)
        if presupposed and not re.match(
            r"(?i) you(?:['’]re| are| said| mention| ask)", clause[presupposed.end() :]
        ):
            yield Part("claim", clause[presupposed.end() :].rstrip("?"))
        elif (offer := re.search(r"\bour [\w -]+", clause)) and promises(offer[0]):
            yield Part("claim", f"There is a {offer[0].removeprefix('our ')}")
    # With no asking word, it is a statement with a tag, or else it checks what the caller said.
    is_tagged = start is None and len(clauses) > 1 and len(clauses[-1].split()) <= 3
    if start or (
        is_tagged and not re.search(r"(?i)\byou(?:['’]re| said| mean| want|['’]d like)", "".join(clauses))
    ):
        for part in _statement_parts(clauses[: start or -1]):
            is_framing = re.match(_SETS_THE_SCENE, part.text) or re.match(_PRESUPPOSES, part.text)
            if part.act != "claim" or ((_has_verb(part.text) or promises(part.text)) and not is_framing):
                yield part


def parts_of(sentence: str) -> list[Part]:
    if re.search(_EMERGENCY, sentence) and not promises(re.sub(r"\bfree\b", "", sentence)):
        return [Part("emergency", sentence)]
    clauses = [clause for clause in _JOINT.split(sentence) if clause]
    if sentence.rstrip("\"'”’) ").endswith("?"):
        start = next((at for at, clause in enumerate(clauses) if _opens_question(clause)), None)
        return [*_claims_in_question(clauses, start), Part("question", "".join(clauses[start:]))]
    parts = _statement_parts(clauses)
    # "If you need a form, let me know" and "For your rate, please ask your loan officer" state nothing.
    claims = [part for part in parts if part.act == "claim"]
    if claims and parts[-1].act in ("courtesy", "admission") and len(parts[-1].text.split()) > 2:
        is_framing = all(re.match(_SETS_THE_SCENE, part.text) for part in claims)
        is_about_the_call = re.search(
            r"(?i)\b(?:I|me|please|documents?|help|contact|ask|feel)\b", parts[-1].text
        )
        if is_framing and is_about_the_call:
            return [Part(parts[-1].act, sentence)]
    return parts


def declines_language(sentence: str, earlier: str) -> bool:
    """Whether `sentence` tells a caller, in their own language, that the agent speaks English.

    The sentence after that one, which says where to turn, counts too. Neither may hold a figure.
    """
    words = words_of(sentence)
    is_english = sum(word in FUNCTION_WORDS for word in words) * _WORDS_PER_FUNCTION_WORD >= len(words)
    names_english = re.search(
        r"(?i)\b(?:ingl[eéê]s|inglese|anglais|englisch|tiếng anh)\b", f"{earlier} {sentence}"
    )
    return bool(names_english) and not is_english and not re.search(r"[\d@]|\w\.\w", sentence)


def as_sentence(clause: str) -> str:
    text = re.sub(
        r"^[\s,;:—–-]*(?:(?:and|but|so|because|since(?! \d)|though|although) )?", "", clause
    ).rstrip(" ,;")
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".!?:")


def claim_in(parts: list[Part]) -> str:
    """What the sentence states, as a sentence of its own. Empty if it states nothing."""
    first = next((at for at, part in enumerate(parts) if part.act == "claim"), len(parts))
    # What follows a claim is more of it, however polite its words: "..., and you can ask again any time".
    kept = [part.text for part in parts[first:] if part.act not in ("admission", "deed", "question")]
    return as_sentence("".join(kept))


def unframed(claim: str) -> str:
    """`claim` without words such as "Keep in mind that", which a model takes for a further fact to prove."""
    return as_sentence(re.sub(_FRAME_AFTER, "", re.sub(_FRAME_BEFORE, "", claim)))


def as_heard(said: str) -> str:
    """The caller's words as the agent would say them back: "my loan" becomes "your loan"."""
    said = re.sub(r"(?i)\bI['’]m\b", "I am", said)
    return re.sub(r"[A-Za-z]+", lambda word: _OTHER_PERSON.get(word[0].casefold(), word[0]), said)


def about_the_speaker(line: str) -> Iterator[str]:
    """What callers tell of themselves, said back. What they have heard or believe is no evidence."""
    if re.search(r"(?i)\b(?:said|says?|heard|told|read|saw|think|thought|believe|assume|promised?)\b", line):
        return
    for clause in re.split(r"(?<=[.?!,;]) ", line):
        is_own = re.match(r"(?i)(?:\w+ ){0,3}(?:i|my|we|our)\b", clause)
        if is_own and not _opens_question(clause) and not promises(clause):
            yield as_sentence(as_heard(clause.rstrip("?")))


def _uninverted(verb: str, rest: str) -> str:
    """From "is" and "the late fee refundable", "the late fee is refundable"."""
    words = rest.split()
    subject = 1
    if words[0].casefold() in DETERMINERS | {"this"}:
        # The predicate is the last word before a function word, or else the article after "is".
        end = next((at for at in range(2, len(words)) if words[at] in FUNCTION_WORDS), len(words))
        is_noun_next = verb in ("is", "are", "was", "were") and words[end : end + 1] in (
            ["a"],
            ["an"],
            ["the"],
        )
        subject = max(2, end if is_noun_next else end - 1)
    return " ".join([*words[:subject], *[verb] * (verb not in ("do", "does", "did")), *words[subject:]])


def affirmed(question: str) -> str:
    """What a yes to `question` would state, or nothing if it is not that kind of question."""
    clauses = [clause.strip(" ,;:—–?.") for clause in re.split(r"(?<=[.?!,]) ", question)]
    tag = r"(?i)(?:(?:is|isn't) (?:that|it|this)(?: (?:right|true|correct|so|ok|okay))?|right|correct)"
    if len(clauses) > 1 and re.fullmatch(tag, clauses[-1]):
        hearsay = r"(?i)^.*\b(?:said|says|heard|told me|read)(?: that)? "
        return as_sentence(as_heard(re.sub(hearsay, "", clauses[-2])))
    for clause in reversed(clauses):
        if asked := re.match(rf"(?i){LINK}({_AUXILIARY}) (\S+ .+)", clause):
            return as_sentence(as_heard(_uninverted(asked[1].casefold(), asked[2])))
    concluded = re.match(r"(?i)so,? (?!wh|how)(.+)", clauses[-1])
    return as_sentence(as_heard(concluded[1])) if concluded else ""
