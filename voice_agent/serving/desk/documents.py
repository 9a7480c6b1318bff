"""Routes for the documents: listing, uploading, adding a website, and removing."""

import re
import secrets
import unicodedata
from asyncio import to_thread
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, HttpUrl

from ingest import sync
from ingest.errors import NotIndexed, Unreadable
from ingest.limits import require_size
from ingest.readers import FORMATS, format_of
from ingest.targets import canonical, is_url
from retrieval.catalog import SourceRecord
from voice_agent.runtime import Runtime
from voice_agent.sample import sample_settings
from voice_agent.serving.desk.forms import Paged, Search, body, query
from voice_agent.serving.desk.intake import Intake

UPLOADS_BYTES = 5 * 10**9
"""The most that all uploads together may take."""
MOST_SITES = 50
LONGEST_NAME = 200
_CHUNK = 2**20
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]')


def _web_address(typed: str) -> str:
    """People leave the scheme out. What is not a web address must never reach ingest, as it takes paths."""
    typed = typed.strip()
    url = typed if "://" in typed else f"https://{typed}"
    try:
        parsed = HttpUrl(url)
    except ValueError:
        parsed = None
    if parsed is None or typed.startswith(("/", "\\", ".", "~")):
        raise ValueError("write it like https://www.example.com/help")
    if parsed.username or parsed.password:
        raise ValueError("leave out the name and password, since only public pages are read")
    return canonical(str(parsed))


class SiteForm(BaseModel):
    address: Annotated[str, Field(max_length=2000), AfterValidator(_web_address)]
    every_hours: int | None = Field(24, ge=1, le=24 * 365)
    read_now: bool = True


class DocumentQuery(Paged):
    search: Search = ""


class Named(BaseModel):
    name: str = Field(min_length=1, max_length=4000)


def document_routes(runtime: Runtime, intake: Intake) -> web.RouteTableDef:
    routes, sites = web.RouteTableDef(), runtime.desk.store.sites
    uploads = Path(canonical(str(runtime.settings.home / "uploads")))

    def records() -> list[SourceRecord]:
        own = sync.documents(runtime.settings, runtime.places)
        return sync.documents(sample_settings(runtime.settings)) if runtime.using_sample and not own else own

    def is_removable(record: SourceRecord) -> bool:
        """A page would come back at its site's next reading, and a watched file at its next change."""
        is_fixed = runtime.places or runtime.using_sample
        return not is_url(record.source) and (record.always_served or not is_fixed)

    def listing(wanted: DocumentQuery) -> dict[str, Any]:
        everything = sorted(
            records(), key=lambda record: (not record.always_served, _name(record).casefold())
        )
        found = [record for record in everything if wanted.search.casefold() in _name(record).casefold()]
        pages = Counter(record.root for record in everything)
        return {
            "documents": [
                {**_described(record), "removable": is_removable(record)} for record in found[: wanted.limit]
            ],
            "more": len(found) > wanted.limit,
            "total": len(everything),
            "sites": [{**site, "pages": pages[site["url"]]} for site in sites.listed()],
            "sample": runtime.using_sample and not any(record.always_served for record in everything),
            "limits": {suffix: form.limit for suffix, form in FORMATS.items()},
        }

    def remove(name: str) -> None:
        is_site = any(site["url"] == name for site in sites.listed())
        if not (is_site or any(record.source == name and is_removable(record) for record in records())):
            raise web.HTTPNotFound(text="That is not a document or a website that can be removed here.")
        with suppress(NotIndexed):  # A site that could never be read.
            sync.remove(runtime.settings, [name])
        if is_site:
            sites.remove(name)
        elif Path(name).parent == uploads:
            Path(name).unlink(missing_ok=True)

    @routes.get("/api/documents")
    async def documents(request: web.Request) -> web.Response:
        return web.json_response(await to_thread(listing, query(request, DocumentQuery)))

    @routes.delete("/api/documents")
    async def remove_one(request: web.Request) -> web.Response:
        name = query(request, Named).name
        if intake.is_reading(name):
            raise web.HTTPConflict(text="It is being read just now. Stop that first.")
        await to_thread(remove, name)
        intake.clear(name)
        return web.Response(status=204)

    @routes.put("/api/uploads")
    async def upload(request: web.Request) -> web.Response:
        _require_room(intake)
        target = uploads / _file_name(query(request, Named).name)
        intake.add(str(target), await _receive(request, target, intake.incoming))
        return web.Response(status=202)

    @routes.post("/api/sites")
    async def add_site(request: web.Request) -> web.Response:
        form = await body(request, SiteForm)
        _require_room(intake)
        if len({site["url"] for site in await to_thread(sites.listed)} | {form.address}) > MOST_SITES:
            raise web.HTTPConflict(text=f"There are {MOST_SITES} websites already. Remove one first.")
        await to_thread(sites.add, form.address, form.every_hours)
        if form.read_now:
            intake.add(form.address)
        return web.Response(status=202)

    @routes.get("/api/tasks")
    async def tasks(_: web.Request) -> web.Response:
        return web.json_response(intake.listed())

    @routes.delete(r"/api/tasks/{id:\d{1,9}}")
    async def dismiss(request: web.Request) -> web.Response:
        intake.dismiss(int(request.match_info["id"]))
        return web.Response(status=204)

    return routes


def _name(record: SourceRecord) -> str:
    return record.source if is_url(record.source) else Path(record.source).name


def _described(record: SourceRecord) -> dict[str, Any]:
    is_page = is_url(record.source)
    return {
        "source": record.source,
        "name": _name(record),
        "passages": record.passages,
        "size": record.size,
        "kind": "page" if is_page else "upload" if record.always_served else "folder",
    }


def _require_room(intake: Intake) -> None:
    if intake.is_full:
        raise web.HTTPTooManyRequests(text="Too much is waiting to be read. Try again in a few minutes.")


def _file_name(sent: str) -> str:
    """One name inside the uploads folder, which is neither hidden nor a path on any system."""
    name = _UNSAFE_IN_A_NAME.sub("-", unicodedata.normalize("NFC", sent)).strip(". ~-")
    if len(name.encode(errors="replace")) > LONGEST_NAME:
        raise web.HTTPBadRequest(text="The file's name is too long. Shorten it.")
    return name or "unnamed"


async def _receive(request: web.Request, target: Path, incoming: Path) -> Path:
    """Streams the body to a file of its own. The declared size is checked first, and bounds the body."""
    if request.content_length is None or request.headers.get("Content-Encoding"):
        raise web.HTTPLengthRequired(text="Send the file as it is, with its Content-Length.")
    try:
        require_size(request.content_length, format_of(target).limit, "the file")
    except Unreadable as error:
        raise web.HTTPBadRequest(text=f"{error}.") from None
    received = incoming / secrets.token_hex(8)
    try:
        for folder in (incoming, target.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if await to_thread(_size_of, incoming, target.parent) + request.content_length > UPLOADS_BYTES:
            raise web.HTTPInsufficientStorage(
                text=f"Uploads may take {UPLOADS_BYTES // 10**9} GB in all. Remove some first."
            )
        with received.open("wb") as file:
            async for chunk in request.content.iter_chunked(_CHUNK):
                await to_thread(file.write, chunk)
    except BaseException as error:
        with suppress(OSError):
            received.unlink()
        if isinstance(error, OSError):
            raise web.HTTPInsufficientStorage(
                text=f"The file could not be saved: {error.strerror}."
            ) from None
        raise
    return received


def _size_of(*folders: Path) -> int:
    total = 0
    for file in (file for folder in folders for file in folder.iterdir()):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total
