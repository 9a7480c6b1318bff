"""Settings of the page and of the LiveKit worker."""

from pydantic import BaseModel, ConfigDict


class WebSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)
