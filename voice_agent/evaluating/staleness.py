"""Whether the index still matches the documents on disk, so that a run measures what the operator now has."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from ingest.errors import Unreadable
from ingest.files import survey_path
from ingest.moves import missing_places, was_deleted
from ingest.plan import Seen
from ingest.readers import read_file
from ingest.targets import is_url
from retrieval.catalog import SourceRecord
from retrieval.stores.shelf import open_shelf
from voice_agent.errors import VoiceRagError
from voice_agent.settings import Settings

_MOST_NAMED = 3


def require_fresh_index(settings: Settings) -> None:
    with closing(open_shelf(settings)) as shelf:
        indexed = shelf.catalog().sources
    if changes := sorted(set(_changes(indexed, settings))):
        more = f", and {len(changes) - _MOST_NAMED} more" if len(changes) > _MOST_NAMED else ""
        raise VoiceRagError(
            f"The index is stale: {', '.join(changes[:_MOST_NAMED])}{more}. "
            "Run `voice-rag ingest` on your documents, then this command again."
        )


def _changes(indexed: Mapping[str, SourceRecord], settings: Settings) -> Iterator[str]:
    """Leaves out web pages, and folders that are not on this machine, as with a shared index."""
    files = [record for record in indexed.values() if not is_url(record.source)]
    for place, held in missing_places(files).items():
        if not settings.qdrant_url and was_deleted(place, held):
            yield f"{place} was moved or deleted"
    for record in files:
        if Path(record.root or Path(record.source).parent).exists() and not Path(record.source).exists():
            yield f"{record.source} was moved or deleted"
    for target in {record.root or record.source for record in files}:
        for found in survey_path(target, indexed, settings.home):
            if not isinstance(found, Seen):
                continue
            if found.source in indexed and indexed[found.source].digest != found.digest:
                yield f"{found.source} has changed"
            elif found.source not in indexed and _is_readable(found.path):
                yield f"{found.source} is new"


def _is_readable(path: Path) -> bool:
    """A file that ingest cannot read is never in the index, however fresh that is."""
    try:
        read_file(path)
    except Unreadable, OSError:
        return False
    return True
