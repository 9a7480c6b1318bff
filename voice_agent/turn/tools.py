"""The tools that GPT may call in one turn, and what they have returned."""

import asyncio
import json
import time
from collections.abc import Sequence

from livekit.agents import llm

from retrieval.types import Passage
from telemetry.turn import Fault, ToolCall
from voice_agent.checking import sums
from voice_agent.checking.deeds import as_evidence
from voice_agent.turn import query_info
from voice_agent.turn.parts import Line, Parts
from voice_agent.turn.query_info import QueryInfo, Search

HAND_OVER = "hand_over"


@llm.function_tool(description=sums.USAGE)
async def calculate(expression: str) -> str:
    return sums.calculate(expression)


@llm.function_tool(name=HAND_OVER)
async def hand_over() -> None:
    """Pass the caller to a person, or take a message for one. Use it when they ask for that, or accept it."""
    # The writer acts on the call itself, since a hand-over ends the model's part in the turn.


class Toolbox:
    """Our own tools have no lasting effect, so they run at once, even for a draft. The operator's wait."""

    def __init__(self, operators: Sequence[llm.Tool], parts: Parts, line: Line) -> None:
        self.searches: list[Search] = []
        self.results: list[str] = []
        """Of the tools other than `query_info`."""
        # A second round of searching would not be heard within three seconds. Other tools may need a chain.
        self.most_rounds = 3 if operators else 1
        self._line = line
        self._just_done: dict[tuple[str, str], llm.FunctionCallOutput] = {}
        """What each of the operator's tools returned in the last round, by its name and arguments."""
        own: list[llm.Tool] = [QueryInfo(lambda: parts.library, self._on_search).tool, calculate, hand_over]
        self._own = llm.ToolContext(own)
        self._operators = llm.ToolContext(list(operators))
        self.tools = [*own, *self._operators.flatten()]

    @property
    def passages(self) -> list[Passage]:
        """The latest search's first."""
        found = (passage for search in reversed(self.searches) for passage in search.evidence.passages)
        return list({passage.id: passage for passage in found}.values())

    @property
    def is_cut_off(self) -> bool:
        """The index is down, and no other tool has answered in its place."""
        return self.searches[-1].evidence.status == "unavailable" and not self.results

    async def run(self, calls: Sequence[llm.FunctionToolCall]) -> list[llm.ChatItem]:
        """The calls and their results, for the model's next prompt."""
        start = time.time()
        theirs = [call for call in calls if call.name in self._operators.function_tools]
        ours = [llm.execute_function_call(call, self._own) for call in calls if call not in theirs]
        outputs = [result.fnc_call_out for result in await asyncio.gather(*ours) if result.fnc_call_out]
        outputs += await self._run_once_each(theirs)
        by_id = {output.call_id: output for output in outputs}
        answered = [call for call in calls if call.call_id in by_id]
        for call in answered:
            self._note(call, by_id[call.call_id], start, is_ours=call not in theirs)
        asked = [
            llm.FunctionCall(call_id=c.call_id, name=c.name, arguments=c.arguments, extra=c.extra or {})
            for c in answered
        ]
        return [*asked, *(by_id[call.call_id] for call in answered)]

    async def _run_once_each(self, calls: Sequence[llm.FunctionToolCall]) -> list[llm.FunctionCallOutput]:
        """A small model may repeat a call that it has just made, which would send a second email."""
        known = self._just_done
        fresh = {_request(call): call for call in calls if _request(call) not in known}
        if fresh:
            ran = {output.call_id: output for output in await self._line.run_tools(list(fresh.values()))}
            known = known | {key: ran[call.call_id] for key, call in fresh.items() if call.call_id in ran}
        done = [(call, known[_request(call)]) for call in calls if _request(call) in known]
        self._just_done = {_request(call): output for call, output in done if not output.is_error}
        return [
            llm.FunctionCallOutput(
                call_id=call.call_id, name=call.name, output=output.output, is_error=output.is_error
            )
            for call, output in done
        ]

    def _on_search(self, search: Search) -> None:
        self.searches.append(search)
        self._line.note(search)

    def _note(
        self, call: llm.FunctionToolCall, output: llm.FunctionCallOutput, start: float, *, is_ours: bool
    ) -> None:
        if call.name == query_info.NAME:
            if output.is_error:
                self._line.note(Fault(start, "llm", "malformed tool arguments", "the passages already found"))
            return
        if not output.is_error:
            self.results.append(as_evidence(call.name, output.output))
        if is_ours:
            self._line.note(record_of(call, start, output.output, failed=output.is_error))


def _request(call: llm.FunctionToolCall) -> tuple[str, str]:
    """The same for two calls that differ only in how their arguments are laid out."""
    return call.name, json.dumps(_arguments(call), sort_keys=True)


def _arguments(call: llm.FunctionToolCall | llm.FunctionCall) -> dict[str, object]:
    try:
        return dict(json.loads(call.arguments))
    except ValueError, TypeError:
        return {"malformed": call.arguments}


def record_of(
    call: llm.FunctionToolCall | llm.FunctionCall, start: float, output: str, *, failed: bool
) -> ToolCall:
    """Its arguments go by name where they parse, since tracing masks some names' values."""
    arguments = _arguments(call)
    status = "error" if failed else "ok"
    return ToolCall(
        start, time.time(), call.name, arguments, status, output=output, by_model=True, id=call.call_id
    )
