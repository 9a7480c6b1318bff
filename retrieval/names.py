"""The products, plans and places that the documents tell apart.

They are learnt from the passages that a search brings back, so they need nothing stored, and never come from
outside a filter. Siblings are headings or rows that end in the same noun ("Jumbo loans", "FHA loans"),
headings side by side that are proper names ("Denver", "Austin"), and the like in running text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from retrieval.codes import digit_groups
from retrieval.rows import Row
from retrieval.texts import Passage
from retrieval.words import carries_meaning, plain, proper_names, sentences, singular

LONGEST_LABEL_WORDS = 4
MISHEARD_LIKENESS = 0.7

_ARTICLE = re.compile(r"^(?:the|an?|our|your) ", re.IGNORECASE)
_CODE = re.compile(r"\S*\d\S*|[A-Z]{2,}|[A-Z][a-z]+[A-Z]\w+")
_COINED = re.compile(r"[A-Z][a-z]+[A-Z]\w+")
_NUMBERED = re.compile(r"([A-Za-z]{3,}) ([A-Z]|\d+\(?[A-Za-z]\)?)")
_PROPER_KIND = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Oo]ur) ([A-Z][A-Za-z]+) ([a-z]{3,})\b")
_DEFINED_KIND = re.compile(r"(?:^|(?<=\. ))An? ([a-z-]{3,}) ([a-z]{3,}) (?:is|has)\b", re.MULTILINE)

Member = frozenset[str]
"""The names that one thing goes by, as `plain` writes them: {"203 k", "renovation"}."""


def mentioned(names: Iterable[str], text: str) -> frozenset[str]:
    padded = f" {plain(text)} "
    return frozenset(name for name in names if f" {name} " in padded or f" {name}s " in padded)


@dataclass(frozen=True)
class Family:
    """Things of one `kind`, such as "loan". Places and other bare proper names have no kind."""

    kind: str
    members: frozenset[Member]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self.members)

    def subjects(self, passage: Passage) -> frozenset[str]:
        """The names that a passage is about: those in its heading, or else in half of its sentences."""
        if names := mentioned(self.names, passage.heading):
            return names
        names = mentioned(self.names, passage.text)
        if not names:
            return names
        said = [sentence for line in passage.text.splitlines() for sentence in sentences(line)]
        naming = sum(bool(self.named_in(sentence)) for sentence in said)
        return names if 2 * naming >= len(said) else frozenset()

    def named_in(self, sentence: str) -> frozenset[str]:
        """In running text, a name counts only along with its kind: "late" alone is no fee."""
        has_kind = not self.kind or mentioned([self.kind], sentence)
        return mentioned(self.names, sentence) if has_kind else frozenset()


@dataclass(frozen=True)
class Choice:
    """What a question picks from a family: the `names` that it says, and the `rivals` that those rule out."""

    family: Family
    names: frozenset[str]
    rivals: frozenset[str]

    def rules_out(self, passage: Passage) -> bool:
        is_silent = not mentioned(self.names, passage.titled_text)
        return is_silent and bool(self.family.subjects(passage) & self.rivals)

    def rules_out_sentence(self, sentence: str) -> bool:
        return not mentioned(self.names, sentence) and bool(self.family.named_in(sentence) & self.rivals)


def choices(question: str, families: Iterable[Family]) -> tuple[Choice, ...]:
    """What the question names, in each family of which it names something."""
    question = f"{question} | {digit_groups(question)}"
    made = []
    for family in families:
        if names := mentioned(family.names, question):
            most = max(len(member & names) for member in family.members)
            meant = [member for member in family.members if len(member & names) == most]
            made.append(Choice(family, names, family.names.difference(names, *meant)))
    return tuple(made)


def with_misheard_names(question: str, families: Iterable[Family], texts: Sequence[str]) -> str:
    """Respells "a jumble loan": a word before a family's noun that no text has, and that is nearly a name."""
    for family in (family for family in families if family.kind):
        for word in re.findall(rf"\b([a-z]{{5,}}) {re.escape(family.kind)}s?\b", question):
            alike = [name for name in family.names if name[:3] == word[:3]]
            meant = get_close_matches(word, alike, cutoff=MISHEARD_LIKENESS)
            if len(meant) == 1 and not any(word in text.lower() for text in texts):
                question = re.sub(rf"\b{word}\b", meant[0], question)
    return question


def learn(passages: Sequence[Passage]) -> tuple[Family, ...]:
    members: defaultdict[str, set[Member]] = defaultdict(set)
    for passage in passages:
        for kind, member in _kinds(passage.heading, passage.text):
            members[kind].add(member)
    families = [Family(kind, frozenset(each)) for kind, each in sorted(members.items())]
    return tuple(family for family in (*families, *_proper_siblings(passages)) if _tells_apart(family))


def _tells_apart(family: Family) -> bool:
    return any(one.isdisjoint(other) for one in family.members for other in family.members)


@lru_cache(2048)
def _kinds(heading: str, text: str) -> tuple[tuple[str, Member], ...]:
    """Each thing that a passage names, with the noun for its kind."""
    found = [pair for label in heading.split(" > ") for pair in _from_label(label)]
    for row in filter(None, map(Row.parse, text.splitlines())):
        kind = singular(plain(row.kind))
        words = [word for word in row.label.split() if singular(plain(word)) != kind]
        if kind and len(words) <= LONGEST_LABEL_WORDS:
            found.append((kind, _member(words)))
    for name, kind in (*_PROPER_KIND.findall(text), *_DEFINED_KIND.findall(text)):
        if carries_meaning(name) and carries_meaning(kind):
            found.append((singular(kind), _member([name])))
    return tuple((kind, member) for kind, member in found if member)


def _from_label(label: str) -> Iterator[tuple[str, Member]]:
    label = _ARTICLE.sub("", label)
    words = label.split()
    if numbered := _NUMBERED.fullmatch(label):  # "Part B"
        yield numbered[1].lower(), frozenset([plain(label)])
    elif 2 <= len(words) <= LONGEST_LABEL_WORDS and words[-1].isalpha() and all(map(carries_meaning, words)):
        yield singular(words[-1].lower()), _member(words[:-1])


def _member(words: Sequence[str]) -> Member:
    """A code or acronym is a name by itself; the other words are one together."""
    codes = [word for word in words if _CODE.fullmatch(word)]
    phrase = " ".join(word for word in words if word not in codes)
    names = map(plain, [*codes, phrase])
    return frozenset(name for name in names if carries_meaning(name) and not name.isdigit())


def _proper_siblings(passages: Sequence[Passage]) -> Iterator[Family]:
    """Headings under one parent, or titles, that the text itself writes with a capital."""
    proper = {name for passage in passages for name in proper_names(passage.text)}
    siblings: defaultdict[tuple[str, ...], set[Member]] = defaultdict(set)
    for heading in {passage.heading for passage in passages}:
        path = heading.split(" > ")
        for depth, label in enumerate(path):
            if names := [label] if label in proper else _COINED.findall(label):
                siblings[tuple(path[:depth])].add(frozenset(map(plain, names)))
    return (Family("", frozenset(members)) for _, members in sorted(siblings.items()))
