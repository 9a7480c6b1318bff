"""Settings of the index and its models."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator

from retrieval.errors import RetrievalError
from retrieval.filters import parse_boundary

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def _checked_url(url: str) -> str:
    """As typed: Qdrant's client would take a dropped `:443` for its own port, 6333."""
    HttpUrl(url)
    return url.strip().rstrip("/")


Url = Annotated[str, AfterValidator(_checked_url)]


class RetrievalSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("voice-rag", appauthor=False),
        description="Folder for the index, traces and other state. Default: the user's data folder.",
    )
    filter: str = Field(
        default="",
        description="KEY=VALUE,KEY=VALUE: only passages with these tags or `source` prefix are ever found.",
    )
    embedding_model: str = Field(
        default=DEFAULT_EMBEDDING_MODEL,
        description="The embedding model: a Hugging Face name, a folder, or its name at the endpoint.",
    )
    embedding_url: Url | None = Field(
        default=None,
        description="An OpenAI-compatible base URL that serves the embedding model. Unset: it runs here.",
    )
    embedding_api_key: SecretStr | None = Field(default=None, description="The embedding endpoint's key.")
    reranker_model: str = Field(
        default="cross-encoder/ms-marco-MiniLM-L6-v2",
        description="The reranker, an MS MARCO cross-encoder: a Hugging Face name or a folder.",
    )
    second_reranker_model: str = Field(
        default="mixedbread-ai/mxbai-rerank-xsmall-v1",
        description="The slower cross-encoder, asked when the search is in doubt: a name or a folder.",
    )
    qdrant_url: Url | None = Field(
        default=None,
        validation_alias="QDRANT_URL",
        description="A Qdrant server that holds the index. Unset: Qdrant Edge, in the home folder.",
    )
    qdrant_api_key: SecretStr | None = Field(
        default=None, validation_alias="QDRANT_API_KEY", description="The Qdrant server's key."
    )
    qdrant_collection: str = Field(
        default="voice-rag",
        pattern=r"^[\w .-]{1,200}$",
        description="The Qdrant server's collection; one built with plain LlamaIndex is only searched.",
    )

    @field_validator("filter")
    @classmethod
    def _is_a_filter(cls, text: str) -> str:
        try:
            parse_boundary(text)
        except RetrievalError as error:
            raise ValueError(str(error)) from error
        return text
