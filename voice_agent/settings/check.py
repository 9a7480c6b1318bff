"""Settings of the check that a model's sentences pass before they are spoken."""

from pydantic import BaseModel, ConfigDict, Field


class CheckSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    entailment_model: str = Field(
        default="cross-encoder/nli-deberta-v3-xsmall",
        description="The model that compares GPT's sentences with evidence: a Hugging Face name or a folder.",
    )
    second_opinion_model: str = Field(
        default="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        description="A larger entailment model, asked only about sentences that the first one would stop.",
    )
