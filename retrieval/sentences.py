"""The sentences of a passage that can be read aloud."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from retrieval.rows import Row
from retrieval.texts import Passage
from retrieval.words import sentences

MAX_WORDS = 60
# Two questions in a row may be two wordings of one that is then answered.
SHORTEST_LIST = 3

_BULLET = re.compile(r"^(?:[-*•] |\d+[.)] )")
# Ingest leaves these out of a PDF, but an older index, or a form in another format, still holds them.
_BLANK = re.compile(r"_{3,}|[☐☑☒□]|\[[ xX]?\]|\((?:un)?ticked\)|\$(?! ?[\d.(]|\w)|(?:^|[a-z:] )%(?! of| ?\w)")
_CONTENTS_LINE = re.compile(r"(?:\. ?){4,}\s*\d+")
_CONTENTS_HEADING = re.compile(r"(?:^|> )(?:table of )?contents$", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\s\d{1,4}\.?$")
# A few capitals on a line of their own mark a box or a margin: "TIP", "SECTION 2: YOUR CLOSING".
_SIGNPOST = re.compile(r"(?=.*[A-Z]{3})(?:[A-Z]+|\d:?)(?: (?:[A-Z]+|\d:?)){0,4}")


@dataclass(frozen=True)
class Sentence:
    """`place` counts the sentences before it in its passage."""

    text: str
    passage: Passage
    place: int
    row: Row | None
    is_item: bool

    @property
    def words(self) -> int:
        return len(self.text.split())


def speakable(passage: Passage, asked: frozenset[int] = frozenset()) -> list[Sentence]:
    """A row is made a sentence, of the columns `asked` for. Blanks and contents pages are left out."""
    said: list[Sentence] = []
    is_contents = bool(_CONTENTS_HEADING.search(passage.heading))
    lines = list(filter(str.strip, passage.text.splitlines()))
    for line, before in zip(lines, ["", *lines], strict=False):
        if _CONTENTS_LINE.search(line) or (is_contents and _PAGE_NUMBER.search(line)):
            continue
        # After a colon, or alone under its heading, such a line is the answer: "Our code is:", "SAVE NOW".
        if _SIGNPOST.fullmatch(line) and len(lines) > 1 and not before.endswith((":", "?")):
            continue
        row = Row.parse(line)
        for text in [row.narrowed(asked).sentence] if row else sentences(_BULLET.sub("", line)):
            if any(map(str.isalnum, _BULLET.sub("", f"{text} "))) and not _BLANK.search(text):
                said.append(Sentence(_shortened(text), passage, len(said), row, bool(_BULLET.match(line))))
    return said


def statements(passage: Passage) -> list[str]:
    """What a question is compared with, sentence by sentence. There is always one."""
    said = speakable(replace(passage, text=without_prompts(passage.text)))
    return [each.text for each in said] or [passage.text]


def without_prompts(text: str) -> str:
    """A worksheet lists questions that it does not answer, and would look like the best answer to each."""
    lines = text.splitlines()
    asks = [line.rstrip('"”').endswith("?") for line in lines]
    runs = [list(run) for _, run in groupby(range(len(lines)), asks.__getitem__)]
    kept = [lines[n] for run in runs for n in run if not asks[n] or len(run) < SHORTEST_LIST]
    return "\n".join(kept) or text


def _shortened(text: str) -> str:
    """An overlong sentence stops at its last clause that fits."""
    words = text.split()
    if len(words) <= MAX_WORDS:
        return text
    ends = [n + 1 for n in range(MAX_WORDS // 2, MAX_WORDS) if words[n][-1] in ",;:."]
    return " ".join(words[: max(ends, default=MAX_WORDS)])
