"""What documents are about, as far as their names tell."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from voice_agent.english.lexicon import FUNCTION_WORDS, word_set

MOST_TOPICS = 8
_LONGEST_TOPIC = 5
_ABOUT_THE_FILE = word_set(
    """about index readme home page article passage doc docs document documents file scan copy draft final new
    old faq faqs"""
)


def title_of(source: str) -> str:
    return re.sub(r"[_\-\s]+", " ", PurePath(source).stem).strip()


def main_topics(sources: Sequence[str]) -> list[str]:
    """The names of a few documents, or the words that recur in the names of many."""
    names = [name for name in dict.fromkeys(map(_topic_of, sources)) if name]
    if len(names) <= MOST_TOPICS:
        return [" ".join(name) for name in names if len(name) <= _LONGEST_TOPIC]
    counts = Counter(word for name in names for word in dict.fromkeys(name) if word not in FUNCTION_WORDS)
    recurring = [word for word, count in counts.most_common(MOST_TOPICS) if 1 < count <= len(names) / 2]
    if 2 * len(recurring) >= MOST_TOPICS:
        return recurring
    return [" ".join(name) for name in names if len(name) <= _LONGEST_TOPIC][:MOST_TOPICS]


def listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)}, and {last}" if others else last


def _topic_of(source: str) -> tuple[str, ...]:
    words = title_of(source).casefold().split()
    return tuple(word for word in words if word.isalpha() and len(word) > 1 and word not in _ABOUT_THE_FILE)
