"""Brings the index into line with files, folders and web pages."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from opentelemetry import trace

from ingest.errors import NotIndexed, Unreadable
from ingest.files import explain, survey_path
from ingest.plan import Outcome, Seen, Unseen, not_read, plan
from ingest.readers import read_file
from ingest.targets import canonical, covers, is_url
from retrieval.catalog import SourceRecord
from retrieval.settings import RetrievalSettings
from retrieval.types import Passage
from retrieval.writer import IndexWriter

__all__ = ["Outcome", "Progress", "remove", "sync"]

_tracer = trace.get_tracer(__name__)


class Progress:
    """Hears how an ingest is going. Override what you show; `embedded` is called from other threads."""

    def waiting(self) -> None:
        """Another ingest holds the index."""

    def reading(self, source: str, number: int, total: int) -> None:
        """The `number`th of `total` new or changed documents is being read."""

    def chunked(self, passages: int) -> None:
        """This many more passages await embedding."""

    def embedded(self, passages: int) -> None:
        """This many more passages are embedded."""


def sync(
    settings: RetrievalSettings,
    targets: Sequence[str],
    tags: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    *,
    rebuild: bool = False,
    exclusive: bool = False,
) -> list[Outcome]:
    """Adds, updates and removes the documents at `targets`, and publishes all the changes at once.

    A document that cannot be read is reported and keeps its passages. Trouble with the index itself raises
    `RetrievalError` and changes nothing. `rebuild` embeds every stored passage again; `exclusive` also
    removes documents that are under none of the targets.
    """
    progress = progress or Progress()
    with (
        _tracer.start_as_current_span("ingest") as span,
        IndexWriter(
            settings, rebuild=rebuild, on_wait=progress.waiting, on_progress=progress.embedded
        ) as index,
        TemporaryDirectory(prefix="voice-rag-")
        if any(map(is_url, targets))
        else nullcontext("") as downloads,
    ):
        indexed = dict(index.sources)
        sightings = _survey(targets, indexed, settings.home, Path(downloads))
        names = [*map(canonical, targets)]
        changes = plan(indexed, names, sightings, tags or {}, exclusive=exclusive)
        outcomes = list(changes.settled)
        for number, (path, record) in enumerate(changes.read, 1):
            progress.reading(record.source, number, len(changes.read))
            outcomes.append(_take_in(settings, index, path, record, progress))
        for outcome in outcomes:
            if outcome.status == "removed":
                index.remove(outcome.source)
        changed = changes.retouch or any(o.status in ("added", "updated", "removed") for o in outcomes)
        for record in changes.retouch + changes.restamp if changed else ():
            index.touch(record)
        index.publish()
        span.set_attributes({"ingest.documents": len(outcomes), "ingest.read": len(changes.read)})
    return sorted(outcomes, key=lambda outcome: outcome.source)


def remove(
    settings: RetrievalSettings, sources: Sequence[str], progress: Progress | None = None
) -> list[Outcome]:
    """Drops these documents, and all those from these folders or sitemaps. The files are left alone."""
    with IndexWriter(settings, on_wait=(progress or Progress()).waiting) as index:
        gone = sorted({source for name in sources for source in _named(name, index.sources)})
        for source in gone:
            index.remove(source)
        index.publish()
    return [Outcome(source, "removed") for source in gone]


def _named(name: str, indexed: Mapping[str, SourceRecord]) -> list[str]:
    place = canonical(name)
    if name and (found := [s for s, record in indexed.items() if place in covers(s, record.root)]):
        return found
    alike = [source for source in indexed if Path(source).name == Path(name).name]
    hint = f"did you mean {alike[0]}?" if len(alike) == 1 else "`voice-rag docs list` shows what is."
    raise NotIndexed(f"{place if name else repr(name)} is not indexed: {hint}")


def _survey(
    targets: Sequence[str], indexed: Mapping[str, SourceRecord], home: Path, downloads: Path
) -> list[Seen | Unseen]:
    sightings: list[Seen | Unseen] = []
    # Outer folders come last, so they are the root of a file that two targets reach.
    for target in sorted(dict.fromkeys(targets), key=lambda name: -len(canonical(name))):
        if is_url(target):
            from ingest.web import survey_url

            sightings += survey_url(target, downloads)
        else:
            sightings += survey_path(canonical(target), indexed, home)
    return sightings


def _take_in(
    settings: RetrievalSettings, index: IndexWriter, path: Path, record: SourceRecord, progress: Progress
) -> Outcome:
    # Imported here so that an ingest with nothing to read stays quick.
    from ingest.chunking import chunk
    from ingest.suggestions import suggestions
    from ingest.vocabulary import common_words, key_terms

    old = index.sources.get(record.source)
    try:
        document = read_file(path)
    except (Unreadable, OSError) as error:
        reason = explain(error) if isinstance(error, OSError) else str(error)
        return not_read(Unseen(record.source, reason), old.passages if old else 0)
    chunks = chunk(document.blocks)
    progress.chunked(len(chunks))
    index.put(
        replace(
            record,
            tags={**document.tags, **record.tags},
            terms=key_terms(chunks, common_words(settings)),
            suggestions=suggestions(chunks),
        ),
        [Passage("", record.source, piece.page, piece.heading, piece.text) for piece in chunks],
    )
    return Outcome(record.source, "updated" if old else "added", len(chunks), document.note)
