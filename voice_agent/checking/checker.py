"""The check that each sentence of a model's reply passes before it is spoken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from retrieval.types import Passage
from voice_agent.checking.figures import Support
from voice_agent.errors import VoiceRagError
from voice_agent.settings.check import CheckSettings

Kind = Literal["claim", "question", "courtesy", "admission"]


class CheckUnavailable(VoiceRagError):
    """The entailment model cannot be loaded."""


@dataclass(frozen=True)
class Grounds:
    """All that one reply may rest on."""

    question: str
    passages: Sequence[Passage] = ()
    tool_results: Sequence[str] = ()
    instructions: str = ""
    caller_said: Sequence[str] = ()
    agent_said: Sequence[str] = ()


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    objection: str = ""
    figures: tuple[str, ...] = ()
    evidence: str = ""
    score: float = 1.0
    passage: Passage | None = None


class ReplyCheck:
    def __init__(self, grounds: Grounds) -> None:
        texts = [passage.titled_text for passage in grounds.passages]
        said = [*grounds.caller_said, *grounds.agent_said, grounds.question]
        self._support = Support([*texts, *grounds.tool_results, grounds.instructions, *said])

    def judge(self, sentence: str) -> Verdict:
        if figures := self._support.unsupported(sentence):
            return Verdict("claim", "the evidence does not state this figure", figures, score=0.0)
        if "documents don't say" in sentence:
            return Verdict("admission")
        return Verdict("question" if sentence.rstrip().endswith("?") else "claim")


class Checker:
    @classmethod
    def load(cls, settings: CheckSettings) -> Checker:
        return cls()

    def against(self, grounds: Grounds) -> ReplyCheck:
        return ReplyCheck(grounds)
