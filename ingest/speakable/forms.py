"""Blank fields and tick boxes. A sentence with a gap in it, or a choice that nobody made, is no fact.

Readers write a blank as `BLANK` and a box as `UNTICKED` or `TICKED`, as people do when they type a form.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ingest.document import ITEM, Block
from retrieval.words import sentences

BLANK, UNTICKED, TICKED = "____", "☐", "☒"
SHORTEST_PROSE_WORDS = 8

_UNTICKED = re.compile(r"[□❏❐❑❒◻▢]|(?<!\S)\[ ](?!\S)")
_TICKED = re.compile(r"[☑🗹🗷⊠]|(?<!\S)\[[xX✓✔]](?!\S)")
_OPTION = re.compile(f"([{UNTICKED}{TICKED}])")
_BLANK = re.compile(r"(?<![^\W_])_{3,}|_{4}|_/_|\.{8}\s*$|: [$€£%]\.?$")
_BARE_SIGN = re.compile(r"[-+=(@ ]*[$€£%#][ .)]*|(?i:yes ?/ ?no)(?: \(.*)?")
_EMPTY_LABELS = re.compile(r"(?:[A-Z][A-Za-z]+(?: [A-Za-z#]+){0,2}: ?){2,}")
_ASKS_TO_MARK = re.compile(
    r"(?:Please )?(?:(?:check|tick|circle|mark) (?:only )?(?:one\b|all that|the (?:\w+ )?box|yes)"
    r"|(?:select|choose) (?:one[:.]|all that)|fill in the blanks)",
    re.IGNORECASE,
)
_ASKS_FOR_LIST = re.compile(r"What\b.*\b(?:I|need|bring|should)\b")
_SUBJECT = re.compile(r"(?:I|We|You|My|Yes|No|Not|None|Other)\b")
_VERB = re.compile(r"(?:\S+ ){1,3}(?:is|are|was|has|have|will|does|may|can|must)\b")


def symbol(character: str) -> str:
    """What a character of a symbol font such as Wingdings shows: a box, a tick, or else a bullet."""
    letter = chr(ord(character) - 0xF000) if "\uf000" <= character <= "\uf0ff" else character
    if letter in "¨opqr£" or _with_plain_boxes(letter) == UNTICKED:
        return UNTICKED
    if letter in "xýþ" or _with_plain_boxes(letter) == TICKED:
        return TICKED
    return "✓" if letter in "ü✓✔" else "•"


def has_fields(text: str) -> bool:
    return bool(_BLANK.search(text) or _OPTION.search(_with_plain_boxes(text)))


def is_bare_sign(cell: str) -> bool:
    """A cell that holds only the "$" or "%" of an amount that is still to be written in."""
    return bool(_BARE_SIGN.fullmatch(cell))


def filled_in(text: str) -> str:
    """The ticked choices and the sentences that have no blank. A box that stands alone means yes."""
    lead, *marked = _OPTION.split(_with_plain_boxes(text))
    if marked:
        ticked = [
            option.strip() for box, option in zip(marked[::2], marked[1::2], strict=True) if box == TICKED
        ]
        if ticked:
            text = " ".join(filter(None, [lead.strip(), ", ".join(option or "Yes" for option in ticked)]))
        else:
            text = prose_of(lead.strip())
    if not _BLANK.search(text):
        return text
    return " ".join(filter(_is_whole_statement, sentences(text)))


def prose_of(label: str) -> str:
    """What a field's label still tells a caller when the field is empty: its whole sentences."""
    whole = (sentence for sentence in sentences(label) if _is_whole_statement(sentence))
    prose = " ".join(whole)
    return prose if prose.count(" ") + 1 >= SHORTEST_PROSE_WORDS and not prose.startswith("I ") else ""


def without_fields(blocks: Sequence[Block]) -> Iterator[Block]:
    """Table rows are passed over, since `row_blocks` has seen to their cells."""
    before: list[Block] = []
    for is_choice, group in groupby(blocks, _starts_with_box):
        stretch = list(group)
        if is_choice:
            kept = list(_choices(stretch, before[-1].text if before else ""))
            yield from _joined(list(_statements(before)), kept)
            before = []
        else:
            before = stretch
    yield from _statements(before)


def _with_plain_boxes(text: str) -> str:
    if text.isascii() and "[" not in text:
        return text
    return _TICKED.sub(TICKED, _UNTICKED.sub(UNTICKED, text))


def _is_whole_statement(sentence: str) -> bool:
    return sentence.rstrip('"”)').endswith(".") and not sentence[0].islower() and not _BLANK.search(sentence)


def _starts_with_box(block: Block) -> bool:
    return not block.whole and bool(_OPTION.match(_with_plain_boxes(block.text.removeprefix(ITEM)[:4])))


def _statements(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.whole:
            yield block
        elif _ASKS_TO_MARK.match(block.text) and block.text.endswith(":"):
            continue
        elif not _EMPTY_LABELS.fullmatch(block.text) and (text := filled_in(block.text)):
            yield block if text == block.text else replace(block, text=text)


def _choices(options: Sequence[Block], introduction: str) -> Iterator[Block]:
    """The ticked options. A list with no tick is kept if it is a checklist, of things to bring or do."""
    texts = [_with_plain_boxes(option.text.removeprefix(ITEM)) for option in options]
    is_question = _ASKS_TO_MARK.search(introduction) or (
        introduction.endswith("?") and not _ASKS_FOR_LIST.match(introduction)
    )
    is_checklist = not is_question and not any(TICKED in text for text in texts)
    for option, text in zip(options, texts, strict=True):
        if is_checklist and _is_task(task := text[1:].strip()):
            text = task
        if said := filled_in(text):
            yield replace(option, text=said if said[0].islower() else ITEM + said)


def _is_task(text: str) -> bool:
    states_something = _SUBJECT.match(text) or (_VERB.match(text) and "?" not in text)
    return text[:1].isupper() and UNTICKED not in text and not states_something


def _joined(before: list[Block], chosen: list[Block]) -> list[Block]:
    """A choice may finish the sentence above it: "Your plan" / "☒ includes roaming"."""
    if before and chosen and chosen[0].text[0].islower() and not (before[-1].level or before[-1].whole):
        sentence = replace(before[-1], text=f"{before[-1].text} {chosen[0].text}")
        return [*before[:-1], sentence, *chosen[1:]]
    return before + chosen
