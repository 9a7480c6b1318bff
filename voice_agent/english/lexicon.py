"""The closed classes of English words, and the one way an utterance is cut into words."""

import re


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | word_set("my your our their its his every each any some another whose")
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below beside between beyond by
    despite during except for from in including inside into near of on onto over per regarding since than
    through throughout to toward towards under until upon versus via with within without"""
)
CONJUNCTIONS = word_set("and or but nor because if unless although though while whether so whereas")
AUXILIARIES = word_set(
    "am is are was were be been being do does did have has had can could may might must shall should will"
    " would"
)
QUESTION_WORDS = word_set("what when where which who whom whose why how")
SUBJECTS = word_set("i you he she it we they there")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | AUXILIARIES
    | QUESTION_WORDS
    | SUBJECTS
    | word_set("this that these those not no then also me us them")
)

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_COMMON_DOMAINS = "com|org|gov|net|edu|mil|info|io|ai|co|us|uk|ca|eu|app|dev|example"
# Any other ending counts too, unless it looks like a sentence that lost its space: "the fee.you pay".
_NO_DOMAINS = "|".join(sorted(FUNCTION_WORDS - {"me"} | {"ft"}))
_OTHER_DOMAIN = rf"(?<=[a-zA-Z\d][a-zA-Z]\.)(?!(?:{_NO_DOMAINS})\b)[a-z]{{2,24}}"
ADDRESS = (
    r"(?<![\w.+@-])(?:[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?:(?:https?://|www\.)[\w-]+(?:\.[\w-]+)*(?::\d+)?"
    rf"|(?:[\w-]{{1,63}}\.){{1,5}}(?:{_COMMON_DOMAINS}|{_OTHER_DOMAIN})\b)"
    r"(?:/(?:[^\s<>()\[\]|]*[\w/])?)?)"
)
"""A pattern for an email or web address."""
RUN_TOGETHER = (
    r"(?:(?<=[a-zA-Z\d][a-z\d%)][.?!])|(?<=[A-Z]{3}[.?!])|(?<=\d%[.?!])|(?<=[ $]\d[.?!]))"
    rf"(?=(?!(?:{_COMMON_DOMAINS.title()})\b)"
    r"(?:[A-Z][a-z]{1,20}|[AI]|[A-Z]{2,5}(?= [a-z]))(?:[ ,'’]|[.?!]\s))"
)
"""A pattern for the place where a space is missing between two sentences: "Let me check.The fee is"."""
PHONE = (
    r"(?<![\w$,.])(?:\+\d{1,3}(?:[ .-]?\(?\d{2,4}\)?){2,5}"
    r"|(?:1 ?[ .–-]? ?)?(?:\( ?\d{3} ?\) ?-?|\d{3} ?[ .–-] ?)\d{3} ?[ .–-] ?\d{4}"
    r"|(?:1[ -])?(?:\(\d{3}\) ?|8\d\d-)(?=[\dA-Z-]{0,8}[A-Z])(?:[\dA-Z]-?){6,10}[\dA-Z]"
    r"|\d{3}-(?!\d\d00)\d{4})(?![,.]?\d)"
)
"""A pattern for a phone number, which may be spelt in keypad letters. "500-1000" is a range."""

_FILLER = r"u+[hm]+|e+r+m*|a+h+|h+m+|m{2,}|eh"
_WORD = r"\d+(?:[.:/]\d+)*[^\W_]*|[^\W_]+(?:'[^\W_]+)*|[$€£%+#<>=&]|(?<!\S)-(?=\d)"
_CONTRACTIONS = (
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|could|should|would|must|need)n'?t\b", r"\1 not"),
    (r"\b(what|that|how|where|who|there|here)'?s\b|\b(it|he|she|when)'s\b", r"\1\2 is"),
    (r"\bi'?m\b", "i am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"\b(i|you|we|they|he|she)'d\b", r"\1 would"),
    (r"\bwanna\b", "want to"),
    (r"\bgonna\b", "going to"),
    (r"\bok\b", "okay"),
)


def is_filler(word: str) -> bool:
    return re.fullmatch(_FILLER, word) is not None


def words_of(text: str) -> list[str]:
    """Lower-case words and meaningful signs, with contractions written out and "F.H.A." closed up."""
    text = text.casefold().replace("’", "'")
    text = re.sub(r"\b(?:[a-z]\.)+[a-z]\b", lambda letters: letters[0].replace(".", ""), text)
    for contraction, in_full in _CONTRACTIONS:
        text = re.sub(contraction, in_full, text)
    return re.findall(_WORD, text)
