"""Says a sentence another way, as a model would, so that the check has real work to do."""

import re

SYNONYMS = {
    "may be able to": "might be able to",
    "is required to": "has to",
    "are required to": "have to",
    "you should": "it's best to",
    "you will": "you'll",
    "you are": "you're",
    "do not": "don't",
    "does not": "doesn't",
    "cannot": "can't",
    "for example": "for instance",
    "generally": "usually",
    "typically": "normally",
    "usually": "normally",
    "contact": "get in touch with",
    "receive": "get",
    "obtain": "get",
    "provide": "give",
    "request": "ask for",
    "allows": "lets",
    "make sure": "be sure",
    "information": "details",
    "however": "but",
    "because": "since",
    "often": "frequently",
    "also": "additionally",
    "about": "regarding",
    "need to": "have to",
    "want to": "would like to",
    "many": "a lot of",
    "some": "certain",
}
FRAMES = (
    "It turns out that {}",
    "The way it works is that {}",
    "What matters is that {}",
    "{} as things stand",
)
_SYNONYM = re.compile(rf"\b(?:{'|'.join(SYNONYMS)})\b(?! [$\d])", re.IGNORECASE)


def reworded(sentence, draw):
    """Other words, the clauses in another order and, where little has changed, a frame. Figures stay."""
    said = re.sub(r" \([^)]*\)", "", sentence.removesuffix("."))
    said = said if said[1].isupper() else said[0].lower() + said[1:]
    said, changes = _SYNONYM.subn(lambda found: SYNONYMS[found[0].lower()], said)
    if fronted := re.fullmatch(r"((?:if|when|once|after|before|unless) [^,]+), ([^,]+, [^,]+)", said):
        said, changes = f"{fronted[2]} {fronted[1]}", changes + 1
    if changes < 2:
        said = draw.choice(FRAMES).format(said)
    return f"{said[0].upper()}{said[1:]}."
