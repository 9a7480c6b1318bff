"""GPT's part of a turn: it writes, calls tools, and has each sentence checked before the caller hears it."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from typing import Self

from livekit.agents import llm

from retrieval.types import Evidence
from telemetry.turn import Check, Fault
from voice_agent.checking.checker import Grounds, ReplyCheck, Verdict
from voice_agent.providers.hedge import HedgedReply, ModelFailed
from voice_agent.turn import handover, quoting
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Line, Model, Parts
from voice_agent.turn.prompt import operators_words, prompt
from voice_agent.turn.query_info import Search
from voice_agent.turn.sentences import Likely, Opening, sentences_of
from voice_agent.turn.steps import WritingBegan
from voice_agent.turn.tools import HAND_OVER, Toolbox

_REQUEST_LEAVES = 0.02
"""Seconds for which the reranker keeps off the cores, so as not to hold up an early request."""


class _Stopped(Exception):
    """A sentence may not be spoken."""


class Writer:
    """Writes one reply. Leaving its context cancels whatever request is still running."""

    def __init__(self, model: Model, conversation: Conversation, parts: Parts, line: Line) -> None:
        self._model, self._conversation, self._parts, self._line = model, conversation, parts, line
        self._toolbox = Toolbox(model.tools, parts, line)
        self.has_other_tools = bool(model.tools)
        self._requests = AsyncExitStack()
        self._chat = llm.ChatContext()
        self._reply: HedgedReply | None = None
        self._said: list[str] = []
        self._verdicts: list[Verdict] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._requests.aclose()

    async def ask_early(self, first_guess: Evidence) -> None:
        """Sends the request while its passages are still being reranked."""
        self._ask_about(first_guess)
        await asyncio.sleep(_REQUEST_LEAVES)

    async def write(self, search: Search, opening: str) -> Outcome:
        """`opening` is said at once, and is no part of the outcome's text."""
        self._toolbox.searches.append(search)
        if not self._reply:
            self._ask_about(search.evidence)
        if opening:
            self._line.say(opening)
        try:
            wants_person = await self._write_rounds()
        except ModelFailed as failure:
            self._line.note(Fault(time.time(), "llm", str(failure), quoting.MODEL))
        except _Stopped:
            pass  # The trace has the verdict.
        else:
            if wants_person:
                return self._then(await handover.begin(self._conversation, self._parts, self._line))
            if self._verdicts:
                return replace(self._outcome(), is_general=self._is_general)
        return await self._from_documents_instead()

    @property
    def _is_general(self) -> bool:
        """Only claims that passages support are passed on, so a caller cannot plant words for others."""
        is_documented = all(verdict.kind == "claim" and verdict.passage for verdict in self._verdicts)
        return is_documented and not self._toolbox.results

    def _ask_about(self, evidence: Evidence) -> None:
        self._line.note(WritingBegan(time.time()))
        self._chat = prompt(self._conversation, self._parts.playbook, evidence, self._model.hedge.model.model)
        self._ask("auto")

    def _ask(self, tool_choice: llm.ToolChoice) -> None:
        self._reply = self._model.hedge.ask(
            self._chat.copy(), self._toolbox.tools, tool_choice, self._line.note
        )
        self._requests.push_async_callback(self._reply.aclose)

    async def _write_rounds(self) -> bool:
        """Until the model calls no more tools. True if it asks for a person instead."""
        for rounds_left in range(self._toolbox.most_rounds, -1, -1):
            if not (calls := await self._speak_reply()):
                return False
            if any(call.name == HAND_OVER for call in calls):
                return True
            if rounds_left:
                self._chat.items += await self._toolbox.run(calls)
                self._ask("auto" if rounds_left > 1 else "none")
        raise ModelFailed("endless tool calls")

    async def _speak_reply(self) -> list[llm.FunctionToolCall]:
        """Says the reply's sentences as they pass the check, and returns its tool calls."""
        assert self._reply
        # The evidence is prepared while the model has yet to send its first token.
        check = await asyncio.to_thread(self._model.checker.against, self._grounds())
        calls, already_said = [], len(self._said)
        held: list[tuple[str, Verdict]] = []
        began: dict[str, float] = {}
        async with aclosing(sentences_of(self._reply, self._model.hedge.health)) as reply:
            async for part in reply:
                match part:
                    case Opening(words):
                        self._line.prepare(words)
                    case Likely(sentence):
                        began[sentence] = time.time()
                        await asyncio.to_thread(check.foresee, sentence)
                    case str():
                        held.append((part, await self._passed(part, check, began.pop(part, time.time()))))
                    case _:
                        calls.append(part)
                # A bare "Yes" that the evidence does not settle stands or falls with the claim after it.
                if held and not held[-1][1].provisional:
                    self._say(held if held[-1][1].kind == "claim" else held[-1:])
                    held = []
        if preamble := " ".join(self._said[already_said:]):
            self._chat.add_message(role="assistant", content=preamble)
        return calls

    async def _passed(self, sentence: str, check: ReplyCheck, start: float) -> Verdict:
        verdict = await asyncio.to_thread(check.judge, sentence)
        if verdict.kind == "admission" and self._toolbox.is_cut_off:
            verdict = replace(verdict, objection="the documents could not be searched")
        findings = verdict.figures, verdict.objection, verdict.evidence, verdict.score
        self._line.note(Check(start, time.time(), sentence, *findings))
        if verdict.objection:
            raise _Stopped
        return verdict

    def _say(self, sentences: Sequence[tuple[str, Verdict]]) -> None:
        for sentence, verdict in sentences:
            self._said.append(sentence)
            self._verdicts.append(verdict)
            self._line.say(sentence)

    def _grounds(self) -> Grounds:
        earlier = [each for each in self._conversation.earlier if not each.is_withheld]
        return Grounds(
            question=self._conversation.words,
            passages=self._toolbox.passages,
            tool_results=[
                *(result for each in earlier for result in each.tool_results),
                *self._toolbox.results,
            ],
            instructions=operators_words(self._parts.playbook),
            caller_said=self._conversation.caller_said,
            agent_said=[each.heard for each in earlier],
        )

    def _outcome(self) -> Outcome:
        """What a finished reply amounts to, by the kinds of its sentences."""
        text, kinds = " ".join(self._said), [verdict.kind for verdict in self._verdicts]
        evidence, asks = self._toolbox.searches[-1].evidence, kinds[-1] == "question"
        first = next((kind for kind in kinds if kind in ("claim", "admission")), None)
        if first == "admission":
            return Outcome("declined", text, model_asked=asks)
        if asks and evidence.status == "found" and (evidence.topics or not first):
            return Outcome("offered", text, model_asked=True)
        if not (first or self._toolbox.results):
            return Outcome("small_talk", text, model_asked=asks)
        source = next((verdict.passage for verdict in self._verdicts if verdict.passage), None)
        return Outcome("answered", text, source, model_asked=asks)

    async def _from_documents_instead(self) -> Outcome:
        """What the documents do say, fitted to the sentences that the caller has already heard."""
        phrases, searches = self._parts.playbook.phrases, self._toolbox.searches
        found = (search for search in reversed(searches) if search.evidence.status == "found")
        evidence = next(found, searches[-1]).evidence
        instead = await quoting.reply(self._conversation, evidence, self._parts, self._line)
        has_answered = any(verdict.kind == "claim" for verdict in self._verdicts)
        if has_answered and instead.text in " ".join(self._said):
            return self._outcome()
        if has_answered and instead.status != "answered":
            return replace(self._outcome(), text=" ".join([*self._said, phrases.cannot_confirm_more]))
        if self._toolbox.results and instead.status == "declined":
            instead = replace(instead, text=phrases.cannot_confirm)
        elif self._verdicts and instead.status == "answered":
            instead = replace(instead, text=f"{phrases.reading_instead} {instead.text}")
        return self._then(instead)

    def _then(self, outcome: Outcome) -> Outcome:
        return replace(outcome, text=" ".join([*self._said, outcome.text]), is_general=False)
