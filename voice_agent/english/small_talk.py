"""Utterances that need no search."""

import re
from enum import StrEnum

from voice_agent.english.lexicon import AUXILIARIES, FUNCTION_WORDS, is_filler, word_set, words_of


class Intent(StrEnum):
    """In order of precedence: "okay, thanks, bye" is a goodbye."""

    REPEAT = "repeat"
    SOURCE = "source"
    IDENTITY = "identity"
    PRESENCE = "presence"
    GOODBYE = "goodbye"
    STOP = "stop"
    HOW_ARE_YOU = "how_are_you"
    THANKS = "thanks"
    GREETING = "greeting"
    ACKNOWLEDGEMENT = "acknowledgement"


_LONGEST = 24
_THAT = r"(?:that|this|it)"
_SAID = (
    rf"(?:{_THAT}|you|yourself|what you (?:just )?said|(?:that|the|your) (?:last |previous )?"
    r"(?:part|bit|thing|answer|sentence|response|statement|question|one))"
)
_AGAIN = r"(?:again|once more|once again|one more time)"
_MOMENT = r"(?:a|one) (?:second|sec|moment|minute)"
_BEING = (
    r"(?:an? )?(?:(?:real|live|actual) )?(?:ai|(?:ro|chat ?)?bot|computer"
    r"(?:(?: generated)? (?:program|voice))?|machine|recording|human(?: being)?|person|real|alive"
    r"|automated(?: system)?)"
)
_TOPICS = r"what(?: else| (?:(?:kinds?|sorts?|types?) of )?(?:things|questions|topics|subjects|stuff|areas))?"
_PRAISE = (
    r"(?:(?:very|really|so|super|most) )?(?:good|great|nice|helpful|useful|perfect|fine|clear|lovely"
    r"|wonderful|excellent|awesome|cool|interesting|kind)"
)

# Words are as `words_of` gives them: lower case, with contractions written out.
_PHRASES = {
    Intent.REPEAT: (
        rf"repeat(?: {_SAID})?(?: {_AGAIN})?",
        rf"(?:say|read|tell me|go over|run through)(?: {_SAID})? {_AGAIN}",
        rf"(?:come )?{_AGAIN}|(?:i beg your )?pardon(?: me)?",
        rf"what (?:did you(?: just)? say|you(?: just)? said|was {_SAID}|were you saying)(?: {_AGAIN})?",
        rf"i (?:(?:did|could) not (?:quite )?(?:hear|catch|get|understand)|can not hear|missed) {_SAID}",
        rf"hear {_SAID} {_AGAIN}",
    ),
    Intent.SOURCE: (
        rf"where (?:does it say|it says|do they say) (?:{_THAT}|so)",
        rf"where (?:did|do|are) you (?:get|getting|find|read|see|seeing) {_THAT}(?: information| answer)?"
        r"(?: from)?",
        rf"(?:where|(?:what|which) (?:document|page|section|file|source)) (?:is {_THAT}|{_THAT} is"
        rf"|(?:does |did )?{_THAT} (?:comes?|came))(?: information)? (?:from|written|stated|documented)",
        rf"(?:what|which) (?:document|page|section|file|source)(?: (?:is|was) {_THAT}(?: in| on)?"
        rf"| says (?:{_THAT}|so))?",
        r"(?:what (?:is|are|was) |cite |give me |show me |do you have )?(?:your|the|a) "
        rf"(?:source|reference|citation)s?(?: (?:for|of|on) {_THAT})?",
        rf"how do you know(?: {_THAT})?|says who|according to (?:what|whom?)|sources?"
        rf"|what is {_THAT} based on",
    ),
    Intent.IDENTITY: (
        r"(?:are you|you are|your|you be|is this|this is|is your voice|(?:am i|i am) (?:talking|speaking"
        rf"|chatting) (?:to|with))(?: really| actually| just)? {_BEING}(?: or (?:are you |are )?"
        rf"(?:{_BEING}|not))?(?: are not you)?",
        r"(?:who|what) (?:are you|you are)|who is this|who (?:am i|i am) (?:talking|speaking) (?:to|with)",
        r"(?:what is |do you have |give me )?(?:your|a) (?:first |full |real )?name|what your name is"
        r"|what (?:are you|you are) called",
        r"what (?:(?:do|can|should) i|i (?:can|should)|to) call you|introduce yourself|about yourself",
        r"(?:who|(?:what|which) company) (?:made|built|created|programmed|designed|developed|invented"
        r"|owns) you",
        r"who (?:is|was) your (?:maker|creator|developer|programmer|boss)|(?:whom?|what company) "
        r"(?:do )?you work for",
        r"what (?:would|do) you (?:like|want|prefer) (?:me to call you|to be called)",
        rf"{_TOPICS} (?:can you|you can|do you|are you able to|you are able to) "
        r"(?:do|answer|know(?: about| how to do)?|(?:help|assist)(?: me)? with|tell me about|talk about)",
        rf"{_TOPICS} (?:can i|i can|should i|may i) ask(?: you)?(?: about)?",
        r"how (?:can you|you can) help(?: me)?|what are your (?:capabilities|skills)|help(?: me)?",
    ),
    Intent.PRESENCE: (
        r"(?:can|do) you (?:still )?hear me(?: okay)?|you can hear me|are you (?:still )?"
        r"(?:listening|with me)",
        r"(?:(?:are )?you|(?:is )?any(?:one|body)) (?:still )?(?:there|here)|still there",
        r"is (?:this|it)(?: thing)? (?:on|working)|testing(?: testing)*(?: one two(?: three)?| 1 2(?: 3)?)?",
    ),
    Intent.GOODBYE: (
        r"(?:good ?)?bye(?: for)?|good ?night|farewell|take care|so long|adios|ciao",
        r"(?:i will )?(?:see|catch|talk to|speak to) (?:you|ya) (?:later|soon|around|next time)"
        r"|see (?:you|ya)",
        r"(?:have a (?:good|great|nice|lovely|wonderful)|enjoy your) (?:day|one|night|evening|afternoon"
        r"|weekend)",
        r"(?:that is|that will be|that would be|that was) (?:all|everything)(?: i (?:need|needed|wanted)"
        r"(?: to know)?)?(?: for (?:now|today))?",
        r"(?:no|nope) that is it|that is it for (?:now|today)|nothing else|(?:i have )?no "
        r"(?:more|other|further) questions",
        r"(?:i am|we are) (?:all )?(?:done|finished|all set)|i (?:have |need |have got |got )(?:to )?"
        r"(?:go|run)|i gotta go",
        r"(?:hang up|end (?:the|this) call)",
        rf"(?:it was |it has been |i )?(?:{_PRAISE}|a pleasure|enjoyed) (?:talking|speaking|chatting"
        r"|seeing you|(?:to )?(?:talk|speak|chat))(?: (?:to|with) you)?",
    ),
    Intent.STOP: (
        rf"(?:you can )?(?:stop|pause)(?: {_THAT}| talking| speaking| there| right there)?",
        r"(?:you can )?(?:cancel|ignore|scratch|skip) (?:that|(?:that|the|my) last (?:question|request"
        r"|one))|cancel|abort",
        r"stop what you are (?:doing|saying)",
        rf"(?:wait|hold on|hang on|just|give me)(?: for| just)? {_MOMENT}|{_MOMENT}|wait|hold on|hang on",
        rf"never ?mind(?: {_THAT})?|forget (?:about )?{_THAT}|(?:be )?quiet|shut up|hush|silence|sh+",
        r"(?:that is )?enough|let me (?:think|check|see)",
    ),
    Intent.HOW_ARE_YOU: (
        r"how (?:are you|you are|have you been|are things|is (?:it|everything|your day|life))"
        r"(?: doing| feeling| going)?",
        r"how do you do|what is (?:up|new)|are you (?:doing )?(?:okay|well|alright|all right)",
    ),
    Intent.THANKS: (
        r"(?:many )?(?:thanks|thank you)(?: (?:ever )?(?:so|very) much| a (?:lot|bunch|million|ton)"
        r"| kindly)?(?: again| anyway)?"
        rf"(?: for (?:{_THAT}|everything|helping(?: me)?(?: out)?|trying|explaining|answering|(?:all )?"
        r"(?:your|the|that|this) (?:help|time|assistance|answers?|info|information|reply|response"
        r"|explanation)))?",
        rf"(?:i )?(?:really |do )?appreciate (?:{_THAT}|you|(?:your|the) (?:help|time|assistance))"
        r"|much (?:appreciated|obliged)|cheers",
        r"i am (?:very |so )?(?:grateful|thankful)|you have been (?:a (?:great|big) help"
        r"|(?:very |so )?helpful)",
        rf"{_THAT} (?:really )?(?:helps|helped)(?: a lot)?",
    ),
    Intent.GREETING: (
        r"(?:hi|hello|hey|hiya|howdy|greetings|yo|hola)(?: there| again)?|(?:good )?(?:morning|afternoon"
        r"|evening)",
        r"good day|(?:nice|pleased) to meet you",
        r"i (?:have|have got|got|had) (?:a|another|one more|some|a few) (?:quick )?questions?"
        r"|(?:can|may|could) i ask (?:you )?(?:a question|something)",
        r"i need (?:some |your )?help",
    ),
    Intent.ACKNOWLEDGEMENT: (
        r"yes|yeah|yep|yup|no|nope|okay|alright|all right|right|sure|correct|exactly|affirmative|certainly"
        r"|absolutely|definitely|indeed|wow",
        rf"(?:(?:{_THAT} (?:is|was|sounds)|sounds) )?(?:{_PRAISE}|right|true|correct|okay)",
        r"(?:i )?(?:see|got it|get it|understand|agree)|gotcha|understood|(?:that )?makes sense"
        r"|good to know|fair enough|of course|you are right|will do",
    ),
}
# May surround a phrase, and means nothing alone.
_PADDING = (
    r"please|oh|well|so|and|but|then|now|today|just|actually|sorry|i am sorry|excuse me|sir|ma'am|ai"
    r"|assistant|for me|to me|i think|i guess",
    r"(?:can|could|would|will|may) you|(?:can|could|may) i(?: ask| know)?|tell me|let me know|do you know"
    r"|if|whether",
    r"i (?:want|need|would like)(?: you)? to(?: know)?|(?:more |a bit |a little )?(?:slowly|slower|louder)",
)
# Failing a known phrase: a telling word, in an utterance with no word that could be a topic.
_CUES = {
    Intent.REPEAT: r"\brepeat\b|\b(?:say|said|hear|saying)\b.* (?:again|more time)|^what .*\byou (?:just )?"
    r"(?:said|say)$",
    Intent.IDENTITY: (
        r"\b(?:are you|you are|you an?|yourself)\b.* (?:ai|bot|robot|human|person|computer|machine|real)\b"
        r"|\byour (?:first |full |real )?(?:name|maker|creator|skills|abilities|capabilities)"
        r"|\b(?:call|address|refer to) you$"
        r"|\byou (?:be )?(?:called|named|go by)|^(?!.*\b(?:it|that|this|you need)\b)(?=.*\byou\b)"
        r"(?=.*\b(?:who|whom|company)\b.* (?:made|built|created|programmed|designed|invented|wrote)\b"
        r"|.*\b(?:things|subjects|topics|(?:kinds?|types?|sorts?) of questions|capable)\b)"
    ),
    Intent.GOODBYE: r"\b(?:bye|goodbye|farewell)\b",
    Intent.THANKS: r"^(?!.*\b(?:what|how|why|who|which|and|after|before|if|but|not|more|else|need|want|tell"
    r"|questions?)\b).*\b(?:thanks?|thankful|grateful|appreciated?)\b",
}
_NO_TOPIC = (FUNCTION_WORDS - {"where", "when", "why"}) | word_set(
    """please sorry okay oh well just really actually very much many lot all more else now today later again
    time one last ever everything something things kind kinds type types sort sorts subjects topics areas
    questions question answer answers information info say said saying hear tell told know let like want
    need able capable give given gave help helped helping helpful assist assistance ask asked talk talking
    speak speaking chat chatting conversation good great nice glad happy pleasure fun kindly familiar
    knowledge repeat thank thanks thankful grateful appreciate appreciated bye goodbye farewell go got
    yourself ai bot robot human person computer machine real true live name first full call called named
    address refer company made built created programmed designed invented wrote maker creator skills
    abilities capabilities doing done making taking"""
)
_LEADS_ON = (
    r"\b(?:and(?: then| now)?|but|(?<!say )(?<!says )so|if|whether|i|just|to know|tell me"
    r"|(?:can|could|would|will) you(?: please)?)$"
)
_LISTENING = r"m+h*m+|m+h+|h+m+|u+h+u+h+|huh|a+ha+|o+h+|o+"
_AGREEING = (
    r"y(?:es|eah?|ep|up|a|ah|eh)|(?:m+)?kay|okay|al+ ?right|right|sure|i see|(?:i )?got it|gotcha|cool"
    r"|great|good|nice"
    r"|fine|wow|true|exactly|understood|interesting|perfect|(?:that )?makes sense|go on|of course|hum"
)


def intent(text: str) -> Intent | None:
    """What `text` asks for, if the whole of it is small talk. "Hi, what is escrow?" is a question."""
    if len(text) > _LONGEST * 12:
        return None
    heard = words_of(text)
    words = [word for word in heard if not is_filler(word) and word != "huh"]
    if words in (["what"], ["sorry"], ["sorry", "what"], ["excuse", "me"]) or heard == ["huh"]:
        return Intent.REPEAT
    if len(words) > _LONGEST or re.search(_LEADS_ON, " ".join(words)):
        return None
    phrases = [(kind, re.compile("|".join(forms))) for kind, forms in [*_PHRASES.items(), (None, _PADDING)]]
    # For each number of leading words that phrases can cover, the intents of the first such covering.
    covered: dict[int, set[Intent | None]] = {0: set()}
    for start in range(len(words)):
        if start not in covered:
            continue
        for end in range(start + 1, len(words) + 1):
            said = " ".join(words[start:end])
            for kind, phrase in phrases:
                if end not in covered and phrase.fullmatch(said):
                    covered[end] = covered[start] | {kind}
    found = covered.get(len(words), set())
    if kind := next((kind for kind in Intent if kind in found), None) or _cued(words):
        return kind
    return Intent.ACKNOWLEDGEMENT if is_backchannel(text) else None


def _cued(words: list[str]) -> Intent | None:
    said = " ".join(words)
    if not _NO_TOPIC.issuperset(words):
        return None
    kind = next((kind for kind, cue in _CUES.items() if re.search(cue, said)), None)
    # "Thanks, can I do that?" and "do I have to repeat it?" ask about what went before.
    follows_up = re.search(rf"\b(?:{'|'.join(AUXILIARIES)}) (?:i|we|it|that|this|they|there)\b", said)
    asks_of_us = kind == Intent.THANKS and re.search(r"\b(?:can|could|would|will|do) you\b", said)
    return None if asks_of_us or (follows_up and not said.endswith(" you")) else kind


def is_backchannel(text: str) -> bool:
    """Whether `text` only shows that the caller is listening, so that the answer should go on."""
    words = words_of(text)
    if not 0 < len(words) <= 6 or re.search(r"(?i)\b(?:uh.uh|uh.oh|mm.mm)\b|^\W*huh\W*$", text):
        return False
    said = "".join(f"{word} " for word in words if not (is_filler(word) or re.fullmatch(_LISTENING, word)))
    return re.fullmatch(rf"(?:(?:{_AGREEING}) )*", said) is not None
