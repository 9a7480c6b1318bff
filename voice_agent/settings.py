"""Every setting, read once from the environment and `.env`."""

import io
import os
from pathlib import Path
from typing import Annotated, Literal

from charset_normalizer import from_bytes
from dotenv import dotenv_values
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from retrieval.settings import RetrievalSettings
from telemetry.settings import TelemetrySettings
from voice_agent.errors import UsageError
from voice_agent.web.settings import WebSettings

PREFIX = "VOICE_RAG_"

Url = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]


class CallSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    openai_api_key: SecretStr | None = Field(
        None, validation_alias="OPENAI_API_KEY", description="Answer with GPT. Unset: the quoting answerer."
    )


class Settings(BaseSettings, CallSettings, RetrievalSettings, TelemetrySettings, WebSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)


def load_settings() -> Settings:
    return Settings()
