"""Keeps only the answer of a model's streamed reply: no reasoning, tags or tool calls written as text.

A server should take these out, but one with the wrong chat template passes them on as the reply.
"""

import re
from collections.abc import Callable

import regex

from voice_agent.english.lexicon import FUNCTION_WORDS, RUN_TOGETHER, word_set
from voice_agent.english.markup import STYLE_TAGS, Match

# What stands between these tags is the answer. Between any other pair, it is not.
_ANSWER_TAGS = STYLE_TAGS | word_set(
    "answer final finalanswer response reply output result solution assistant"
)
_ASIDE = re.compile(r"think|thought|reason|analy|reflect|scratch|tool|function|python|channel|invoke")
_TAG = (
    r"(?P<tag><(?P<slash>/)?(?P<name>[A-Za-z][\w:-]{0,40})(?:[ =][^<>]{0,200}?)?(?P<empty>/)?>)"
    r"|(?P<token>(?:<[|｜]?|◁)(?P<slash>/)?(?P<name>[\w▁]{1,40})(?:[|｜]?>|▷)"
    r"|\[(?P<slash>/)?(?P<name>(?i:think|thought|reasoning|tool_\w{1,12}|inst))\])"
)
_MARK = regex.compile(
    rf"(?P<closer><\|channel\|>final<\|message\|>|assistantfinal)"
    r"|(?P<noise><\|(?:im_)?start\|>assistant|(?<=^|\n)\**(?:Final )?[Aa]nswer\**:)"
    rf"|{_TAG}"
    r"|(?P<fence>```)"
    r"|(?P<step>(?<=^|\n)(?i:thought|reasoning|action|action input|observation|(?:tool|function)[ _]call):)"
    r"|(?P<call>(?:\[\s{0,9})?\{(?=\s{0,9}[\"'])|\[?(?<![\w@./-])(?:[a-z]{1,20}(?:[_.][a-z]{1,20}){1,4}[({]"
    r"|calculate\(|[a-z]{1,20}\((?=\w{1,20}=|[\"{])))"
)
_ANY_TAG = regex.compile(rf"(?P<closer><\|channel\|>final<\|message\|>|assistantfinal)|{_TAG}")
_LONGEST_TAG = 250
# How reasoning starts when its opening tag was part of the server's prompt.
_THINKING_ALOUD = regex.compile(
    r"(?i)\s{0,9}(?:(?:okay|ok|alright|so|hmm|well|first)\W{1,3}){0,3}"
    r"(?:(?:the )?(?:user|caller|question)\W|let(?:['’]s| me) (?:see|think)|thinking|analysis"
    r"|(?:we|i) (?:need to|should|must) (?:answer|respond|figure|find|look|check|use|call))"
)
_BREAK = regex.compile(
    rf"(?P<joined>{RUN_TOGETHER})"
    r"|(?P<line>(?<=[\w%)]\*{0,3})[ \t]{0,4}(?=[\r\n]\s{0,9}[-*•#\dA-Z]))"
    r"|(?P<item>(?<=^|\S)\s{0,9}(?<=^|\s)(?P<number>\d\d?)[.)](?= [A-Za-z*]))"
)
_CONTEXT = 8
"""How many characters of earlier text the patterns look back at."""


def _name_of(tag: Match) -> tuple[str, bool]:
    """A tag's name and whether it closes, alike for `</think>`, `<|end_of_think|>` and `<think|>`."""
    words = re.split(r"[_▁]", tag["name"].casefold())
    closes = bool(tag["slash"] or "end" in words or re.fullmatch(r"<\w+\|>", tag[0]))
    return "".join(word for word in words if word not in ("begin", "start", "end", "of")), closes


class _Brackets:
    """Finds where a call or a JSON value ends."""

    def __init__(self, opening: str) -> None:
        self._depth, self._quoted, self._escaped = 0, False, False
        self.end_in(opening)

    def end_in(self, text: str) -> int | None:
        for at, character in enumerate(text, 1):
            if self._quoted:
                self._quoted = self._escaped or character != '"'
                self._escaped = character == "\\" and not self._escaped
                continue
            self._quoted = character == '"'
            self._depth += (character in "([{") - (character in ")]}")
            if not self._depth and character in ")]}":
                return at
        return None


class _Closing:
    """Finds the end of the first match that `closes` accepts, in text that arrives in pieces."""

    def __init__(self, pattern: regex.Pattern[str], closes: Callable[[Match], bool] = bool) -> None:
        self._pattern, self._closes, self._tail = pattern, closes, ""

    def end_in(self, text: str) -> int | None:
        seen, joined = len(self._tail), self._tail + text
        self._tail = joined[-_LONGEST_TAG:]
        return next((m.end() - seen for m in self._pattern.finditer(joined) if self._closes(m)), None)


def _closing_tag(name: str = "") -> _Closing:
    """For the tag that closes `name` or, with no name, any tag but those around an answer."""

    def closes(tag: Match) -> bool:
        if tag["closer"]:
            return True
        found, is_closing = _name_of(tag)
        return is_closing and (found == name if name else _hides_text(tag, found))

    return _Closing(_ANY_TAG, closes)


def _hides_text(tag: Match, name: str) -> bool:
    """A special token such as `<|im_end|>` stands alone, unless its name says otherwise."""
    return bool(_ASIDE.search(name)) or (bool(tag["tag"]) and name not in _ANSWER_TAGS)


class _SentenceBreaks:
    """Puts back the space of "I can check.The fee", and ends each item of a list with a full stop."""

    def __init__(self) -> None:
        self._before, self._held, self._next_item = "", "", 1

    def push(self, chunk: str, *, last: bool = False) -> str:
        text, at, out = self._before + self._held + chunk, len(self._before), []
        while at < len(text):
            found = _BREAK.match(text, at, partial=not last)
            if found and found.partial:
                break
            out.append((self._mend(found) if found else "") + text[at])
            at += 1
        self._before, self._held = text[max(0, at - _CONTEXT) : at], text[at:]
        return "".join(out)

    def _mend(self, found: Match) -> str:
        if found["joined"] is not None:
            return " "
        if found["line"] is not None:
            return "."
        previous = found.string[found.start() - 1 : found.start()]
        is_open = previous.isalnum() or previous == "%"
        # "Go to step 1. Then" has no list. One starts after a colon or a stop, and counts up from there.
        if int(found["number"]) != self._next_item or (is_open and self._next_item == 1):
            return ""
        self._next_item += 1
        return "." * is_open


class AnswerFilter:
    """Passes on one reply's answer as it arrives, holding back only what may yet prove to be something else.

    Some servers put the opening tag of reasoning in the prompt, so that the reply has only the closing one.
    `reasons_first` becomes true on seeing that. A filter that is given it holds all text until that tag.
    """

    def __init__(self, *, reasons_first: bool = False) -> None:
        self.reasons_first = reasons_first
        self._before, self._held, self._started = "", "", False
        self._aside: _Brackets | _Closing | None = None
        self._doubtful: list[str] | None = None
        """The text of an aside that is the answer after all if it never closes."""
        self._unopened = False
        self._breaks = _SentenceBreaks()

    def push(self, chunk: str) -> str:
        return self._breaks.push(self._answer_in(chunk, last=False))

    def flush(self) -> str:
        """The rest of the answer, once the reply has ended."""
        answer = self._answer_in("", last=True)
        if self._aside and self._doubtful is not None:
            rest, self._aside, self._unopened = "".join(self._doubtful), None, False
            answer += self._answer_in(rest, last=True)
        return self._breaks.push(answer, last=True)

    def _answer_in(self, chunk: str, *, last: bool) -> str:
        text, at = self._before + self._held + chunk, len(self._before)
        answer: list[str] = []
        if not self._started and not self._start(text, last):
            self._held = text
            return ""
        while at < len(text):
            if self._aside:
                at += self._skip(self._aside, text[at : at + _LONGEST_TAG])
                continue
            mark = _MARK.match(text, at, partial=not last)
            # The splitter ends a first phrase on sight of "for" or "the", so such a word is never held.
            if mark and mark.partial and not (text[at - 1 : at] == " " and mark[0] in FUNCTION_WORDS):
                break
            if mark and not mark.partial:
                if self._enter(mark, last):
                    answer.clear()
                at = mark.end()
            else:
                answer.append(text[at])
                at += 1
        self._before, self._held = text[max(0, at - _CONTEXT) : at], text[at:]
        return "".join(answer)

    def _start(self, text: str, last: bool) -> bool:
        """Decide whether the reply opens with reasoning. False while it is too early to tell."""
        opening = _THINKING_ALOUD.match(text, partial=not last)
        if opening and opening.partial:
            return False
        if opening or self.reasons_first:
            self._aside, self._doubtful, self._unopened = _closing_tag(), [], True
        self._started = True
        return True

    def _skip(self, aside: _Brackets | _Closing, text: str) -> int:
        """How much of `text` belongs to the aside."""
        end = aside.end_in(text)
        if end is not None:
            self.reasons_first |= self._unopened
            self._aside, self._unopened = None, False
            return end
        if self._doubtful is not None:
            self._doubtful.append(text)
        return len(text)

    def _enter(self, mark: Match, last: bool) -> bool:
        """Begin the aside that `mark` opens, if any. True if all text before it proves to be reasoning."""
        self._doubtful = None
        if mark["call"]:
            self._aside = _Brackets(mark[0])
        elif mark["fence"] or mark["step"]:
            self._aside = _Closing(regex.compile("```" if mark["fence"] else "\n"))
        elif mark["name"] and not mark["empty"]:
            name, closes = _name_of(mark)
            if closes and _hides_text(mark, name):
                self.reasons_first = True
                return True
            if _ASIDE.search(name):
                self._aside = _closing_tag(name)
            elif _hides_text(mark, name) and not last:
                self._aside, self._doubtful = _closing_tag(name), []
        return False
