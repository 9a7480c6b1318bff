"""Every setting, read once from the environment and `.env`."""

import difflib
import io
import os
import re
from pathlib import Path

from dotenv.parser import parse_stream
from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from evaluation.settings import EvaluationSettings
from retrieval.settings import RetrievalSettings
from telemetry.settings import TelemetrySettings
from voice_agent.errors import UsageError
from voice_agent.settings.call import CallSettings
from voice_agent.settings.check import CheckSettings
from voice_agent.settings.desk import DeskSettings
from voice_agent.settings.playbook import PlaybookSettings
from voice_agent.settings.web import WebSettings

PREFIX = "VOICE_RAG_"


class Settings(
    BaseSettings,
    EvaluationSettings,
    DeskSettings,
    CheckSettings,
    PlaybookSettings,
    WebSettings,
    TelemetrySettings,
    RetrievalSettings,
    CallSettings,
):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    @property
    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


def variable(field: str) -> str:
    """The name that users give a field."""
    info = Settings.model_fields.get(field)
    return str(info.validation_alias or PREFIX + field.upper()) if info else field


def load_settings() -> Settings:
    """The environment wins over `.env`."""
    given = _read_file(Path(".env")) | {name: value for name, value in os.environ.items() if value}
    known = [variable(field) for field in Settings.model_fields]
    for name, value in given.items():
        if name.upper() in known:
            continue
        if name.upper().startswith(PREFIX):
            (nearest,) = difflib.get_close_matches(name.upper(), known, n=1, cutoff=0)
            raise UsageError(f"{name} is not a setting: did you mean {nearest}?")
        os.environ[name] = value  # Libraries look there for their own variables, such as HF_TOKEN.
    source = EnvSettingsSource(Settings)
    source.env_vars = {name.lower(): value for name, value in given.items()}
    try:
        settings = Settings(**source())
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(
            f"{variable(str(first['loc'][0]))} is wrong: {first['msg'].removeprefix('Value error, ')}."
        ) from None
    except SettingsError as error:
        field = next(field for field in Settings.model_fields if f'"{field}"' in str(error))
        raise UsageError(f"{variable(field)} is wrong: write it as JSON.") from None
    return settings


def _read_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8: save it again with that encoding.") from None
    seen: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text, newline=None)):
        written = binding.original.string
        line = binding.original.line + written[: -len(written.lstrip())].count("\n")
        if binding.error or (
            binding.key and (binding.value is None or not re.fullmatch(r"[\w.]+", binding.key))
        ):
            raise UsageError(f"Line {line} of {path} is not NAME=value: mend it, or start it with #.")
        if binding.key and binding.value and seen.setdefault(binding.key, binding.value) != binding.value:
            raise UsageError(f"Line {line} of {path} sets {binding.key} a second time: keep one.")
    return seen
