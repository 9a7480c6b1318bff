"""What one clause of the agent's does: states a fact, is polite, admits a limit, or reports a deed.

A claim is about the world. The other acts are about the call: what the agent knows, feels, wants or has done.
They are told apart by grammar, and whatever is not recognised is a claim. Neither sentence embeddings nor the
entailment model could tell a kind remark from a made-up policy.
"""

import re
from typing import Literal

from voice_agent.english.lexicon import AUXILIARIES, FUNCTION_WORDS, word_set, words_of

Act = Literal["claim", "deed", "question", "admission", "courtesy", "emergency", "yes", "no"]

# The patterns read the output of `words_of`: lower case, no punctuation, contractions written out.
LINK = r"(?:(?:and|but|so|or|because|although|though|then|also) )*"
CONDITION = r"\b(?:if|once|when|whether|unless|until|after|as long as|provided)\b"
_ADVERB = r"(?:(?:\w+ly|just|also|already|now|still|so|very|quite|always|then|(?:go|gone|went) ahead and) )*+"

# Words about feelings and manners, and then about talking and time, which only go along with those.
_FEELING = word_set(
    """hello hi hey goodbye bye welcome thanks thank sorry apologize apologise apologies apology pardon
    congratulations congrats condolences sympathy sympathies glad happy pleased pleasure delighted nice
    wonderful lovely exciting excited fantastic awesome luck wishes enjoy worries worried worrying trouble
    inconvenience confusion confusing mistake misunderstanding patience patient frustrating frustration
    frustrated stressful stress stressed difficult tough rough scary scared upset upsetting awful
    terrible painful overwhelming overwhelmed disappointing anxious understandable appreciate feel feeling
    feelings hope heart breath deserve alone safety loved grief shame brave hesitate bear"""
)
_SOCIAL = (
    FUNCTION_WORDS
    | _FEELING
    | word_set(
        """please excuse deepest sincere sincerely oh ah well okay alright right sure certainly absolutely
        definitely course indeed actually unfortunately fortunately sadly luckily however honestly anyway
        meanwhile otherwise afraid great good fine excellent perfect best better news problem worry bother
        misunderstood concern concerned understand understanding understood hear heard see know felt sound
        sounds seem seems imagine hoping wish matter matters care support going go goes gone get got getting
        doing dealing help helps helped helping helpful assist assistance available try trying look looking
        check checking find figure sort work walk talk talking tell telling told say saying said ask asking
        asked answer explain clarify repeat slow slowly slower mean meant share sharing listen listening call
        calling reach reaching let let's letting need needs want like take taking hold hang wait waiting start
        begin make makes sense come comes back ahead question questions point thing things situation
        experience way ways options detail details information summary recap example step steps moment time
        day today evening morning afternoon weekend rest now again anytime whenever ready here anything
        something someone anyone people everything else other further more most much many lot very really
        truly completely
        totally just too all such quick quickly brief short simple bit little few several out up off together
        yourself myself rush hurry still first second third fourth fifth finally lastly additionally next
        general following usually generally typically one hard easy fair safe loss"""
    )
)
# No polite form of words excuses a promise.
_PROMISES = (
    r"\b(?:(?<!feel )free|waiv\w+|forgiv\w+|refund\w*|reimburs\w+|guarantee\w*|approved|qualify|eligible"
    r"|allowed|skip|erase|discount\w*|on us|no (?:fees?|charge|cost|penalty|interest))\b"
)
_OPEN_MATTER = r"\b(?:whether|if|what|which|how|when|who|about|with|on)\b"
# "You need to call first" and "We can do that" have only social words, yet they state a policy.
_POLICY = (
    r"\b(?:you|we|they) (?:\w+ )?(?:need|must|can|should|have to|do not)\b"
    r"(?!.* (?:help|ask|me|alone|worry|anything|else|do)\b|$)"
    r"|^it (?:only )?takes\b|^we can do\b"
)

_AGREES = r"(?:yes|yeah|yep|correct|exactly|that is (?:right|correct|true)|you are (?:right|correct))"
_DENIES = (
    r"(?:no|nope|not (?:yet|at all|quite|exactly|really|right now|at the moment)"
    r"|(?:i am afraid|unfortunately|sadly) not)"
)
_ECHO = rf"(?:you|it|we|they|there|that) {_ADVERB}(?:{'|'.join(sorted(AUXILIARIES))})"

_SOURCES = (
    r"(?:documents?|documentation|information|handbook|passages?|materials?|sources?|records?|results?"
    r"|guides?|articles?|search|resources|knowledge base)"
)
_SAYS = r"(?:say|mention|cover|specif|includ|contain|provid|list|address|giv|stat|explain|show|tell|answer)"
_ADMISSIONS = (
    rf"i {_ADVERB}(?:can|could) {_ADVERB}not (?!believe|imagine|see why)",
    rf"i (?:am|was|will|would) {_ADVERB}(?:not {_ADVERB}(?:be )?|un)"
    r"(?:able|sure|certain|aware|allowed|permitted|authori[sz]ed|know|seeing|finding|familiar|equipped)",
    rf"i {_ADVERB}(?:(?:do|did) {_ADVERB}not {_ADVERB}(?:know|have|see|find|speak|handle)|have (?:no|not))\b",
    r"i (?:can only|am only able|am able to only|only (?:have|know|speak|answer|handle|help)|wish i)\b",
    rf"(?:\w+ ){{0,3}}{_SOURCES}(?: \w+){{0,4}} (?:do|does|did) not {_ADVERB}(?:{_SAYS}|have (?!to)|go into)",
    rf"(?:\w+ ){{0,3}}{_SOURCES}(?: \w+){{0,3}} (?:only {_SAYS}|{_SAYS}\w* (?:only|no|nothing)\b)",
    r"(?:(?:there is|i see|i found|we have) no|we do not have) (?:\w+ ){0,2}"
    r"(?:information|mention|details)\b",
    r"i (?:see|found) nothing\b",
    rf".*\b(?:not|nothing)\b.*\b(?:in|by) (?:the|our|my|these) (?:\w+ )?{_SOURCES}"
    r"(?: i have)?(?: about .*)?$",
    r"(?:that|this|it) is .*\b(?:outside|beyond|not something|not anything)\b.*\b(?:i|my)\b",
    r"(?:it|that) (?:is not|does not) (?:say|specif|mention|stated|listed|clear)",
)

# What the agent does by talking needs no tool.
_TALKING = (
    r"(?:help|assist|check|look|pull|find|found|search|see|tell|told|sa[iy]|explain|answer|give you|gave you"
    r"|share|read|repeat|spell|walk|go\b|talk|speak|slow|try|tried|need|ask|wait|stay|be\b|been|do my|doing"
    r"|keep (?:it|that)|hear|listen|underst|misund|mis[hsr]|mean|mention|clarif|summar|point|guide|calculat"
    r"|work|not\b|hop|think|thought|wonder|guess|assum|sum\b|noted|want|like|love|review|confus|feel"
    r"|make sure|break|take a (?:look|moment)|get (?:that|you the)|run the|double check"
    r"|provide (?:\w+ )?information)"
)
_DONE = r"(?:\w+ed|sent|put|(?:re)?set|made|paid|taken|given|done|written|\w*frozen|withdrawn|let|got you)"
_STATUS = (
    r"(?:(?:pre ?)?(?:approved|qualified)|accepted|denied|declined|booked|enrolled|registered|signed up"
    r"|scheduled|confirmed|locked in|set for)"
)
_DEEDS = (
    rf"i (?:have )?{_ADVERB}(?!{_TALKING}){_DONE}\b",
    rf"i am {_ADVERB}(?!going to|{_TALKING})\w+ing\b",
    rf"(?:i will|i am going to|let me) {_ADVERB}(?!know|{_TALKING})\w+",
    rf"we (?:have {_ADVERB}(?!{_TALKING}){_DONE}|{_ADVERB}{_DONE} your?)\b",
    rf"we will {_ADVERB}(?!{_TALKING})\w+ (?:care of )?(?:it|that|this)(?: out| for you| right away)*$",
    rf"you (?:are|have been) {_ADVERB}(?:all )?{_STATUS}\b|you {_ADVERB}qualify\b(?! (?:by|with)\b)",
    rf"(?:your|that|it|the) (?:\w+ ){{0,4}}(?:has|have|is) {_ADVERB}been {_ADVERB}{_DONE}\b",
    rf"your (?:\w+ ){{1,4}}(?:is|are) now {_DONE}\b",
    r"(?:all |it is |that is |consider it )?done$|(?:transferring|connecting) you\b",
)

_COURTESIES = (
    rf"i (?:am|would be|will be) {_ADVERB}(?:more than )?(?:sorry|glad|happy|pleased|here|able)"
    r"(?: (?:to|for|about|you|your|i|if|it|this|that (?:you|i|this|it|happened))\b"
    r"(?! (?:say|report|confirm))|$)",
    rf"{_ADVERB}(?:sorry|happy|glad|thanks|thank you|congratulations|(?:good|best of) luck)"
    rf" (?:to {_TALKING}|for|about|on|with)",
    rf"i {_ADVERB}(?:apologi[sz]e|appreciate|hope"
    r"|(?:understand|know|realize) (?:that )?(?:you|how|why|this))",
    r"i (?:did|do) not (?:quite )?(?:catch|understand|hear|follow|get)\b|i am not an? ",
    rf"(?:i (?:can|could|will|would|am going to)|let me|let's) {_ADVERB}{_TALKING}"
    r"(?!\w* (?:you )?(?:that )?(?:the|your|we|it|there)\b(?: \w+){0,3} (?:is|are|will|has|can)\b)",
    r"i can (?:also )?(?:transfer|connect|put) you\b|i can (?:also )?take (?:a|your) message",
    r"(?:just |please )*(?:let me know|(?:tell|give|read) me|(?:say|spell|repeat|confirm) (?:your|that))",
    r"please (?:provide|share)\b|i (?:just |first )?need\b|if you (?:can |could )?(?:tell|give) me\b",
    r"i am (?:an?|the|your|\w+'s) (?:\w+ ){0,4}(?:assistant|ai|agent|program|bot)\b",
    rf"(?:that|this|it) {_ADVERB}(?:sounds|must (?:be|have been|feel)) (?:\w+ ){{0,4}}\w+$",
    r"feel free to (?:ask|call|reach|let|tell)|here (?:is|are) (?:\w+ ){0,8}\w+$",
    r"(?:to|so i can) (?:help|check|look|find|answer|give you)\b(?: \w+){0,5}$",
    r"(?:hello|hi|hey|thanks|thank you|welcome (?:to|back)|good (?:morning|afternoon|evening))(?: \w+){1,3}$",
    r"(?:that|it) depends(?: on (?:\w+ ){0,12}\w+)?$",
    rf"(?:that|this) is {_ADVERB}(?!pend|process|miss|ongo)\w{{3,}}ing$",
    r"(?:there (?:are|(?:could|may) be)|you (?:have|need)) (?:two|three|four|five|six|a few|several"
    r"|a couple of) (?:\w+ )?(?:steps|things|options|ways|reasons|causes|choices)"
    r"(?: (?:to|for) \w+(?: \w+)?)?$",
)

# Sending a caller to someone who knows is no claim, so long as it gives no number or address.
_SOMEONE = r"(?:(?:an?|our|your|the) (?:\w+ ){0,3}?\w+|us|them|they|someone)"
_PURPOSE = r"(?: (?:directly|for|about|to|with|you|who|if)\b(?: \w+){0,8})?$"
_REFERRALS = (
    r"(?:please |you (?:\w+ ){1,4}|i (?:would )?(?:recommend|suggest) (?:that )?(?:you )?"
    r"|it (?:is|would be|may be) (?:best|worth|a good idea) (?:to )?)"
    r"(?:(?:contact|consult|ask|call)\w*|(?:speak|talk|check|reach|consult)\w* (?:out )?(?:to|with)) "
    + _SOMEONE
    + _PURPOSE,
    rf"{_SOMEONE} (?:can|could|will|would|may|should) (?:be (?:able|happy|glad) to )?"
    rf"(?:help|assist|advise|tell|walk|explain|confirm|answer|give you more){_PURPOSE}",
    rf"{_SOMEONE} (?:is|are|would be) the (?:best|right) (?:place|person|people|ones?) to \w+{_PURPOSE}",
)


def _matches(patterns: tuple[str, ...], words: str) -> bool:
    return any(re.match(pattern, words) for pattern in patterns)


def promises(text: str) -> bool:
    """Whether `text` holds out something of value, as "waived" does and "whether it is waived" does not."""
    words = " ".join(words_of(text))
    promise = re.search(_PROMISES, words)
    return bool(promise) and not re.search(_OPEN_MATTER, words[: promise.start() if promise else 0])


def _is_social(words: str) -> bool:
    """Only social words, or a word of feeling with at most two others: "Losing a parent is never easy"."""
    strays = [word for word in words.split() if word not in _SOCIAL]
    if re.search(_POLICY, words) or any(not word.isalpha() for word in strays):
        return False
    return len(strays) <= (0 if _FEELING.isdisjoint(words.split()) else 2)


def act_of(clause: str, *, is_conditional: bool = False) -> Act:
    """`is_conditional` is whether its sentence has an "if" or a "once", under which nothing is yet done."""
    softener = r"(?:(?:i am afraid(?: that)?|unfortunately) (?!not$))?"
    words = re.sub(rf"^{LINK}{softener}", "", " ".join(words_of(clause)))
    if re.fullmatch(rf"{_DENIES}|{_ECHO} not", words):
        return "no"
    if re.fullmatch(rf"{_AGREES}|{_ECHO}", words):
        return "yes"
    if _matches(_ADMISSIONS, words):
        return "admission"
    if _matches(_DEEDS, words) and not is_conditional:
        return "deed"
    is_offer = is_conditional and words.startswith(("i will", "i am going"))
    is_referral = _matches(_REFERRALS, words) and not re.search(r"\d|\w[.@/]\w", clause)
    is_polite = is_offer or is_referral or _matches(_COURTESIES, words) or _is_social(words)
    return "courtesy" if is_polite and not promises(clause) else "claim"
