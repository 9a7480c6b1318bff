"""What each part of the agent's sentence does: states a fact, asks, is polite, admits, or reports a deed.

A claim is about the world. The other acts are about the call itself: what the agent knows, feels, wants or
can do. They are told apart by their grammar, and whatever is not recognised is a claim.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from voice_agent.english.lexicon import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS, word_set, words_of

Act = Literal["claim", "deed", "question", "admission", "courtesy", "emergency", "yes", "no"]


@dataclass(frozen=True)
class Part:
    act: Act
    text: str
    """As written, with the comma or conjunction that joins it to the part before."""


# Words about talking, helping and feeling. A clause with no others states nothing about an organisation.
_SOCIAL = FUNCTION_WORDS | word_set(
    """hello hi hey goodbye bye welcome please thanks thank sorry apologize apologise apologies apology pardon
    excuse congratulations congrats condolences sympathy sympathies deepest sincere sincerely oh ah well okay
    alright right sure certainly absolutely definitely course indeed actually unfortunately fortunately sadly
    luckily however honestly anyway meanwhile otherwise afraid glad happy pleased pleasure delighted great good
    fine nice wonderful lovely excellent perfect exciting excited fantastic awesome best better luck news
    problem worries worry worried worrying trouble bother inconvenience confusion confusing mistake
    misunderstanding misunderstood patience patient frustrating frustration frustrated stressful stress
    stressed difficult hard tough rough scary scared upset upsetting awful terrible painful pain overwhelming
    overwhelmed disappointing anxious concern concerns concerned understandable understand understanding
    understood appreciate hear heard see know feel feeling feelings felt sound sounds seem seems imagine hope
    hoping wish matter matters care deserve alone safe support loss going go gone get got getting dealing
    help helps helped helping helpful assist assistance try trying look looking check checking find figure
    sort work walk talk talking tell telling told say saying said ask asking asked answer explain clarify
    repeat slow slowly slower mean meant share sharing listen listening call calling reach reaching let let's
    letting need needs want like take taking hold hang wait waiting start begin make makes sense come back
    question questions point thing things situation experience way detail details information summary recap
    example step steps moment second minute time day today evening morning afternoon weekend rest now again
    anytime whenever ready here anything something everything else other further more most much lot very
    really truly completely totally just too all such quick quickly brief short simple bit little few one
    out up off together yourself myself enjoy rush hurry hesitate always still first third fourth fifth finally lastly additionally next general following
    """
)
_AGREES = r"(?:yes|yeah|yep|correct|exactly|that is (?:right|correct|true)|you are (?:right|correct))"
_DENIES = r"(?:no|nope|not (?:yet|at all|quite|exactly|really)|(?:i am afraid|unfortunately|sadly) not)"
_ECHO = (
    rf"(?:you|it|we|they|there|that) (?:(?:sure|certainly|absolutely) )?(?:{'|'.join(sorted(AUXILIARIES))})"
)

_ADVERB = (
    r"(?:(?:\w+ly|just|also|already|now|still|so|very|quite|only|always|then|go ahead and|gone ahead and) )*"
)
_SOURCES = (
    r"(?:documents?|documentation|information|handbook|passages?|materials?|sources?|records?|results?|guides?"
    r"|articles?|search|resources|knowledge base)"
)
_SAYS = r"(?:say|mention|cover|specif|includ|contain|provid|list|address|giv|have|stat|explain|show|tell|answer|go)"
_ADMISSIONS = (
    rf"i (?:am |do |did |could |can |have |was |will |would )?{_ADVERB}(?:not|unable|unsure|no)\b"
    r"(?! (?:think|believe|see why|doubt|recommend|worry|imagine)\b)",
    rf"(?:\w+ ){{0,3}}{_SOURCES}(?: \w+){{0,4}} (?:do|does|did) not {_ADVERB}{_SAYS}",
    rf"(?:\w+ ){{0,3}}{_SOURCES}(?: \w+){{0,3}} (?:only {_SAYS}|{_SAYS}\w* (?:only|no|nothing)\b)",
    r"(?:there is|i see|i found|i find) (?:no (?:\w+ )?(?:information|mention|details?)|nothing)\b",
    r"we do not have (?:\w+ ){0,2}(?:information|details)\b",
    rf".*\b(?:not|nothing)\b.*\b(?:in|by) (?:the|our|my|these) (?:\w+ )?{_SOURCES}(?: i have)?$",
    r".*\b(?:outside|beyond|not something|not anything)\b.*\b(?:i|my)\b",
    r"i (?:can|am able to) only\b|i only (?:have|know|speak|answer|handle|help)\b|i wish i\b",
    r"(?:it|that) (?:is not|does not) (?:say|specif|mention|stated|listed|clear)",
)
# What the agent can do by talking needs no tool.
_TALKING = (
    r"(?:help|assist|check|look|find|found|search|see|tell|told|sa[iy]|explain|answer|give you|gave you|share|read"
    r"|repeat|spell|walk|go|talk|speak|slow|try|tried|need|ask|wait|stay|be\b|been|do my|keep (?:it|that)|hear"
    r"|listen|underst|misund|mishear|mis[sr]|mean|mention|clarif|summar|point|guide|calculat|work|got\b|not\b|hop"
    r"|think|thought|wonder|guess|assum|sum\b|noted|want|like|love|provide (?:\w+ )?information|review|confus)"
)
_DONE = r"(?:\w+ed|sent|put|set|made|paid|taken|given|done|written|let)"
_STATUS = (
    r"(?:(?:pre ?)?(?:approved|qualified)|accepted|denied|declined|booked|enrolled|registered|signed up"
    r"|scheduled|confirmed|locked in|set for)"
)
_DEEDS = (
    rf"i (?:have )?{_ADVERB}(?!{_TALKING}){_DONE}\b",
    rf"i am {_ADVERB}(?!going to|{_TALKING})\w+ing\b",
    rf"(?:i will|i am going to|let me) {_ADVERB}+(?!know|{_TALKING})\w+",
    rf"we (?:have {_ADVERB}(?!{_TALKING}){_DONE}|{_ADVERB}{_DONE} your?)\b",
    rf"you (?:are|have been) {_ADVERB}(?:all )?{_STATUS}\b|you {_ADVERB}qualify\b(?! (?:by|with)\b)",
    rf"(?:your|that|it|the) (?:\w+ ){{0,4}}(?:(?:has|have) {_ADVERB}been|(?:is|are) now) {_ADVERB}{_DONE}\b",
    r"(?:all |it is |that is |consider it )?done$|(?:transferring|connecting) you\b",
)
_CONDITION = r"\b(?:if|once|when|whether|unless|until|after|as long as|provided)\b"
_COURTESIES = (
    rf"i (?:am|would be|will be) {_ADVERB}(?:more than )?(?:sorry|glad|happy|pleased|here|able)"
    r"(?: (?:to|for|about|you|i|if|it)\b(?! (?:hear|say|tell you|report|confirm) (?!you|about|that you|of))|$)",
    rf"(?:so |very )?(?:sorry|happy|glad|thanks|thank you|congratulations|good luck) (?:to {_TALKING}|for|about|on|with)",
    rf"i {_ADVERB}(?:apologi[sz]e|appreciate|understand (?:that )?(?:you|how|why|this|your)|hope|know (?:how|this))",
    rf"(?:i (?:can|could|will|would|am going to)|let me|let's) {_ADVERB}{_TALKING}(?!.* that (?:we|you|the)\b)",
    r"(?:just |please )*(?:let me know|tell me|give me|(?:say|spell|repeat|confirm|provide|share) (?:your|that))",
    r"(?:i need|i (?:just|first) need|what i need)\b|if you (?:can |could )?(?:tell|give) me\b",
    r"i am (?:an?|the|your|\w+'s) (?:\w+ ){0,4}(?:assistant|ai|agent|program|bot)\b",
    rf"(?:that|this|it) {_ADVERB}(?:sounds|must (?:be|have been|feel)) (?:\w+ ){{0,4}}\w+$",
    r"feel free to (?:ask|call|reach|let|tell)|here (?:is|are) (?:\w+ ){0,8}\w+$",
    r"(?:to|so i can) (?:help|check|look|find|answer|give you)\b(?: \w+){0,5}$",
    r"(?:hello|hi|hey|thanks|thank you|welcome (?:to|back)|good (?:morning|afternoon|evening))(?: \w+){1,3}$",
    r"(?:that|it) depends(?: on (?:\w+ ){0,5}\w+)?$",
)
# Sending a caller to someone who knows is no claim, so long as it gives no number or address.
_SOMEONE = r"(?:(?:an?|our|your|the) (?:\w+ ){0,3}?\w+|us|them|they|someone)"
_PURPOSE = r"(?: (?:directly|for|about|to|with|you|who|if)\b(?: \w+){0,8})?$"
_REFERRALS = (
    r"(?:please |you (?:\w+ ){1,4}|i (?:would )?(?:recommend|suggest) (?:that )?(?:you )?"
    r"|it (?:is|would be|may be) (?:best|worth|a good idea) (?:to )?)"
    rf"(?:(?:contact|consult|ask|call)\w*|(?:speak|talk|check|reach|consult)\w* (?:out )?(?:to|with)) {_SOMEONE}"
    + _PURPOSE,
    rf"{_SOMEONE} (?:can|could|will|would|may|should) (?:be (?:able|happy|glad) to )?"
    rf"(?:help|assist|advise|tell|walk|explain|confirm|answer|give you more){_PURPOSE}",
)
EMERGENCY_NUMBER = r"(?<![$€£\d.,-])\b(?:9-?8-?8|9-?1-?1|999|112)\b(?![,.-]?\d|%)"
_EMERGENCY = (
    rf"(?i)\b(?:call|text|dial|ring|phone|contact|reach|lifeline|line)\w*\b[^.?!]{{0,70}}{EMERGENCY_NUMBER}"
)

_ASKS = "|".join(sorted((AUXILIARIES - {"be", "been", "being"}) | QUESTION_WORDS))
# "Did you know that it is free?" tells the caller that it is free.
_PRESUPPOSES = (
    r"(?i)\W*(?:(?:did|do) you (?:know|reali[sz]e)(?! (?:wh|how|if|your|the (?:name|number)))|are you aware"
    r"|have you heard that|since|because|given|now that)\b(?: that\b)?"
)
_JOINT = re.compile(
    r"(?i)(?=[,;:] | ?[—–] ?(?!\d)| - |(?<![,;]) (?:but|because|although|though)\b"
    r"|(?<![,;]) (?:and|so) (?:I|we|you|your|remember)\b)"
)
_LINK = r"(?:(?:and|but|so|or|because|although|though|then|also) )*"


def _matches(patterns: tuple[str, ...], words: str) -> bool:
    return any(re.match(pattern, words) for pattern in patterns)


def _answer_in(words: str) -> Act | None:
    """A bare yes or no, whose meaning is in the caller's question."""
    if re.fullmatch(rf"{_DENIES}|{_ECHO} not", words):
        return "no"
    return "yes" if re.fullmatch(rf"{_AGREES}|{_ECHO}", words) else None


def _act_of(clause: str, is_conditional: bool) -> Act:
    words = re.sub(
        rf"^{_LINK}(?:i am afraid (?!not$)(?:that )?|unfortunately (?!not$))?", "", " ".join(words_of(clause))
    )
    if answer := _answer_in(words):
        return answer
    if _matches(_ADMISSIONS, words):
        return "admission"
    if _matches(_DEEDS, words):
        is_offer = is_conditional and words.startswith(("i will", "i am going"))
        return "courtesy" if is_offer else "claim" if is_conditional else "deed"
    if _matches(_COURTESIES, words) or _is_social(words):
        return "courtesy"
    return "courtesy" if _matches(_REFERRALS, words) and not re.search(r"\d|\w[.@/]\w", clause) else "claim"


def _is_social(words: str) -> bool:
    # "You need to call first" and "We can do that" are made of such words too, yet they state a policy.
    policy = r"(?:you|we|they) (?:\w+ )?(?:need|must|can|can not|should|have to|do not (?:take|need))\b(?!.* (?:help|ask|me)\b)"
    return _SOCIAL.issuperset(words.split()) and not re.match(policy, words)


def _opens_question(clause: str) -> bool:
    return bool(
        re.match(rf"{_LINK}(?:(?:for|in|on|to|by|with|about) )?(?:{_ASKS})\b", " ".join(words_of(clause)))
    )


def _question_parts(clauses: list[str]) -> Iterator[Part]:
    """A question runs from its first asking clause. Statements before that are claims like any other."""
    start = next((n for n, clause in enumerate(clauses) if _opens_question(clause)), None)
    whole = "".join(clauses)
    if presupposed := re.match(_PRESUPPOSES, whole):
        yield Part("claim", "".join(clauses[:start] if start else clauses)[presupposed.end() :].rstrip("?"))
    elif start is None:
        # With no asking word it is a fragment, as in "Anything else?", or it checks what the caller said.
        states = re.search(r"(?i)\b(?:is|are|has|have|will|can|must)\b.*,\s*\w+\?", whole)
        if states and not re.match(r"(?i)\W*(?:\w+\W+){0,3}you(?:['’]re| \w+)", whole):
            yield Part("claim", whole.rpartition(",")[0])
    else:
        for part in _statement_parts(clauses[:start]):
            is_sentence = not AUXILIARIES.isdisjoint(words_of(part.text))
            if part.act != "claim" or (is_sentence and not re.match(rf"(?i)\W*{_CONDITION}", part.text)):
                yield part
    yield Part("question", whole if start is None else "".join(clauses[start:]))


def _continues(clause: str) -> bool:
    """Whether this is more of a list or phrase, and no statement of its own."""
    words = words_of(clause)
    has_subject = re.match(rf"{_LINK}(?:i|we|you|it|they|there|that|remember)\b", " ".join(words))
    starts_anew = re.match(r"\W*(?:but|however|so|because|although|though)\b|\s*[;:—–]", clause)
    return not (has_subject or starts_anew) and AUXILIARIES.isdisjoint(words)


def _statement_parts(clauses: list[str]) -> list[Part]:
    is_conditional = bool(re.search(_CONDITION, "".join(clauses).casefold()))
    parts: list[Part] = []
    for clause in clauses:
        act = _act_of(clause, is_conditional)
        if act == "claim" and parts and _continues(clause):
            before = parts[-1]
            is_statement = len(before.text.split()) > 3
            is_name = re.fullmatch(r", (?:[A-Z][\w.]* ?){1,2}\W*", clause)
            if before.act == "admission" and is_statement or (before.act == "courtesy" and is_name):
                act, clause = before.act, parts.pop().text + clause
            elif before.act == "courtesy" and is_statement:
                # "I can help with rates, fees or payments" is an offer. "Ask the team, for a fee" is not.
                is_offer = re.match(r"(?i)\W*(?:\w+ )?(?:I|let me|tell me|please tell)\b", before.text)
                act = "courtesy" if is_offer else act
                clause = parts.pop().text + clause
        parts.append(Part(act, clause))
    return parts


def parts_of(sentence: str) -> list[Part]:
    if re.search(_EMERGENCY, sentence):
        return [Part("emergency", sentence)]
    clauses = [clause for clause in _JOINT.split(sentence) if clause]
    if re.search(r"\?\W*$", sentence):
        return list(_question_parts(clauses))
    parts = _statement_parts(clauses)
    # "If you need a form, let me know" and "For your rate, ask your loan officer" state nothing.
    opening = rf"(?i)\W*(?:{_CONDITION}|(?:for|to|as for|regarding|based on|according to|from|without)\b)"
    others = [part for part in parts if part.act != "claim" or not re.match(opening, part.text)]
    if others and others[-1].act in ("courtesy", "admission") and len(others[-1].text.split()) > 2:
        return others if all(part.act != "claim" for part in others) and others[-1] is parts[-1] else parts
    return parts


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


def as_heard(said: str) -> str:
    """The caller's words as the agent would say them back: "my loan" becomes "your loan"."""
    said = re.sub(r"(?i)\bI['’]m\b", "I am", said)
    return re.sub(r"[A-Za-z]+", lambda word: _OTHER_PERSON.get(word[0].casefold(), word[0]), said)


def is_about_the_speaker(said: str) -> bool:
    """Whether the caller tells of themselves. What they have heard or believe is no evidence."""
    is_hearsay = re.search(
        r"(?i)\b(?:said|says|heard|told|read|saw|think|thought|believe|assume|promised?)\b", said
    )
    return bool(re.search(r"(?i)\b(?:i|my|we|our)\b", said)) and not is_hearsay and not _opens_question(said)


def affirmed(question: str) -> str:
    """What a yes to `question` would state, or nothing if it is not that kind of question."""
    clauses = [clause.strip(" ,;:—–?.") for clause in re.split(r"(?<=[.?!,]) ", question)]
    tag = r"(?i)(?:(?:is|isn't) (?:that|it|this)(?: (?:right|true|correct|so|ok|okay))?|right|correct)"
    if len(clauses) > 1 and re.fullmatch(tag, clauses[-1]):
        return (
            as_heard(re.sub(r"(?i)^.*\b(?:said|says|heard|told me|read)(?: that)? ", "", clauses[-2])) + "."
        )
    for clause in reversed(clauses):
        inverted = re.match(
            rf"(?i){_LINK}({'|'.join(sorted(AUXILIARIES))}) ((?:(?:an?|the|my|your|this) )?\S+) (.+)", clause
        )
        if inverted:
            verb, subject, rest = inverted.groups()
            verb = "" if verb.casefold() in ("do", "does", "did") else f"{verb.casefold()} "
            return as_heard(f"{subject} {verb}{rest}.")
    so = re.match(r"(?i)so,? (?!wh|how)(.+)", clauses[-1])
    return f"{as_heard(so[1])}." if so else ""
