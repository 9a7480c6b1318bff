"""YAML as a tree whose every value is text and knows its line, so that "no" and 08:00 stay as typed."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import yaml

MOST_ITEMS = 2000
_NOTHING = ("", "~", "null")


class Mistake(Exception):
    def __init__(self, line: int, problem: str) -> None:
        """`problem` gives the cause and the fix."""
        super().__init__(f"line {line}: {problem}")


@dataclass(frozen=True)
class Value:
    key: str
    node: yaml.Node
    source: str

    def mistake(self, problem: str) -> Mistake:
        return Mistake(self.node.start_mark.line + 1, problem)

    @property
    def is_empty(self) -> bool:
        is_plain = isinstance(self.node, yaml.ScalarNode) and not self.node.style
        return is_plain and self.node.value in _NOTHING and not self._is_cut_by_comment

    @property
    def _is_cut_by_comment(self) -> bool:
        """As in `colour: #0a5c52` or `say: Use door #2`. A comment that is meant has a space after its #."""
        return re.compile(r" +#\w").match(self.source, self.node.end_mark.index) is not None

    def lines(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.mistake(f"{self.key} must be text: put it in double quotes, on one line")
        if not self.node.style and self._is_cut_by_comment:
            raise self.mistake(f"# starts a comment, which cuts {self.key} short: put it in double quotes")
        text = str(self.node.value).strip()
        if re.search(r"[\0-\x08\x0e-\x1f\ud800-\udfff]", text):
            raise self.mistake(f"{self.key} holds an escape that is no character: remove it")
        # Word processors curl the quotes around a value.
        return re.sub(r"^“([^“”]*)”$", r"\1", text)

    def text(self) -> str:
        if self.is_empty or not (text := " ".join(self.lines().split())):
            raise self.mistake(f"{self.key} is empty: fill it in, or remove it")
        return text

    def items(self) -> list[Value]:
        """One value stands for a list of one."""
        nodes = self.node.value if isinstance(self.node, yaml.SequenceNode) else [self.node]
        if len(nodes) > MOST_ITEMS:
            raise self.mistake(f"{self.key} has more than {MOST_ITEMS:,} items: shorten it")
        return [Value(self.key, node, self.source) for node in nodes]

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def sentences(self) -> tuple[str, ...]:
        """In brackets, `[Hi, is there an app]` would be two."""
        if isinstance(self.node, yaml.SequenceNode) and self.node.flow_style:
            unquoted = [item.text() for item in self.items() if not getattr(item.node, "style", None)]
            if any(first[0].isupper() and second[0].islower() for first, second in pairwise(unquoted)):
                raise self.mistake(f"a comma may cut one of the {self.key} in two: put each in double quotes")
        return self.texts()

    def fields(self, known: Collection[str] | None = None) -> dict[str, Value]:
        """Those that are not left empty. Without `known`, any key will do."""
        return {value.key: value for value in self._entries(known) if not value.is_empty}

    def _entries(self, known: Collection[str] | None) -> Iterator[Value]:
        if not isinstance(self.node, yaml.MappingNode):
            example = next(iter(known or ["word"]))
            raise self.mistake(f"{self.key} must hold keys and values: write them like `{example}: ...`")
        seen = set()
        for key_node, node in self.node.value:
            label = Value(f"a key of {self.key}", key_node, self.source)
            key = label.text()
            if self.node.flow_style and key_node.end_mark.index >= node.start_mark.index:
                raise label.mistake(f'a comma cuts "{key[:60]}" off from its text: put that in double quotes')
            if known is not None and key not in known:
                raise label.mistake(f'"{key[:60]}" is not a key of {self.key}: {_advice(key, known)}')
            if key in seen:
                raise label.mistake(f"{key} is given a second time: keep one")
            seen.add(key)
            yield Value(key, node, self.source)


def parse(text: str, name: str) -> Value | None:
    """None for a file with nothing in it."""
    try:
        node = yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_mistake(error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Mistake(line, "it holds an invisible control character: type the line again") from None
    except RecursionError:
        raise Mistake(1, "its brackets or indents are nested too deeply: flatten them") from None
    except ValueError, OverflowError:
        raise Mistake(1, "a backslash in double quotes starts no character: remove it") from None
    root = Value(name, node, text) if node else None
    return None if root is None or root.is_empty else root


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """Aliases would let a small file stand for an enormous one."""
        if self.check_event(yaml.AliasEvent):
            raise Mistake(self.line + 1, "* starts a YAML alias: write the text out, in double quotes")
        return super().compose_node(parent, index)


def _advice(key: str, known: Collection[str]) -> str:
    if nearest := difflib.get_close_matches(key[:60].casefold(), list(known), n=1):
        return f"did you mean {nearest[0]}?"
    return f"check its indent, or use one of {', '.join(known)}"


def _syntax_mistake(error: yaml.MarkedYAMLError) -> Mistake:
    context, problem = error.context or "", error.problem or ""
    is_unclosed = any(kind in context for kind in ("quoted scalar", "flow", "simple key"))
    mark = error.context_mark if is_unclosed else error.problem_mark
    line = mark.line + 1 if mark else 1
    if "'\\t'" in problem:
        return Mistake(line, "it holds a tab: use spaces")
    if "'`'" in problem:
        return Mistake(line, "it starts with a backtick: remove Markdown's ``` lines, or use double quotes")
    if "simple key" in context:
        return Mistake(line, "it is not `key: value`: put a colon and a space after the key")
    if "single document" in context:
        return Mistake(line, "--- starts a second document: remove it")
    if is_unclosed:
        return Mistake(line, f"{problem}: close each quote and bracket, and put text in double quotes")
    return Mistake(line, f"{problem}: check the indent, and put text with : or quotes in double quotes")
