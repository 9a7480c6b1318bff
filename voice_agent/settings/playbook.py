"""Settings of the playbook, and of matching a caller's words to it."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class PlaybookSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    playbook: Path | None = Field(
        default=None, description="A YAML file that tells the agent what to say. It is reloaded on change."
    )
    staff_wait_seconds: float = Field(
        default=45, gt=0, le=600, description="How long a caller waits for staff at the desk to join."
    )
    triage_model: str | None = Field(
        default=None,
        description="Matches control phrases and pinned answers: a Hugging Face name or a folder. "
        "Unset: the embedding model if that runs here, else the default one.",
    )
