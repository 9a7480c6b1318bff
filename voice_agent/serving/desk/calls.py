"""Routes for calls, messages and the week."""

import secrets
from asyncio import to_thread
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

from aiohttp import web
from livekit import api
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, StrictBool

from voice_agent.desk.call_log import Shown
from voice_agent.desk.desk import STAFF_ATTRIBUTE
from voice_agent.desk.week import week
from voice_agent.runtime import Runtime
from voice_agent.serving.browsers import trace_link
from voice_agent.serving.desk.forms import Line, Paged, Search, Words, body, query
from voice_agent.serving.tokens import LiveKit

TOKEN_LIFE = timedelta(minutes=1)


class CallQuery(Paged):
    shown: Shown = "all"
    search: Search = ""


class MessageQuery(Paged):
    done: bool = False


class WeekQuery(BaseModel):
    midnights: Annotated[
        list[FiniteFloat], BeforeValidator(lambda text: text.split(",")), Field(min_length=2, max_length=32)
    ]


class Done(BaseModel):
    done: StrictBool


class Staff(BaseModel):
    name: Annotated[Line, Words, Field(max_length=40)]


def call_routes(runtime: Runtime, livekit: LiveKit | None) -> web.RouteTableDef:
    routes, store = web.RouteTableDef(), runtime.desk.store

    @routes.get("/api/calls")
    async def calls(request: web.Request) -> web.Response:
        wanted = query(request, CallQuery)
        return web.json_response(
            await to_thread(store.call_log.listed, wanted.shown, wanted.search, wanted.limit)
        )

    @routes.get("/api/calls/{id}")
    async def call(request: web.Request) -> web.Response:
        if not (found := await to_thread(store.call_log.detail, request.match_info["id"])):
            raise web.HTTPNotFound(text="There is no such call. It may have been erased.")
        for turn in found["turns"]:
            turn["trace_url"] = trace_link(runtime, turn["trace_id"])
        return web.json_response(found)

    @routes.put("/api/calls/{id}/reviewed")
    async def review(request: web.Request) -> web.Response:
        await to_thread(
            store.call_log.set_reviewed, request.match_info["id"], (await body(request, Done)).done
        )
        return web.Response(status=204)

    @routes.delete("/api/calls/{id}")
    async def erase(request: web.Request) -> web.Response:
        return web.json_response(asdict(await to_thread(store.erasure.forget, request.match_info["id"])))

    @routes.post("/api/calls/{id}/staff")
    async def join(request: web.Request) -> web.Response:
        name = (await body(request, Staff)).name
        if livekit is None:
            raise web.HTTPConflict(text="Taking a call needs a LiveKit server, and there is none.")
        if not (claim := await to_thread(store.call_log.claim, request.match_info["id"], name)):
            raise web.HTTPConflict(text="That call has ended, or is not in a room that you can join.")
        if claim.staff_name != name:
            raise web.HTTPConflict(text=f"{claim.staff_name} is already taking this call.")
        return web.json_response(_invite(livekit, claim.room, name), status=201)

    @routes.delete("/api/calls/{id}/staff")
    async def give_back(request: web.Request) -> web.Response:
        await to_thread(store.call_log.release, request.match_info["id"], (await body(request, Staff)).name)
        return web.Response(status=204)

    @routes.get("/api/messages")
    async def messages(request: web.Request) -> web.Response:
        wanted = query(request, MessageQuery)
        return web.json_response(await to_thread(store.inbox.listed, wanted.done, wanted.limit))

    @routes.put("/api/messages/{id}")
    async def mark(request: web.Request) -> web.Response:
        await to_thread(store.inbox.mark, request.match_info["id"], (await body(request, Done)).done)
        return web.Response(status=204)

    @routes.post("/api/webhook/retry")
    async def retry(_: web.Request) -> web.Response:
        await to_thread(store.outbox.retry_now)
        return web.Response(status=204)

    @routes.get("/api/week")
    async def figures(request: web.Request) -> web.Response:
        return web.json_response(await to_thread(week, store.database, query(request, WeekQuery).midnights))

    return routes


def _invite(livekit: LiveKit, room: str, name: str) -> dict[str, str]:
    """A token to speak in one room, and to do nothing else."""
    grants = api.VideoGrants(
        room_join=True,
        room=room,
        can_publish_sources=["microphone"],
        can_publish_data=False,
        can_update_own_metadata=False,
    )
    token = (
        api.AccessToken(livekit.key, livekit.secret)
        .with_identity(f"staff-{secrets.token_hex(6)}")
        .with_name(name)
        .with_attributes({STAFF_ATTRIBUTE: name})
        .with_ttl(TOKEN_LIFE)
        .with_grants(grants)
    )
    return {"server_url": livekit.public_url, "participant_token": token.to_jwt()}
