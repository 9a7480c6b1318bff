"""The handbook of a fictional lender, for use while nothing has been ingested."""

import sys
from pathlib import Path

from retrieval.library import has_documents
from retrieval.settings import RetrievalSettings
from voice_agent.errors import VoiceRagError

HANDBOOK = Path(__file__).parent / "handbook"
UNTIL_INGEST = "the sample handbook, until you run `voice-rag ingest PATH`"


def own_or_sample(settings: RetrievalSettings) -> RetrievalSettings:
    """The user's documents or, while there are none, the handbook. It says so then."""
    if has_documents(settings):
        return settings
    print(f"Using {UNTIL_INGEST}.", file=sys.stderr)
    return sample_settings(settings)


def sample_settings(settings: RetrievalSettings) -> RetrievalSettings:
    """Settings that open the handbook, in an embedded index of its own that is first brought up to date."""
    from ingest.sync import sync
    from retrieval.errors import RetrievalError

    # A model that runs here is kept: it may be a folder on a machine that cannot reach the hub.
    models = {
        "reranker_model",
        "second_reranker_model",
        *([] if settings.embedding_url else ["embedding_model"]),
    }
    sample = RetrievalSettings(home=settings.home / "sample", **settings.model_dump(include=models))
    try:
        outcomes = sync(sample, [str(HANDBOOK)], exclusive=True)
    except RetrievalError:
        # Another model or version built it. Nothing of the user's is in it, so it is mended unasked.
        outcomes = sync(sample, [str(HANDBOOK)], exclusive=True, rebuild=True)
    for outcome in outcomes:
        if outcome.status == "failed":
            raise VoiceRagError(
                f"The sample {outcome.source} is unusable ({outcome.reason}): reinstall voice-rag."
            )
    return sample
