"""Brings the index into line with files, folders and web pages."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from opentelemetry import trace

from ingest.errors import Empty, NotIndexed, Unreadable
from ingest.files import BEING_WRITTEN, NOT_FOUND, being_written, explain, file_digest, survey_path
from ingest.moves import missing_places, moves, was_deleted
from ingest.plan import Outcome, Plan, Seen, Unseen, flags_of, not_read, plan
from ingest.readers import read_file
from ingest.targets import canonical, covers, is_url
from retrieval.catalog import SourceRecord
from retrieval.settings import RetrievalSettings
from retrieval.types import Passage
from retrieval.writer import IndexWriter, list_sources

__all__ = ["Outcome", "Progress", "documents", "remove", "sync"]

_tracer = trace.get_tracer(__name__)


class Progress:
    """Hears how an ingest is going. Override what you show; `embedded` is called from other threads."""

    def waiting(self) -> None:
        """Another ingest holds the index."""

    def missing(self, place: str) -> None:
        """A folder or file that was ingested earlier is not there, though its documents still answer."""

    def fetching(self, source: str, number: int, total: int) -> None:
        """The `number`th page of a site is downloaded, of `total` that are known so far."""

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
    prune: bool = False,
    settle: bool = False,
    site: bool = False,
    public_only: bool = False,
    always_served: bool = False,
) -> list[Outcome]:
    """Adds, updates and removes the documents at `targets`, and publishes all the changes at once.

    A document that cannot be read is reported and keeps its passages. Trouble with the index itself raises
    `RetrievalError` and changes nothing.

    - `rebuild` embeds every stored passage again.
    - `exclusive` also removes documents that are under none of the targets.
    - `prune` also removes a target that was deleted from its disk, and a document that was emptied.
    - `settle` leaves files that are still being written for the next ingest.
    - `site` makes a URL stand for the whole site under it.
    - `public_only` refuses URLs that lead to this machine or its own network.
    - `always_served` makes the documents answer even where only certain paths are served.

    The last three are remembered for later ingests of the same documents.
    """
    progress = progress or Progress()
    chosen = {"site": site, "public_only": public_only, "always_served": always_served}
    flags = {flag for flag, is_set in chosen.items() if is_set}
    with (
        _tracer.start_as_current_span("ingest") as span,
        IndexWriter(settings, rebuild, on_wait=progress.waiting, on_progress=progress.embedded) as index,
        ExitStack() as cleanup,
    ):
        indexed = dict(index.sources)
        survey = _Survey(indexed, settings.home, progress, cleanup)
        sightings = survey.of(targets, flags)
        # A damaged index has lost its passages, and only their documents can bring them back.
        lost = {record.root or record.source for record in indexed.values() if not record.digest}
        sightings += survey.of(lost - {*map(canonical, targets)}, set())
        missing = missing_places(indexed.values())
        moved = moves(missing, [each for each in sightings if isinstance(each, Seen)])
        names = [*map(canonical, targets)]
        if prune:
            sightings = [each for each in sightings if not _was_deleted(each, indexed)]
        if settle:
            sightings = _settled(sightings, indexed)
        changes = plan(indexed, names, sightings, tags or {}, exclusive=exclusive, moved=moved)
        outcomes = _apply(changes, settings, index, progress, prune)
        for place in missing.keys() - {*names, *lost}:
            if any(record.source in index.sources for record in missing[place]):
                progress.missing(place)
        span.set_attributes({"ingest.documents": len(outcomes), "ingest.read": len(changes.read)})
    return sorted(outcomes, key=lambda outcome: outcome.source)


def documents(settings: RetrievalSettings, places: Sequence[str] = ()) -> list[SourceRecord]:
    """What is indexed, by name; with `places`, only what a process that serves those paths answers from."""
    served = frozenset(places)
    return [record for _, record in sorted(list_sources(settings).items()) if record.is_served_by(served)]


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


@dataclass(frozen=True)
class _Survey:
    """Finds the documents at some targets. Downloads last until `cleanup` closes."""

    indexed: Mapping[str, SourceRecord]
    home: Path
    progress: Progress
    cleanup: ExitStack

    def of(self, targets: Iterable[str], flags: set[str]) -> list[Seen | Unseen]:
        sightings: list[Seen | Unseen] = []
        # Outer folders come last, so they are the root of a file that two targets reach.
        for target in sorted(dict.fromkeys(targets), key=lambda name: -len(canonical(name))):
            name = canonical(target)
            held = [record for record in self.indexed.values() if name == (record.root or record.source)]
            kept = frozenset(flags.union(*map(flags_of, held)))
            found = (
                self._url(target, kept, held) if is_url(name) else survey_path(name, self.indexed, self.home)
            )
            sightings += (
                replace(each, flags=kept) if kept and isinstance(each, Seen) else each for each in found
            )
        return sightings

    def _url(self, target: str, flags: Set[str], held: Sequence[SourceRecord]) -> list[Seen | Unseen]:
        from ingest.web import survey_url

        try:
            downloads = Path(self.cleanup.enter_context(TemporaryDirectory(prefix="voice-rag-")))
        except OSError as error:
            return [Unseen(canonical(target), f"its download {explain(error)}")]
        return survey_url(
            target,
            downloads,
            whole_site="site" in flags,
            public_only="public_only" in flags,
            known=[record.source for record in held],
            on_page=self.progress.fetching,
        )


def _settled(sightings: Sequence[Seen | Unseen], indexed: Mapping[str, SourceRecord]) -> list[Seen | Unseen]:
    """Sets aside the files that are still being written."""
    changed = [
        each
        for each in sightings
        if isinstance(each, Seen)
        and (each.source not in indexed or indexed[each.source].digest != each.digest)
    ]
    unsettled = being_written(changed) if changed else set()
    return [Unseen(s.source, BEING_WRITTEN, "skipped") if s.source in unsettled else s for s in sightings]


def _was_deleted(sighting: Seen | Unseen, indexed: Mapping[str, SourceRecord]) -> bool:
    if isinstance(sighting, Seen) or sighting.reason != NOT_FOUND:
        return False
    place = sighting.source
    return was_deleted(place, [record for record in indexed.values() if place in covers(record.source)])


def _apply(
    changes: Plan, settings: RetrievalSettings, index: IndexWriter, progress: Progress, prune: bool
) -> list[Outcome]:
    outcomes = list(changes.settled)
    for number, (path, record) in enumerate(changes.read, 1):
        progress.reading(record.source, number, len(changes.read))
        outcomes.append(_take_in(settings, index, path, record, progress, prune))
    for outcome in outcomes:
        if outcome.status == "removed":
            index.remove(outcome.source)
    changed = changes.retouch or any(o.status in ("added", "updated", "removed") for o in outcomes)
    for record in changes.retouch + changes.restamp if changed else ():
        index.touch(record)
    index.publish()
    return outcomes


def _take_in(
    settings: RetrievalSettings,
    index: IndexWriter,
    path: Path,
    record: SourceRecord,
    progress: Progress,
    prune: bool,
) -> Outcome:
    # Imported here so that an ingest with nothing to read stays quick.
    from ingest.chunking import chunk
    from ingest.suggestions import suggestions
    from ingest.vocabulary import common_words, key_terms

    old = index.sources.get(record.source)
    kept = old.passages if old else 0
    try:
        document = read_file(path)
        if not is_url(record.source) and file_digest(path) != record.digest:
            return not_read(Unseen(record.source, BEING_WRITTEN), kept)
    except OSError as error:
        return not_read(Unseen(record.source, explain(error)), kept)
    except Unreadable as error:
        # With the same digest, it is a better reader that finds nothing to say in it.
        if isinstance(error, Empty) and old and (prune or old.digest == record.digest):
            return Outcome(record.source, "removed", reason=str(error))
        return not_read(Unseen(record.source, str(error)), kept)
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
