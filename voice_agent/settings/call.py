"""Settings of the call: who answers, and with which providers."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, FilePath, SecretStr, field_validator

from retrieval.settings import Url

Effort = Literal["none", "minimal", "low", "medium", "high"]


class CallSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    persona: str = Field(
        default="a helpful assistant", description='Who the agent is, such as "a mortgage assistant".'
    )
    greeting: str = Field(
        default="Hello. What would you like to know?", description="The first thing that the agent says."
    )
    openai_api_key: SecretStr | None = Field(
        default=None,
        validation_alias="OPENAI_API_KEY",
        description="Answer with GPT. With neither this nor a base URL, the quoting answerer replies.",
    )
    openai_base_url: Url | None = Field(
        default=None,
        validation_alias="OPENAI_BASE_URL",
        description="Any OpenAI-compatible server, such as Ollama at http://localhost:11434/v1.",
    )
    llm_model: str = Field(default="gpt-5.6-luna", description="The answering model.")
    reasoning_effort: Effort | None = Field(
        default=None,
        description="none, minimal, low, medium or high. Unset: none from GPT-5.1 on, else not sent.",
    )
    llm_patience: float = Field(
        default=2.4,
        gt=0,
        le=60,
        description="The least seconds to wait for the model's first word. It grows for a slower model.",
    )
    cartesia_api_key: SecretStr | None = Field(
        default=None,
        validation_alias="CARTESIA_API_KEY",
        description="Listen and speak through Cartesia. Unset: Whisper and Piper.",
    )
    cartesia_base_url: Url = Field(
        default="https://api.cartesia.ai",
        validation_alias="CARTESIA_BASE_URL",
        description="Where Cartesia is.",
    )
    stt_model: str = Field(default="ink-2", description="Cartesia's speech-to-text model.")
    tts_model: str = Field(default="sonic-3.6", description="Cartesia's text-to-speech model.")
    cartesia_voice: str = Field(
        default="f786b574-daa5-4673-aa0c-cbe3e8534c02", description="Cartesia's voice id."
    )
    whisper_model: str = Field(
        default="openai/whisper-base",
        description="A Whisper model, as safetensors or for CTranslate2: a Hugging Face name or a folder.",
    )
    piper_voice: str = Field(
        default="en_US-ljspeech-medium",
        description="A voice of rhasspy/piper-voices, or the path of an .onnx voice.",
    )
    recording_budget: int = Field(
        default=20_000,
        ge=0,
        description="Characters a day that a hosted voice may record ahead, for answers that typed callers "
        "ask for again. 0 turns that off.",
    )
    silence_seconds: float = Field(
        default=30,
        gt=0,
        description="The silence before the agent prompts once, and again before it hangs up.",
    )
    max_call_minutes: float = Field(default=60, gt=0, description="The longest call.")
    extensions: FilePath | None = Field(
        default=None, description="A Python file to run, whose `extensions` adds your own tools and parts."
    )

    @field_validator("openai_api_key", "cartesia_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it holds a curly quote or an invisible character; paste the key again")
        return SecretStr(text) if text else None

    @property
    def openai_url(self) -> str:
        return self.openai_base_url or "https://api.openai.com/v1"

    @property
    def openai_key(self) -> str:
        """Servers such as Ollama need none, but the client insists on one."""
        return self.openai_api_key.get_secret_value() if self.openai_api_key else "unused"

    @property
    def effort(self) -> Effort | None:
        """Models that do not reason refuse the parameter."""
        reasons = re.match(r"(?:openai/)?gpt-(?:5\.\d|[6-9])", self.llm_model)
        return self.reasoning_effort or ("none" if reasons else None)
