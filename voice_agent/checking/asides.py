"""Removes what a model writes beside its answer: reasoning, tags, and tool calls written as text."""

import re


class AnswerFilter:
    def __init__(self, *, reasons_first: bool = False) -> None:
        self.reasons_first = reasons_first

    def push(self, chunk: str) -> str:
        return re.sub(r"(?s)<think>.*?</think>", "", chunk)

    def flush(self) -> str:
        return ""
