"""Text without its markup, and the named rewrite rule that this and pronunciation are built from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import regex

from voice_agent.english.lexicon import RUN_TOGETHER, word_set

type Match = regex.Match[str]


@dataclass(frozen=True)
class Rule:
    """One rewrite. The tests run `example` through the rule's whole list, and expect `becomes`."""

    name: str
    pattern: str
    replacement: str | Callable[[Match], str]
    example: str
    becomes: str

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.pattern)


def rewrite(text: str, rules: Iterable[Rule]) -> str:
    for rule in rules:
        text = rule.compiled.sub(rule.replacement, text)
    return text


STYLE_TAGS = word_set(
    """a b i u s p em strong span div code li ul ol sub sup h1 h2 h3 h4 br hr img
    speak spell say-as prosody emphasis phoneme voice break emotion speed volume"""
)
"""Tags of HTML and of speech markup, which change how text looks or sounds and hide none of it."""

KEYPAD_VERB = r"(?i:\b(?:press|dial|enter|hit|tap|key|push)(?:e?s|l?ing|l?ed)?\b)"
KEYPAD_STAR = (
    rf"(?:(?<={KEYPAD_VERB} [\"“']?)\*(?=[\d#]+(?![\d#]|[ \w]{{0,40}}\*(?!\*|\d))|[\s.,\"”']|$)"
    r"|(?<![\w*])\*(?=#?\d{1,3}\b(?![^*\n]{0,200}\S\*))"
    r"|(?<=[a-z,] )\*(?= (?:key|button|to|for|then|and|or)\b|[.,]))"
)
"""A pattern for the asterisk of "dial *67" and "the * key", which is no mark of emphasis."""

_CITATION = r"\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]|\[(?i:source|passage|doc)[^\]]{0,80}\]"
_EMOJI = r"(?![©®™])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}][\ufe0f\u200d]*"

# Patterns, not a Markdown parser: a piece of a stream may hold one half of a pair of marks.
MARKUP = (
    Rule("fence or ruler", r"(?m)^[ \t]*+(?:```.*|[-*_=|][-*_=|: ]{2,}+)$", "", "---\nFees", "\nFees"),
    Rule(
        "heading or list mark",
        r"(?m)^[ \t]*+(?:(?:#{1,6}|>++|[-*+•▪◦]|\d\d?[.)])[ \t]++(?=\S))++",
        "",
        "## Fees\n1. Appraisal",
        "Fees\nAppraisal",
    ),
    Rule("citation", rf" ?(?:(?:{_CITATION})(?!\()|【[^】]{{0,80}}】)", "", "It is free [1].", "It is free."),
    Rule(
        "link",
        r"!?\[([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]{0,100}\)){0,600}(?: \"[^\"]{0,200}\")?\)",
        r"\1",
        "[the guide](https://hud.gov)",
        "the guide",
    ),
    Rule("bare link", r"<((?:https?://|[\w.]+@)[^\s<>]+)>", r"\1", "<help@va.gov>", "help@va.gov"),
    Rule("line break tag", r"(?i)<br ?/?>", " ", "Fees<br>Rates", "Fees Rates"),
    Rule(
        "tag",
        rf"(?i)</?(?:{'|'.join(sorted(STYLE_TAGS))})(?: [\w:-]+=[^<>]{{0,200}})? ?/?>",
        "",
        "<spell>AB12</spell>",
        "AB12",
    ),
    Rule("multiplication", r"(?<=\d) ?\* ?(?=\d)", " × ", "2 * 3", "2 × 3"),
    Rule(
        "emphasis",
        rf"\\(?=[^\w\s])|(?=\*)(?!{KEYPAD_STAR})\*+|`+|~~|(?<![\w/])_+|(?<!_)_++(?![\w@/])",
        "",
        "**Dial** *67",
        "Dial *67",
    ),
    Rule("table edge", r"(?m)^[ \t]*+\|[ \t]*|(?<![ \t])[ \t]*+\|[ \t]*+$", "", "| FHA |", "FHA"),
    Rule("table cell", r"(?<![ \t])[ \t]*+\|[ \t|]*", ", ", "FHA | 3.5%", "FHA, 3.5%"),
    Rule("emoji", rf" ?(?:{_EMOJI})+", "", "Done 🎉", "Done"),
    Rule("invisible character", r"[\ufe0f\u20e3\u200b]", "", "fe\u200be", "fee"),
    Rule("sentences run together", RUN_TOGETHER, " ", "I can check.The fee", "I can check. The fee"),
)
