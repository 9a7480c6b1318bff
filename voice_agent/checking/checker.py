"""The check that each sentence of a model's reply passes before it is spoken."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from threading import Lock

from cachetools import cached

from retrieval.types import Passage
from retrieval.versions import date_of, outdated
from retrieval.words import sentences
from voice_agent.checking.deeds import judge_deed
from voice_agent.checking.entailment import EntailmentModel, Models
from voice_agent.checking.evidence import Statement, Statements, as_prose, statements_of, stems
from voice_agent.checking.meaning import Meaning
from voice_agent.checking.quantities import Quantities
from voice_agent.checking.sums import is_calculation
from voice_agent.checking.verdict import Grounds, Kind, Verdict
from voice_agent.english.lexicon import words_of
from voice_agent.english.numerals import in_digits
from voice_agent.english.sentence_parts import (
    Part,
    about_the_speaker,
    affirmed,
    as_heard,
    as_sentence,
    claim_in,
    declines_language,
    parts_of,
)
from voice_agent.errors import VoiceRagError
from voice_agent.settings.check import CheckSettings

__all__ = ["CheckUnavailable", "Checker", "Grounds", "Kind", "ReplyCheck", "Verdict"]

_CRISIS_LINES = (
    "The Suicide and Crisis Lifeline is free and confidential. Its trained counselors are available 24/7, "
    "day and night, by call, text or chat, to listen and help. Get to a safe place, stay with someone you "
    "trust, or go to the nearest emergency room. Emergency services can send help right away."
)
"""What may be said after a referral to an emergency number, whatever the documents hold."""
_LINES_REMEMBERED = 8
_LONGEST_EVIDENCE = 8_000
"""Characters read of each tool result and of the instructions."""


class CheckUnavailable(VoiceRagError):
    """An entailment model cannot be loaded."""


def _current(grounds: Grounds, sentence: str = "") -> list[Passage]:
    """A superseded passage supports only a sentence that names its year, or speaks of the past."""
    looks_back = re.search(r"(?i)\b(?:was|were|used to|previous\w*|old|earlier|last year)\b", sentence)
    return [
        passage
        for passage, is_old in zip(
            grounds.passages, outdated(grounds.question, grounds.passages), strict=True
        )
        if not is_old or looks_back or date_of(passage)[:4] in sentence
    ]


def _characters(text: str) -> str:
    """Letters and digits alone, the same whether they are written, spelt out or dictated."""
    signs = {"dot", "slash", "dash", "at", "underscore"}
    return "".join(
        filter(str.isalnum, "".join(word for word in words_of(in_digits(text)) if word not in signs))
    )


def _facts_in(reply: str) -> str:
    """An earlier "I can't tell whether you qualify" is no evidence that they might."""
    said = sentences(" ".join(reply.split()))
    return " ".join(each for each in said if any(part.act != "admission" for part in parts_of(each)))


class _Evidence:
    """The grounds, read once for every sentence that may rest on these passages."""

    def __init__(self, models: Models, grounds: Grounds, passages: list[Passage], extra: str) -> None:
        asked = [line for line in grounds.caller_said[-_LINES_REMEMBERED:] if line != grounds.question]
        answered = list(map(_facts_in, grounds.agent_said[-_LINES_REMEMBERED:]))
        heard = [*asked, grounds.question]
        results = [result for result in grounds.tool_results if not is_calculation(result)]
        self.tool_results = [
            as_prose(result)[:_LONGEST_EVIDENCE] for result in results[::-1][:_LINES_REMEMBERED]
        ]
        # A tool's "closed" or the agent's "It's $575" makes sense only under the question that it answered.
        replies = [
            *((result, grounds.question) for result in self.tool_results),
            *zip(answered[::-1], chain(asked[::-1], repeat("")), strict=False),
        ]
        operators = [grounds.instructions[:_LONGEST_EVIDENCE], extra]
        stated = [
            *(each for p in passages for each in statements_of(p.text, p.heading, p)),
            *(each for text, question in replies for each in statements_of(text, as_heard(question))),
            *(each for text in operators for each in statements_of(text)),
        ]
        own = [
            Statement(said, stems(said), is_callers=True)
            for line in heard
            for said in about_the_speaker(line)
        ]
        self.meaning = Meaning(
            models, Statements([*stated, *own]), stems(grounds.question), stems(" ".join(heard))
        )
        texts = [f"{p.titled_text}\npage {p.page}" if p.page else p.titled_text for p in passages]
        texts += [*(text for text, _ in replies), *operators]
        calculations = list(filter(is_calculation, grounds.tool_results))
        self.quantities = Quantities(texts, Statements(stated), heard, calculations)


class ReplyCheck:
    """Judges the sentences of one reply, in order."""

    def __init__(self, models: Models, grounds: Grounds) -> None:
        self._models, self._grounds = models, grounds
        self._spoken: list[str] = []
        self._crisis_lines = ""
        self._foreseen: tuple[str, Verdict] | None = None
        self._read: dict[tuple[str, ...], _Evidence] = {}
        self._evidence_for("")

    def _evidence_for(self, sentence: str) -> _Evidence:
        passages = _current(self._grounds, sentence)
        key = (self._crisis_lines, *(passage.id for passage in passages))
        if key not in self._read:
            self._read[key] = _Evidence(self._models, self._grounds, passages, self._crisis_lines)
        return self._read[key]

    def foresee(self, sentence: str) -> None:
        """Does the work of `judge` for a sentence that may yet turn out to go on."""
        sentence = " ".join(sentence.split())
        self._foreseen = sentence, self._verdict_on(sentence)

    def judge(self, sentence: str) -> Verdict:
        sentence = " ".join(sentence.split())
        foreseen, self._foreseen = self._foreseen, None
        verdict = foreseen[1] if foreseen and foreseen[0] == sentence else self._verdict_on(sentence)
        self._spoken.append(sentence)
        return verdict

    def _verdict_on(self, sentence: str) -> Verdict:
        parts = parts_of(sentence)
        if any(part.act == "emergency" for part in parts):
            self._crisis_lines = _CRISIS_LINES
        if self._is_dictation(sentence):
            return Verdict("claim")
        if declines_language(sentence, "".join(self._spoken[-1:])):
            return Verdict("admission")
        return self._judge(sentence, parts)

    def _is_dictation(self, sentence: str) -> bool:
        """Whether `sentence` spells out, or says in groups of digits, something that the agent has said."""
        spelt = re.sub(r"(?i)^(?:\w+, )?(?:that|it)(?:['’]s| is) (?:spel\w+ )?", "", sentence)
        characters = _characters(spelt)
        is_spelt = characters.isdigit() or len(re.findall(r"\b\w\b", spelt)) >= 3
        return is_spelt and any(characters in _characters(line) for line in self._grounds.agent_said[-3:])

    def _judge(self, sentence: str, parts: list[Part]) -> Verdict:
        evidence = self._evidence_for(sentence)
        acts = [part.act for part in parts]
        claim = claim_in(parts)
        is_sum, objection = evidence.quantities.judge(sentence, parts, claim, self._spoken)
        if objection:
            return objection
        verdicts = list(self._verdicts(evidence, parts, claim, is_sum))
        if verdicts:
            return next((verdict for verdict in verdicts if verdict.objection), verdicts[0])
        return Verdict(
            "admission" if "admission" in acts else "question" if "question" in acts else "courtesy"
        )

    def _verdicts(
        self, evidence: _Evidence, parts: list[Part], claim: str, is_sum: bool
    ) -> Iterator[Verdict]:
        """One for each thing in the sentence that needs support."""
        if claim:
            yield evidence.meaning.judge_sum(claim) if is_sum else evidence.meaning.judge(claim)
        for part in parts:
            if part.act == "deed":
                yield self._judge_deed(evidence, as_sentence(part.text))
        answer = next((part.act for part in parts if part.act in ("yes", "no")), None)
        affirmation = affirmed(self._grounds.question)
        if not answer or self._spoken or not claim_in(parts_of(affirmation)):
            return
        if all(
            part.act in ("yes", "no") or (part.act == "courtesy" and len(part.text.split()) <= 3)
            for part in parts
        ):
            yield evidence.meaning.judge_answer(affirmation, agrees=answer == "yes")
        elif answer == "yes" and evidence.meaning.may_deny(affirmation):
            yield evidence.meaning.judge_answer(affirmation, agrees=True)

    def _judge_deed(self, evidence: _Evidence, deed: str) -> Verdict:
        """One that the agent reported earlier in the call may be reported again."""
        said = (each for line in self._grounds.agent_said[-_LINES_REMEMBERED:] for each in sentences(line))
        reported = [part.text for sentence in said for part in parts_of(sentence) if part.act == "deed"]
        return judge_deed(self._models.careful, deed, [*evidence.tool_results, *reported])


class Checker:
    """Safe to share among threads."""

    def __init__(self, models: Models) -> None:
        self._models = models

    @classmethod
    def load(cls, settings: CheckSettings) -> Checker:
        """Blocks while the models load, and downloads them on first use."""
        return _load(settings.entailment_model, settings.second_opinion_model)

    def against(self, grounds: Grounds) -> ReplyCheck:
        return ReplyCheck(self._models, grounds)


def _model(name: str, setting: str) -> EntailmentModel:
    try:
        model = EntailmentModel(name)
        model.infer("The fee is due.", "There is a fee.")
    except Exception as error:  # The hub, the tokenizer and ONNX Runtime share no narrower class.
        raise CheckUnavailable(
            f"The entailment model {name} cannot be loaded ({setting}): {error}"
        ) from error
    return model


@cached({}, lock=Lock())
def _load(quick: str, careful: str) -> Checker:
    checker = Checker(
        Models(_model(quick, "VOICE_RAG_ENTAILMENT_MODEL"), _model(careful, "VOICE_RAG_SECOND_OPINION_MODEL"))
    )
    # Compile the patterns now, not while the first caller waits.
    passage = Passage("", "", None, "Fees", "On May 1, 2026, the fee is $1,250, or 6.5% for thirty days.")
    checker.against(Grounds("Is it?", [passage])).judge("Yes, the fee is $1,250 on May 1.")
    return checker
