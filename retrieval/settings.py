"""Settings of the index and its models."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field


class RetrievalSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    home: Path = Field(
        default_factory=lambda: user_data_path("voice-rag", appauthor=False),
        description="Folder for the index, traces and other state. Default: the user's data folder.",
    )
