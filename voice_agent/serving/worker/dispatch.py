"""The filter that an operator puts on one room, as `{"filter": {...}}` in the metadata of its dispatch."""

from livekit.protocol.agent import Job
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from retrieval.types import Filters
from voice_agent.errors import VoiceRagError


class Metadata(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    filter: dict[str, str] = Field({}, validation_alias=AliasChoices("filter", "filters"))


def room_filter(job: Job, own: Filters) -> Filters:
    """What `job` adds to the worker's `own` filter. Raises where serving the room might cross a boundary.

    A caller who rejoins after their room has closed makes a new room of that name, with none of the old
    one's metadata, and a worker with no name joins it unasked. So a filter holds only if it comes with the
    dispatch, and only for a worker that waits to be dispatched by name.
    """
    try:
        wanted = Metadata.model_validate_json(job.metadata.strip() or "{}").filter
    except ValidationError:
        raise VoiceRagError(
            'its dispatch metadata is not JSON such as {"filter": {"team": "sales"}}.'
        ) from None
    if not job.agent_name and not wanted.items() <= own.items():
        raise VoiceRagError("a filter on a room needs a worker with a name: set LIVEKIT_AGENT_NAME.")
    try:
        misplaced = Metadata.model_validate_json(job.room.metadata).filter
    except ValidationError:
        misplaced = {}  # Other programs keep what they like in a room's metadata.
    if not misplaced.items() <= wanted.items() | own.items():
        raise VoiceRagError("its filter is in the room's metadata: move it to the metadata of the dispatch.")
    return wanted
