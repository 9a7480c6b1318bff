"""The connection to a Qdrant server, and its failures in plain words."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from retrieval.errors import RetrievalError, UnreachableError
from retrieval.settings import RetrievalSettings


def connect(settings: RetrievalSettings, timeout: int) -> QdrantClient:
    key = settings.qdrant_api_key
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Api key is used with an insecure connection")
        return QdrantClient(
            url=settings.qdrant_url,
            api_key=key.get_secret_value() if key else None,
            timeout=timeout,
            check_compatibility=False,
        )


@contextmanager
def reaching() -> Iterator[None]:
    try:
        yield
    except UnexpectedResponse as error:
        status = error.status_code or 500
        if status in (401, 403):
            raise RetrievalError(
                f"The Qdrant server refused the key ({status}): check QDRANT_API_KEY."
            ) from error
        kind = UnreachableError if status == 429 or status >= 500 else RetrievalError
        detail = " ".join(error.content[:200].decode(errors="replace").split())
        raise kind(f"The Qdrant server answered {status} ({detail}): check it and QDRANT_URL.") from error
    except (ApiException, ResourceExhaustedResponse) as error:
        raise UnreachableError(
            "Cannot reach the Qdrant server: check that it is running, and QDRANT_URL."
        ) from error
