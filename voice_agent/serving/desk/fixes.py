"""Routes for what went wrong: missed questions, the answers pinned to them, and trying them out."""

import asyncio
from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import BaseModel, Field

from retrieval.errors import RetrievalError
from retrieval.models.embedders import open_embedder
from voice_agent.call.ask import ask
from voice_agent.desk.errors import DeskError
from voice_agent.desk.pins import Pin, Pins
from voice_agent.desk.recorder import sources_of
from voice_agent.runtime import Runtime
from voice_agent.serving.desk.forms import Line, Paged, Words, body, query

ORIGIN = "desk"
"""Tags the traces of questions that staff try, which are not calls."""
MOST_PINS = 2000
MOST_QUESTIONS = 50
LONGEST_ANSWER = 1000
TRIAL_SECONDS = 30
GROUPING_SECONDS = 1.0
NEAREST_PASSAGES = 3

Question = Annotated[Line, Words, Field(max_length=1000)]
Listed = Literal["open", "dismissed"]


class GapQuery(Paged):
    state: Listed = "open"


class Move(BaseModel):
    state: Listed


class PinForm(BaseModel):
    questions: list[Question] = Field(min_length=1, max_length=MOST_QUESTIONS)
    answer: Annotated[Line, Words, Field(max_length=LONGEST_ANSWER)]
    gap_id: Line = ""
    left_open: list[str] = Field([], max_length=MOST_QUESTIONS)


class Trial(BaseModel):
    question: Question


async def keep_grouping(runtime: Runtime) -> None:
    """Groups missed questions as they come. The model is loaded at the first of them."""
    embedder = cache(partial(open_embedder, runtime.settings))

    def embed(questions: Sequence[str]) -> Any:
        return embedder().passages(questions)

    group_some = partial(runtime.desk.store.gaps.group_some, embed, runtime.settings.embedding_model)
    while True:
        busy = False
        with suppress(DeskError, RetrievalError):  # Calls meet the same outage, and report it.
            busy = await to_thread(group_some)
        # Pausing through a backlog as well leaves the processor to the callers.
        await asyncio.sleep(GROUPING_SECONDS / 4 if busy else GROUPING_SECONDS)


def gap_routes(runtime: Runtime) -> web.RouteTableDef:
    routes, desk = web.RouteTableDef(), runtime.desk
    one_trial = asyncio.Lock()

    @routes.get("/api/gaps")
    async def gaps(request: web.Request) -> web.Response:
        wanted = query(request, GapQuery)
        return web.json_response(await to_thread(desk.store.gaps.ranked, wanted.state, wanted.limit))

    @routes.get("/api/gaps/{id}")
    async def gap(request: web.Request) -> web.Response:
        state = query(request, GapQuery).state
        if not (found := await to_thread(desk.store.gaps.detail, request.match_info["id"], state)):
            raise web.HTTPNotFound(text="This question has been dealt with, or its calls were erased.")
        pin = await to_thread(_pin_behind, found, desk.pins)
        return web.json_response({**found, "pin": pin and asdict(pin)})

    @routes.put("/api/gaps/{id}")
    async def move(request: web.Request) -> web.Response:
        new = (await body(request, Move)).state
        old: Listed = "dismissed" if new == "open" else "open"
        await to_thread(desk.store.gaps.move, request.match_info["id"], old, new)
        return web.Response(status=204)

    @routes.get("/api/passages")
    async def passages(request: web.Request) -> web.Response:
        evidence = await runtime.library.search(query(request, Trial).question)
        if evidence.status == "unavailable":
            raise web.HTTPServiceUnavailable(text=f"The documents cannot be searched. {evidence.reason}")
        nearest = evidence.passages[:NEAREST_PASSAGES]
        return web.json_response(
            [{"source": p.source, "page": p.page, "heading": p.heading, "text": p.text} for p in nearest]
        )

    @routes.post("/api/trials")
    async def try_it(request: web.Request) -> web.Response:
        question = (await body(request, Trial)).question
        try:
            async with one_trial, asyncio.timeout(TRIAL_SECONDS):
                turn = (await ask(runtime, question, origin=ORIGIN)).turn
        except TimeoutError:
            raise web.HTTPGatewayTimeout(text="The agent took too long to answer. Try again.") from None
        return web.json_response({"status": turn.status, "answer": turn.answer, "sources": sources_of(turn)})

    return routes


def pin_routes(runtime: Runtime) -> web.RouteTableDef:
    routes, desk = web.RouteTableDef(), runtime.desk

    def save(form: PinForm, pin_id: str | None) -> dict[str, Any]:
        desk.refresh_pins()
        questions = list({_plain(question): question for question in form.questions}.values())
        others = [pin for pin in desk.pins.items if pin.id != pin_id]
        taken = {_plain(question) for pin in others for question in pin.questions}
        if twice := next((question for question in questions if _plain(question) in taken), None):
            raise web.HTTPConflict(
                text=f"“{twice}” already has a pinned answer. Edit that one, or leave this wording out."
            )
        if len(others) >= MOST_PINS:
            raise web.HTTPConflict(
                text=f"There are {MOST_PINS:,} pinned answers already. Move some into a document."
            )
        if pin_id is None:
            pin_id = desk.store.pinboard.add(questions, form.answer)
        elif not desk.store.pinboard.change(pin_id, questions, form.answer):
            raise web.HTTPNotFound(text="Someone has removed this pinned answer.")
        if form.gap_id:
            desk.store.gaps.settle(form.gap_id, pin_id, form.left_open)
        desk.refresh_pins()
        return {"id": pin_id, "questions": questions, "say": form.answer}

    @routes.get("/api/pins")
    async def pins(_: web.Request) -> web.Response:
        await to_thread(desk.refresh_pins)
        return web.json_response([asdict(pin) for pin in desk.pins.items])

    @routes.post("/api/pins")
    async def add(request: web.Request) -> web.Response:
        return web.json_response(await to_thread(save, await body(request, PinForm), None), status=201)

    @routes.put("/api/pins/{id}")
    async def change(request: web.Request) -> web.Response:
        return web.json_response(
            await to_thread(save, await body(request, PinForm), request.match_info["id"])
        )

    @routes.delete("/api/pins/{id}")
    async def remove(request: web.Request) -> web.Response:
        await to_thread(desk.store.pinboard.remove, request.match_info["id"])
        await to_thread(desk.refresh_pins)
        return web.Response(status=204)

    return routes


def _pin_behind(gap: dict[str, Any], pins: Pins) -> Pin | None:
    """The pin to correct: its question came back, or a caller disliked it."""
    asked = {_plain(wording["text"]) for wording in gap["wordings"]}
    for pin in pins.items:
        was_heard = gap["examples"][0]["answer"].startswith(pin.say)
        if pin.id == gap["pin_id"] or was_heard or not asked.isdisjoint(map(_plain, pin.questions)):
            return pin
    return None


def _plain(question: str) -> str:
    """The same for wordings that differ only in case and punctuation."""
    return "".join(character for character in question.casefold() if character.isalnum())
