"""Settings of tracing."""

from pydantic import BaseModel, ConfigDict, Field


class TelemetrySettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    trace_audio: bool = Field(False, description="Keep both sides' audio in each trace. Audio is not masked.")
