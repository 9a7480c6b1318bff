"""A name for a passage that can follow "Is that about": from its heading, or else from its own key phrase."""

import re
from collections import Counter
from itertools import groupby, pairwise

from retrieval.examples import without_mark
from retrieval.models.similarity import Similarity
from retrieval.sentences import speakable
from retrieval.types import Passage
from retrieval.words import AUXILIARY, carries_meaning, in_running_text, proper_names

LONGEST_NAME_WORDS = 12
KEY_PHRASES_COMPARED = 8
OPENING_SENTENCES = 3

_QUESTION = re.compile(rf"(?P<asks>(?:wh\w+|how)(?: \w+){{0,3}}? )?(?P<verb>{AUXILIARY}) (?P<rest>.+)", re.I)
_PRONOUN_FIRST = re.compile(r"(I|you|we|they|it|there) (.+)", re.IGNORECASE)
# With no parser, the verb is taken to be "be", or the word before the next determiner.
_NOUN_FIRST = re.compile(r"((?:\S+ ){1,4}?)(be .+|\w+ (?:my|your|the|an?|me) .*)", re.IGNORECASE)
_CALLER = {"i": "you", "i'm": "you're", "me": "you", "my": "your", "mine": "yours", "myself": "yourself"}
_SPEAKER = {"you": "we", "your": "our"}
_NUMBERING = re.compile(r"^(?:(?:step|section|chapter) )?\d+(?:\.\d+)*[.:)] +", re.IGNORECASE)
# A word before a determiner is a verb, unless it is one of the few that are not. Others need no determiner.
_INSTRUCTION = re.compile(
    rf"(?!(?:about|after|all|at|before|during|for|from|if|in|of|on|to|with|wh\w+|how|\w+(?:ing|[^s]s))\b|{AUXILIARY})"
    r"[a-z]+ (?:(?:up|out|for|with) )?(?:the|an?|your|my|if) "
    r"|(?:apply|ask|avoid|choose|compare|find|get|handle|keep|learn|make|manage|prepare|shop for|understand) "
)
_SAYS_NOTHING = re.compile(r"introduction|overview|summary|general|other|notes?|details|background")
_STARTS_AN_OBJECT = re.compile(r"an?|the|your?|[$£€]")
_BEFORE_A_NOUN = {"a", "an", "the", "your", "our", "any", "each", "every", "of", "for", "by", "with", "from"}


def topic_name(similarity: Similarity, passage: Passage) -> str:
    *above, heading = without_mark(passage.heading).split(" > ")
    proper = {word for name in proper_names(passage.text) for word in name.split()}
    name = _from_heading(heading, proper)
    # A title names the opening of a document, but says little of what lies pages below it.
    is_distant_title = not above and passage.position > 1
    if not name or is_distant_title or len(name.split()) > LONGEST_NAME_WORDS:
        return key_phrase(similarity, passage)
    return name


def with_parent(name: str, passage: Passage) -> str:
    """For two topics that would otherwise have one name, such as "fees"."""
    path = without_mark(passage.heading).split(" > ")
    return f"{name} under {path[-2].rstrip('?.:')}" if len(path) > 1 else name


def _from_heading(heading: str, proper: set[str]) -> str:
    heading = _NUMBERING.sub("", heading).strip()
    if heading.isupper() and " " in heading:
        heading = heading.title()
    text = in_running_text(heading.rstrip("?.:! "), proper)
    if heading.endswith("?"):
        return _as_statement(text)
    if heading.endswith("!") or _SAYS_NOTHING.fullmatch(text):
        return ""
    if _INSTRUCTION.match(text):
        return f"how to {_turned_round(text) if re.search(r'\bmy\b', text) else text}"
    if re.match(r"(?:before|after|during|at) ", text):
        return f"what to do {text}"
    return _turned_round(text) if re.search(r"\bI\b|\bmy\b", text) else text


def _as_statement(question: str) -> str:
    """ "How do I cancel PMI" becomes "how to cancel PMI". Nothing, if its grammar is beyond these rules."""
    if condition := re.fullmatch(r"what (?:happens )?(if .+)", question):
        return f"what happens {_turned_round(condition[1])}"
    parts = _QUESTION.fullmatch(question)
    if not parts:  # "What decides my rate" is in the order of a statement already.
        return _turned_round(question) if re.match(r"what|who|which", question) else ""
    asks, verb, rest = (parts["asks"] or "whether").strip(), parts["verb"], parts["rest"]
    subject = _PRONOUN_FIRST.fullmatch(rest)
    if asks == "how" and subject and subject[1] == "I":
        return f"how to {_turned_round(subject[2])}"
    if verb in ("is", "are") and not subject and parts["asks"]:
        if state := re.fullmatch(r"(.+) (due|open|available|ready|\w+ed)", rest):
            return _turned_round(f"{asks} {state[1]} {verb} {state[2]}")
        ending = "" if asks in ("what", "who") else f" {verb}"
        return _turned_round(f"{asks} {rest}{ending}" if ending else rest)
    if verb in ("does", "did"):
        return _without_does(asks, verb, rest)
    if subject := subject or _NOUN_FIRST.fullmatch(rest):
        return _turned_round(f"{asks} {subject[1].strip()} {'' if verb == 'do' else verb} {subject[2]}")
    return ""


def _without_does(asks: str, verb: str, rest: str) -> str:
    """ "how long does it take to close" becomes "how long it takes to close"."""
    clause = re.fullmatch(r"(it \w+)(.*)|(.+?)((?: (?:for|to|up|on|in|with))?)", rest)
    if (
        not clause
        or verb == "did"
        or (re.search(r"\b(?:my|your|the|an?)\b", rest.partition(" ")[2]) and not clause[1])
    ):
        return ""
    up_to_verb, after = (clause[1], clause[2]) if clause[1] else (clause[3], clause[4])
    if up_to_verb.endswith(("s", "sh", "ch", "o", "y", "have")):
        return ""
    return _turned_round(f"{asks} {up_to_verb}s{after}")


def _turned_round(text: str) -> str:
    """A heading speaks as the caller; the agent must speak as itself."""
    swaps = _CALLER | _SPEAKER
    turned = " ".join(swaps.get(word.lower(), word) for word in text.split())
    return re.sub(r"\b(to|for|with|from|contact|call|pay|tell) we\b", r"\1 us", turned).replace(
        "you am", "you are"
    )


def key_phrase(similarity: Similarity, passage: Passage) -> str:
    """The run of meaningful words that is most like the passage, among those that are likely to be nouns."""
    texts = [each.text for each in speakable(passage)] or [passage.text]
    proper = {word for name in proper_names(passage.text) for word in name.split()}
    counts: Counter[str] = Counter()
    for place, text in enumerate(texts):
        for phrase in _noun_phrases(in_running_text(text, proper)):
            counts[phrase] += len(phrase.split()) + 2 * (place == 0)
    likely = [phrase for phrase, _ in counts.most_common(KEY_PHRASES_COMPARED)]
    # A phrase that goes on from another of several words has usually run past its noun.
    stems = tuple(f"{phrase} " for phrase in likely if " " in phrase.removeprefix("the "))
    phrases = [phrase for phrase in likely if not phrase.startswith(stems)]
    if not phrases:
        return " ".join(texts[0].split()[:6]).rstrip(".,;:")
    return phrases[int(similarity.each(" ".join(texts[:OPENING_SENTENCES]), phrases).argmax())]


def _noun_phrases(sentence: str) -> list[str]:
    """Runs that open a sentence or follow a determiner or preposition, cut before a likely verb."""
    phrases, before = [], ["of"]
    tokens = re.findall(r"[\w'’()-]+|[^\w\s]", sentence)
    groups = groupby(tokens, lambda token: token[0].isalpha() and carries_meaning(token))
    runs = [(is_run, list(group)) for is_run, group in groups]
    for (is_run, words), (_, after) in pairwise([*runs, (False, ["."])]):
        if is_run and before[-1] in _BEFORE_A_NOUN:
            ends_in_verb = len(words) > 1 and _STARTS_AN_OBJECT.fullmatch(after[0])
            article = "the " if before[-1] in ("a", "an", "the") else ""
            phrases.append(article + " ".join(_up_to_verb(words[:-1] if ends_in_verb else words)[:4]))
        before = words
    return phrases


def _up_to_verb(words: list[str]) -> list[str]:
    """A plural ends a noun phrase. A later word that is a modal, or ends in "ed" or "ly", is past its end."""
    for place, word in enumerate(words):
        if place and re.fullmatch(rf"{AUXILIARY}|cannot|\w{{3,}}(?:ed|ly)", word):
            return words[:place]
        if re.search(r"[^su]s$", word):
            return words[:place] if 0 < place < len(words) - 1 else words[: place + 1]
    return words
