"""Settings of evaluation."""

from pydantic import BaseModel, ConfigDict, Field


class EvaluationSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    judge_model: str | None = Field(
        default=None,
        description="The model that judges answers in `eval`: an OpenAI name, or MLflow's provider:/name.",
    )
