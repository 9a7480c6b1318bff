"""Settings of the desk, its storage and its webhook."""

import base64
import binascii
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator
from pydantic_core.core_schema import ValidationInfo

FOLDER = "desk"
"""In the home folder. It holds the SQLite database, a copy of the pins, and the key that `up` made."""
KEY_FILE = "key"
SHORTEST_KEY = 16
SHORTEST_WEBHOOK_SECRET = 24
"""Bytes, as Standard Webhooks asks."""
_MAKE_SECRET = "make one with `echo whsec_$(openssl rand -base64 32)`"


def _check_key(key: SecretStr) -> SecretStr:
    if len(key.get_secret_value().strip()) < SHORTEST_KEY:
        raise ValueError(f"use {SHORTEST_KEY} characters or more")
    return SecretStr(key.get_secret_value().strip())


def _check_database(url: SecretStr) -> SecretStr:
    scheme, separator, _ = url.get_secret_value().strip().partition("://")
    if not separator or scheme.partition("+")[0] not in ("postgresql", "postgres", "sqlite"):
        raise ValueError("write it as postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///PATH")
    return SecretStr(url.get_secret_value().strip())


def _check_webhook(url: SecretStr) -> SecretStr:
    try:
        HttpUrl(url.get_secret_value())
    except ValueError:
        raise ValueError("write a URL that starts with https:// or http://") from None
    return SecretStr(url.get_secret_value().strip())


class DeskSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    desk_key: Annotated[SecretStr, AfterValidator(_check_key)] | None = Field(
        None, description="What staff enter to open /desk; 16 characters or more. Unset: `up` makes one."
    )
    database_url: Annotated[SecretStr, AfterValidator(_check_database)] | None = Field(
        None, description="A PostgreSQL database for the desk's data. Unset: SQLite, in the home folder."
    )
    webhook_url: Annotated[SecretStr, AfterValidator(_check_webhook)] | None = Field(
        None, description="Where messages and ended calls are posted."
    )
    webhook_secret: SecretStr | None = Field(
        None, validate_default=True, description="Signs those posts: whsec_ and 24 or more bytes in base64."
    )
    retention_days: int | None = Field(
        None, ge=1, le=36_500, description="Erase calls after this many days. Unset: nothing is deleted."
    )

    @field_validator("webhook_secret")
    @classmethod
    def _signs_the_webhook(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret is None:
            if info.data.get("webhook_url"):
                raise ValueError(f"the webhook needs it: {_MAKE_SECRET}")
            return None
        encoded = secret.get_secret_value().strip().removeprefix("whsec_")
        try:
            size = len(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True))
        except binascii.Error:
            size = 0
        if size < SHORTEST_WEBHOOK_SECRET:
            raise ValueError(f"it must be {SHORTEST_WEBHOOK_SECRET} bytes or more in base64: {_MAKE_SECRET}")
        return SecretStr(secret.get_secret_value().strip())
