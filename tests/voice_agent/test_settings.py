import logging
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.reference import ROOT
from voice_agent.errors import UsageError
from voice_agent.settings import Settings, load_settings


def load(content):
    Path(".env").write_bytes(content if isinstance(content, bytes) else content.encode())
    with mock.patch.dict(os.environ):
        return load_settings()


def test_the_example_file_changes_nothing():
    shutil.copy(ROOT / ".env.example", "example")
    assert load(Path("example").read_bytes()) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    text = f'VOICE_RAG_GREETING="Welcome to the café." {newline}export OPENAI_API_KEY = sk-1 # mine{newline}'
    loaded = load(text.encode(encoding))
    assert (loaded.greeting, loaded.openai_key) == ("Welcome to the café.", "sk-1")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_and_never_guessed(encoding):
    with pytest.raises(UsageError, match="is not UTF-8"):
        load("VOICE_RAG_PERSONA=a€b".encode(encoding))
    assert load("VOICE_RAG_PERSONA=a€b").persona == "a€b"


def test_loading_leaves_logging_as_it_was():
    before = dict(vars(logging.Logger)), logging.getLogRecordFactory(), list(logging.lastResort.filters)
    load("OPENAI_API_KEY=sk-secret")
    assert (dict(vars(logging.Logger)), logging.getLogRecordFactory(), logging.lastResort.filters) == before


def test_the_environment_wins_unless_it_is_empty(monkeypatch):
    monkeypatch.setenv("VOICE_RAG_PERSONA", "a banker")
    monkeypatch.setenv("VOICE_RAG_GREETING", "")
    loaded = load("VOICE_RAG_PERSONA=a pirate\nVOICE_RAG_GREETING=Ahoy")
    assert (loaded.persona, loaded.greeting) == ("a banker", "Ahoy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("VOICE_RAG_FILTRE=a=b", "did you mean VOICE_RAG_FILTER"),
        ("VOICE_RAG_PORT=eighty", "VOICE_RAG_PORT is wrong"),
        ("OPENAI_BASE_URL=localhost:11434", "OPENAI_BASE_URL is wrong"),
        ("OPENAI_API_KEY=“sk-secret”", "OPENAI_API_KEY is wrong: it holds a curly quote"),
        ("VOICE_RAG_PRICES=cheap", "VOICE_RAG_PRICES is wrong"),
        ("VOICE_RAG_PORT=1\n\nOPENAI_API_KEY: sk-secret", "Line 3 of .env is not NAME=value"),
        ("VOICE_RAG_PORT=1\nVOICE_RAG_PORT=2", "Line 2 of .env sets VOICE_RAG_PORT a second time"),
    ],
)
def test_a_mistake_is_named_without_its_value(content, message):
    with pytest.raises(UsageError, match=message) as raised:
        load(content)
    assert "secret" not in str(raised.value)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("abc $#{}%=,.é", min_size=1).filter(str.strip))
def test_a_quoted_value_is_taken_as_written(value):
    assert load(f"VOICE_RAG_GREETING='{value}'").greeting == value


@pytest.mark.parametrize(
    ("model", "effort"), [("gpt-5.6-luna", "none"), ("gpt-6-luna", "none"), ("llama3.2", None)]
)
def test_reasoning_is_turned_off_only_for_models_that_have_it(model, effort):
    assert Settings(llm_model=model).effort == effort
