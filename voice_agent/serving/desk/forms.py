"""Reads what the desk's page sends, and refuses in a sentence what does not fit."""

from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

PAGE = 50
LONGEST_LIST = 2000
LONGEST_FORM = 256 * 1024


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _not_blank(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("it has no words")
    return text


Line = Annotated[str, AfterValidator(_one_line)]
Words = AfterValidator(_not_blank)
Search = Annotated[Line, StringConstraints(max_length=200)]


class Paged(BaseModel):
    limit: int = Field(PAGE, ge=1, le=LONGEST_LIST)


async def body[Form: BaseModel](request: web.Request, form: type[Form]) -> Form:
    sent = bytearray()
    async for chunk in request.content.iter_any():
        if len(sent := sent + chunk) > LONGEST_FORM:
            raise web.HTTPRequestEntityTooLarge(LONGEST_FORM, len(sent), text="That is too long.")
    try:
        return form.model_validate_json(sent)
    except ValidationError as error:
        raise _refusal(error) from None


def query[Form: BaseModel](request: web.Request, form: type[Form]) -> Form:
    try:
        return form.model_validate(dict(request.query))
    except ValidationError as error:
        raise _refusal(error) from None


def _refusal(error: ValidationError) -> web.HTTPBadRequest:
    first = error.errors()[0]
    field = first["loc"][0] if first["loc"] else "request"
    cause = first["msg"].removeprefix("Value error, ").replace(" after validation", "")
    return web.HTTPBadRequest(text=f"Check the {field}: {cause[0].lower()}{cause[1:]}.")
